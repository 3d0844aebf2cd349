"""Polygons and patches, which turn out to be filled areas, histograms, violins or just shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.plots.artists import mpl
from grader.plots.artists.colors import codes, color_of
from grader.plots.artists.coordinates import floats, in_data
from grader.plots.marks import AnyMark, Area, Arrows, Bars, Direction, Floats, Shape, Violin, nothing

_SEABORN_BANDS = (0.15, 0.2)  # the opacities of the confidence bands that it adds unasked


def steps_as_bars(edges: Floats, low: Any, high: Floats, along: Direction, color: int) -> Bars:
    middles = (edges[1:] + edges[:-1]) / 2
    return Bars(
        along=along,
        at=middles,
        low=np.zeros(len(middles)) + low,
        high=high,
        width=np.abs(np.diff(edges)),
        shift=np.zeros(len(middles)),
        color=color,
    )


def polygons(collection: Any, axes: Any) -> Iterator[AnyMark]:
    paths, shades = collection.get_paths(), collection.get_array()
    faces = collection.get_facecolor()
    colors = np.resize(codes(faces) if len(faces) else color_of(collection), len(paths))
    for position, path in enumerate(paths):
        vertices, color = in_data(path.vertices, collection.get_transform(), axes), int(colors[position])
        if shades is None and (mark := _between(vertices, collection, color)):
            yield mark
        else:
            shade = None if shades is None else floats(shades)[position % len(shades)]
            yield from _shape(vertices, path, color, shade)


def _between(vertices: Floats, collection: Any, color: int) -> AnyMark | None:
    """`fill_between` starts on the second curve, goes out along the first, and comes back on the second."""
    count = (len(vertices) - 3) // 2
    first, second = vertices[1 : count + 1], vertices[count + 2 : -1][::-1]
    if count < 2 or len(first) != len(second):
        return None
    for along in Direction:
        at, one, other = first[:, along], first[:, 1 - along], second[:, 1 - along]
        if not np.array_equal(at, second[:, along]) or np.isinf(vertices).any():
            continue
        low, high = np.minimum(one, other), np.maximum(one, other)
        sticky = collection.sticky_edges.x if along else collection.sticky_edges.y
        axis = collection.axes.xaxis if along else collection.axes.yaxis
        if (middle := _spine(at, low, high, isinstance(axis.units, mpl.category.UnitData))) is not None:
            density = (high - low) / (high - low).max()
            return Violin(along=Direction(1 - along), at=middle, values=at, density=density, color=color)
        if sticky and (edges := _treads(at, high)) is not None:
            return steps_as_bars(at[edges], low[edges[:-1]], high[edges[:-1]], along, color)
        band = collection.get_alpha() in _SEABORN_BANDS and np.ptp(low) > 0
        return Area(along=along, at=at, low=low, high=high, color=color, incidental=bool(band))
    return None


def _spine(at: Floats, low: Floats, high: Floats, at_a_category: bool) -> Floats | None:
    """Where the area stands, if it is a violin or half of one."""
    if len(at) < 50 or not np.allclose(np.diff(at), at[1] - at[0]) or not 0 < np.ptp(high - low) <= 2:
        return None
    candidates = [(low + high) / 2, low, high] if at_a_category else [(low + high) / 2]
    return next((np.round(line[:1], 9) for line in candidates if np.ptp(line) < 1e-9), None)


def _treads(at: Floats, heights: Floats) -> np.ndarray | None:
    """If the curve is a staircase, the vertex at which each level part starts, and where the last ends."""
    moves = np.diff(at) != 0
    if not moves.any() or np.diff(heights)[moves].any() or moves.all():
        return None
    starts = np.flatnonzero(moves)
    return np.append(starts, starts[-1] + 1)


def patch(artist: Any, axes: Any) -> Iterator[AnyMark]:
    color = color_of(artist)
    if isinstance(artist, mpl.patches.StepPatch):
        heights, edges, baseline = artist.get_data()
        along = Direction(artist.orientation == "horizontal")
        yield steps_as_bars(floats(edges), 0 if baseline is None else baseline, floats(heights), along, color)
    elif isinstance(artist, mpl.patches.FancyArrow):
        x, y = (np.cumsum(floats([vars(artist)[f"_{n}"], vars(artist)[f"_d{n}"]])) for n in "xy")
        yield Arrows(x=x, y=y, color=color)
    else:
        path = artist.get_path()
        corners = artist.get_patch_transform().transform(path.vertices)
        vertices = in_data(corners, artist.get_data_transform(), axes)
        if bars := _step_histogram(artist, vertices, color):
            yield bars
        elif type(artist) is mpl.patches.Polygon and (area := _under_a_curve(vertices[:-1], color)):
            yield area
        else:
            yield from _shape(vertices, path, color)


def _step_histogram(artist: Any, vertices: Floats, color: int) -> Bars | None:
    """`hist` goes up and along each bin in turn and, if it fills them, back along their bottoms."""
    if type(artist) is not mpl.patches.Polygon or not (artist.sticky_edges.x or artist.sticky_edges.y):
        return None
    along = Direction(bool(artist.sticky_edges.x))
    at, heights = vertices[:, along], vertices[:, 1 - along]
    count = int(at.argmax()) // 2
    edges, high = at[: 2 * count + 1 : 2], heights[1 : 2 * count : 2]
    low = heights[2 * count + 1 : 4 * count + 1 : 2][::-1]
    if len(low) != count:  # an outline has no bottom edge
        low = np.zeros(count)
    return steps_as_bars(edges, low, high, along, color)


def _under_a_curve(corners: Floats, color: int) -> Area | None:
    """`fill` makes an area if it goes straight up from a baseline, along a curve, and straight down."""
    x, y = corners.T
    if len(x) < 5 or y[0] != y[-1] or x[0] != x[1] or x[-1] != x[-2] or (np.diff(x[1:-1]) <= 0).any():
        return None
    low, high = np.minimum(y[1:-1], y[0]), np.maximum(y[1:-1], y[0])
    return Area(along=Direction.X, at=x[1:-1], low=low, high=high, color=color)


def _shape(vertices: Floats, path: Any, color: int, shade: float | None = None) -> Iterator[Shape]:
    if path.codes is not None:
        vertices = vertices[path.codes != mpl.path.Path.CLOSEPOLY]
    vertices = vertices[~np.isnan(vertices).any(axis=1)]
    if len(np.unique(vertices, axis=0)) > 2:  # seaborn adds patches of no size, for its legends
        z = nothing() if shade is None else np.full(len(vertices), shade)
        yield Shape(x=vertices[:, 0], y=vertices[:, 1], z=z, color=color)
