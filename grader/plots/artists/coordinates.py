"""From an artist's own coordinates to those of the data."""

from typing import Any

import numpy as np

from grader.plots.marks import Floats


class Unreadable(Exception):
    """Says what the artist is, for the author: "a Table"."""


def floats(values: Any) -> Floats:
    return np.ma.filled(np.ma.asarray(values, float), np.nan)


def in_data(vertices: Any, transform: Any, axes: Any) -> Floats:
    """Along an axis on which the artist is placed by the frame, as `axhline` is, it has no ends."""
    vertices = floats(vertices).reshape(-1, 2).copy()
    nudged = getattr(transform, "_a", None) is axes.transData  # by a few points on the page
    if transform is axes.transData or nudged:
        return vertices
    follows = [
        part.contains_branch(axes.transData)
        for part in (getattr(transform, n, transform) for n in ("_x", "_y"))
    ]
    if all(follows):
        return (transform - axes.transData).transform(vertices)
    if not any(follows):
        raise Unreadable("a mark that is placed on the page and not by the data")
    free = follows.index(False)
    vertices[:, free] = np.where(vertices[:, free] > vertices[:, free].mean(), np.inf, -np.inf)
    return vertices


def finite(rows: Floats) -> Floats:
    return rows[np.isfinite(rows).all(axis=1)]
