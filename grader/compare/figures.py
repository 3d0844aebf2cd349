"""A difference as tables, scatter plots or pictures: the expected one, then the student's."""

import io
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.describe import brief, type_of
from grader.compare.rules import Difference
from grader.figures import Figure, Picture, Scatter, Table

ROWS, COLUMNS, POINTS, PIXELS = 10, 8, 300, 240
_TITLES = ("Expected", "Yours")


def figures(difference: Difference, inputs: dict[str, Any]) -> list[Figure]:
    pair, marked = (difference.expected, difference.actual), difference.marked
    if pair[0] is None:
        return []
    if all(map(_is_image, pair)):
        return [_picture(title, image) for title, image in zip(_TITLES, pair, strict=True)]
    tables: list[Figure] = [_table(title, value, marked) for title, value in zip(_TITLES, pair, strict=True)]
    return _scatters(difference, inputs) + tables


def _table(title: str, value: Any, marked: np.ndarray | None) -> Table:
    caption = type_of(value, named=True) + (f", shape {value.shape}" if hasattr(value, "shape") else "")
    if isinstance(value, (list, tuple, set, frozenset)):
        value = np.fromiter(value, object, len(value))
    elif isinstance(value, dict) and "<chart>" not in value:
        keys = pd.Index(np.fromiter(value, object, len(value)), dtype=object, tupleize_cols=False)
        value = pd.Series(np.fromiter(value.values(), object, len(value)), keys, dtype=object)
    if not 0 < getattr(value, "ndim", 0) <= 2:
        return Table(title, [[brief(value)]], caption=caption)
    marks = np.zeros((0, 1), bool) if marked is None else marked.reshape(len(marked), -1)
    first_row, first_column = divmod(int(marks.argmax()), marks.shape[1]) if marks.any() else (0, 0)
    top, left = _start(first_row, len(value), ROWS), _start(first_column, marks.shape[1], COLUMNS)
    window = (slice(top, top + ROWS), slice(left, left + COLUMNS))[: value.ndim]
    labelled = isinstance(value, (pd.Series, pd.DataFrame))
    part = value.iloc[window] if labelled else value[window[0] if value.ndim == 1 else window]
    rows = (
        [[cell] for cell in part] if value.ndim == 1 else part.astype(object).to_numpy() if labelled else part
    )
    index = part.index if labelled else range(top, top + len(part))
    columns = [] if value.ndim == 1 else part.columns if labelled else range(left, left + part.shape[1])
    return Table(
        title,
        [[brief(cell) for cell in row] for row in rows],
        [_label(name) for name in columns],
        [_label(name) for name in index],
        [(int(r), int(c)) for r, c in np.argwhere(marks[top : top + ROWS, left : left + COLUMNS])],
        caption,
    )


def _start(first: int, length: int, room: int) -> int:
    return 0 if first < room else min(first - 2, length - room)


def _label(name: Any) -> str:
    return brief(name)[1:-1] if isinstance(name, str) else brief(name)


def _scatters(difference: Difference, inputs: dict[str, Any]) -> list[Figure]:
    """Wrong labels are drawn on the input that has one point for each label."""
    labels, marked = difference.expected, difference.marked
    if (
        marked is None
        or not isinstance(labels, np.ndarray)
        or labels.ndim != 1
        or labels.dtype.kind not in "iu"
    ):
        return []
    points = next(
        filter(lambda found: found is not None, (_points(v, len(labels)) for v in inputs.values())), None
    )
    if points is None or not 0 <= labels.min() <= labels.max() < 12:
        return []
    shown = np.sort(
        np.argsort(~marked, kind="stable")[:POINTS]
        if marked.sum() < POINTS // 2
        else np.arange(len(labels))[:POINTS]
    )
    ours, theirs = labels[shown].tolist(), [brief(label) for label in difference.actual[shown]]
    # The student's clusters take the colours of the expected ones that they match.
    colors = {their: our for their, our, wrong in zip(theirs, ours, marked[shown], strict=True) if not wrong}
    for their in theirs:
        own = int(their) if their.isdigit() and len(their) < 3 else -1
        free = [n for n in (own, *range(len(theirs) + 12)) if n >= 0 and n not in colors.values()]
        colors.setdefault(their, free[0])
    places = [(x, y) for x, y in points[shown, :2].tolist()]
    caption = "" if points.shape[1] == 2 else "the first two coordinates"
    ringed = np.flatnonzero(marked[shown]).tolist()
    return [
        Scatter(_TITLES[0], places, ours, caption=caption),
        Scatter(_TITLES[1], places, [colors[their] for their in theirs], ringed=ringed, caption=caption),
    ]


def _points(value: Any, count: int) -> np.ndarray | None:
    if isinstance(value, pd.DataFrame):
        value = (value[["x", "y"]] if {"x", "y"} <= set(value) else value.select_dtypes("number")).to_numpy()
    is_table = isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "iuf"
    usable = is_table and len(value) == count and value.shape[1] >= 2 and np.isfinite(value).all()
    return value.astype(float) if usable else None


def _is_image(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "iuf"
    return is_array and value.ndim == 3 and value.shape[2] == 3 and value.size > 0


def _picture(title: str, pixels: np.ndarray) -> Picture:
    from PIL import Image

    levels = pixels * 255 if pixels.dtype.kind == "f" else pixels
    image = Image.fromarray(np.nan_to_num(levels).clip(0, 255).round().astype(np.uint8))
    zoom = PIXELS / max(image.size)
    width, height = (max(1, round(length * zoom)) for length in image.size)
    png = io.BytesIO()
    image.resize((width, height), Image.Resampling.NEAREST).save(png, "PNG")
    return Picture(title, png.getvalue())
