"""Marks that cover the plane: images, heat maps, hexagonal bins, contours, arrows and surfaces."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.plots.artists.coordinates import Unreadable, finite, floats
from grader.plots.marks import AnyMark, Arrows, Cells, Contours, Floats, Image, Surface, nothing

# Where between its least and greatest value a field is probed. None is round, so none meets a data value.
_PROBES = (np.arange(7) + 0.5**0.5 * 0.7) / 7


def image(artist: Any, axes: Any) -> Iterator[Image]:
    left, right, bottom, top = artist.get_extent()
    rows, columns = artist.get_array().shape[:2]
    first, last = (top, bottom) if artist.origin == "upper" else (bottom, top)
    x, y = np.linspace(left, right, columns + 1), np.linspace(first, last, rows + 1)
    yield _upright(artist, artist.get_array(), x, y, axes)


def mesh(artist: Any, axes: Any) -> Iterator[Image]:
    corners = floats(artist.get_coordinates())
    x, y = corners[0, :, 0], corners[:, 0, 1]
    if not (np.allclose(corners[..., 0], x) and np.allclose(corners[..., 1], y[:, None])):
        raise Unreadable("a mesh whose cells are not rectangles")
    cells = artist.get_array()
    if cells.ndim == 1:
        cells = cells.reshape((len(y) - 1, -1) if cells.size < corners[..., 0].size else (len(y), -1))
    yield _upright(artist, cells, x, y, axes)


def _upright(artist: Any, cells: Any, x: Floats, y: Floats, axes: Any) -> Image:
    """`x` and `y` are the edges of the cells, or else their middles."""
    rows, columns = cells.shape[:2]
    x, y = ((e[1:] + e[:-1]) / 2 if len(e) > count else e for e, count in ((x, columns), (y, rows)))
    if (x[0] > x[-1]) != axes.xaxis_inverted():
        x, cells = x[::-1], cells[:, ::-1]
    if (y[0] < y[-1]) != axes.yaxis_inverted():
        y, cells = y[::-1], cells[::-1]
    if cells.ndim == 2:
        colors = artist.to_rgba(cells)
        pixels = np.where(colors[..., 3:] == 0, 255, colors[..., :3] * 255)
    else:
        pixels = np.nan_to_num(floats(cells[..., :3])) * (1 if cells.dtype.kind in "iu" else 255)
    alpha = artist.get_alpha()
    clear = (alpha is not None and np.min(alpha) < 1) or np.ma.is_masked(cells)
    return Image(
        x=x,
        y=y,
        pixels=pixels.clip(0, 255).round().astype(np.uint8),
        numbers=floats(cells) if cells.ndim == 2 else nothing(),
        see_through=bool(clear),
    )


def uncovered(marks: list[AnyMark]) -> list[AnyMark]:
    """A later image hides the earlier ones, unless they show through it or lie elsewhere."""
    kept: list[AnyMark] = []
    for mark in marks:
        if isinstance(mark, Image) and not mark.see_through:
            kept = [earlier for earlier in kept if not (isinstance(earlier, Image) and _meet(earlier, mark))]
        kept.append(mark)
    return kept


def _meet(one: Image, other: Image) -> bool:
    return all(a.min() <= b.max() and b.min() <= a.max() for a, b in ((one.x, other.x), (one.y, other.y)))


def hexagons(collection: Any) -> Iterator[Cells]:
    rows = finite(np.column_stack([floats(collection.get_offsets()), floats(collection.get_array())]))
    x, y, z = rows[rows[:, 2] != 0].T  # whether empty bins are painted is style
    if len(x):
        yield Cells(x=x, y=y, z=z)


def contours(artist: Any) -> Iterator[Contours]:
    def lines_at(levels: Any) -> list[Floats]:
        return [
            np.column_stack([part, np.full(len(part), level)])
            for level in levels
            for part in artist._contour_generator.create_contour(float(level))[0]
            if len(part)
        ]

    probe = lines_at(artist.zmin + (artist.zmax - artist.zmin) * _PROBES)
    if drawn := lines_at(artist.levels) or probe:
        x, y, z = np.concatenate(drawn).T
        starts = np.cumsum([0, *map(len, drawn[:-1])]).tolist()
        field = np.concatenate([np.empty((0, 3)), *probe])
        yield Contours(x=x, y=y, z=z, filled=bool(artist.filled), starts=starts, probe=field)


def arrows(quiver: Any) -> Iterator[Arrows]:
    x, y, u, v = np.broadcast_arrays(*(floats(part) for part in (quiver.X, quiver.Y, quiver.U, quiver.V)))
    ends = finite(np.column_stack([x, y, x + u, y + v])).reshape(-1, 2)
    if len(ends):
        yield Arrows(x=ends[:, 0], y=ends[:, 1])


def surface(collection: Any) -> Iterator[Surface]:
    if hasattr(collection, "_faces"):
        corners = floats(collection._faces)[
            ~np.broadcast_to(collection._invalid_vertices, collection._faces.shape[:2])
        ]
    else:  # before matplotlib 3.11
        corners = floats(collection._vec[:3].T)
    x, y, z = np.unique(finite(corners.reshape(-1, 3)), axis=0).T
    if len(x):
        yield Surface(x=x, y=y, z=z)
