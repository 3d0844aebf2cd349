"""Lines, points and text."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.plots.artists import mpl
from grader.plots.artists.colors import codes, color_of
from grader.plots.artists.coordinates import Unreadable, finite, floats, in_data
from grader.plots.artists.outlines import steps_as_bars
from grader.plots.marks import AnyMark, Direction, ErrorBars, Floats, Line, Note, Points, nothing

NONE = ("None", "none", "", " ", None)


def line(artist: Any, axes: Any) -> Iterator[AnyMark]:
    color = color_of(artist)
    if isinstance(artist, mpl.lines.AxLine):
        yield _endless(artist, color)
        return
    if hasattr(artist, "get_data_3d"):
        vertices = np.column_stack([floats(values) for values in artist.get_data_3d()])
    else:
        vertices = in_data(artist.get_xydata(), artist.get_transform(), axes)
        if artist.get_transform() is not axes.transData and np.isinf(vertices).any():
            yield from _line(vertices, color)
            return
    shown = finite(vertices)
    joined = artist.get_linestyle() not in NONE and artist.get_linewidth() > 0 and len(shown) > 1
    if len(shown) and artist.get_marker() not in NONE:
        face = artist.get_markerfacecolor()
        style = mpl.markers.MarkerStyle(artist.get_marker())
        yield Points(
            **_columns(shown),
            color=color if isinstance(face, str) and face in NONE else int(codes(face)[0]),
            markers=np.full(len(shown), _shape_number(style.get_path())),
            incidental=joined,
        )
    if not joined:
        return
    if artist.get_drawstyle() != "default":
        yield from _steps(artist, vertices, color)
    elif error_bar := _error_bar(vertices, axes):
        yield error_bar
    else:
        yield from _line(shown, color)


def _columns(vertices: Floats) -> dict[str, Any]:
    return dict(zip("xyz", vertices.T, strict=False))


def _line(vertices: Floats, color: int) -> Iterator[Line]:
    if len(vertices) > 1:
        yield Line(**_columns(vertices), color=color, endless=bool(np.isinf(vertices).any()))


def _endless(artist: Any, color: int) -> Line:
    start, end = floats(artist._xy1), artist._xy2
    if end is None:
        end = start + ((0, 1) if np.isinf(artist._slope) else (1, artist._slope))
    return Line(**_columns(np.array([start, end], float)), color=color, endless=True)


def _steps(artist: Any, vertices: Floats, color: int) -> Iterator[AnyMark]:
    corners = finite(mpl.cbook.STEP_LOOKUP_MAP[artist.get_drawstyle()](*vertices.T).T)
    # Seaborn's hollow histograms are steps that end level, and that hold the axis at zero.
    for along, sticky in ((Direction.X, artist.sticky_edges.y), (Direction.Y, artist.sticky_edges.x)):
        heights = vertices[:, 1 - along]
        if np.isfinite(vertices).all() and sticky and sticky[-1] != 1 and heights[-1] == heights[-2]:
            yield steps_as_bars(vertices[:, along], 0, heights[:-1], along, color)
            return
    # Whether a staircase begins or ends with a riser depends only on which function drew it.
    treads = np.flatnonzero(np.diff(corners[:, 0]))
    yield from _line(corners[treads[0] : treads[-1] + 2] if len(treads) else corners, color)


def _error_bar(vertices: Floats, axes: Any) -> ErrorBars | None:
    """Seaborn draws each as a plain line at a category, with any caps joined on through gaps."""
    if vertices.shape not in ((2, 2), (8, 2)) or (
        len(vertices) == 8 and not np.isnan(vertices[[2, 5]]).all()
    ):
        return None
    stem = vertices if len(vertices) == 2 else vertices[3:5]
    for along, axis in zip(Direction, (axes.xaxis, axes.yaxis), strict=True):
        at_a_bar = any(
            abs(bar.get_center()[along] - stem[0, along]) < 1e-9 and stem[:, 1 - along].min() != 0
            for bar in axes.patches[:200]
            if hasattr(bar, "get_center")
        )
        if stem[0, along] == stem[1, along] and (isinstance(axis.units, mpl.category.UnitData) or at_a_bar):
            low, high = np.sort(stem[:, 1 - along]).reshape(2, 1)
            return ErrorBars(along=along, at=stem[:1, along], low=low, high=high, incidental=True)
    return None


def segments(collection: Any, axes: Any) -> Iterator[Line]:
    shades = collection.get_array()
    colors = codes(collection.get_edgecolor() if shades is None else collection.to_rgba(shades))
    if hasattr(collection, "_segments3d"):
        parts, short = [finite(floats(part)) for part in collection._segments3d], False
    else:
        drawn = [part for part in collection.get_segments() if len(part)]
        parts = [in_data(part, collection.get_transform(), axes) for part in drawn]
        short = all(np.ptp(part, axis=0).max() < 0.2 for part in drawn)  # as a share of the axes
    for part, color in zip(parts, np.resize(colors, len(parts)), strict=True):
        for mark in _line(part[~np.isnan(part).any(axis=1)], int(color)):
            mark.rug = short and mark.endless
            yield mark


def points(collection: Any, axes: Any) -> Iterator[Points]:
    if hasattr(collection, "_offsets3d"):
        places = np.column_stack([floats(values) for values in collection._offsets3d])
    elif collection._offsets is None:
        raise Unreadable("a PathCollection that is not a scatter plot")
    else:
        places = in_data(collection.get_offsets(), collection.get_offset_transform(), axes)
    seen = np.isfinite(places).all(axis=1)
    if not seen.any():
        return

    def each(values: Any) -> Floats:
        return np.resize(floats(values), len(places))[seen] if len(values) else nothing()

    shades = collection.get_array()
    # The base class's getters, since a 3-D scatter plot sorts and dims its own by depth.
    faces = (
        mpl.collections.Collection.get_facecolor(collection) if shades is None else collection.to_rgba(shades)
    )
    colors = each(codes(faces if len(faces) else mpl.collections.Collection.get_edgecolor(collection)))
    yield Points(
        **_columns(places[seen]),
        color=int(colors[0]) if len(colors) else 0,
        colors=colors if len(set(colors)) > 1 else nothing(),
        shades=nothing() if shades is None else each(shades),
        sizes=each(getattr(collection, "_sizes3d", collection.get_sizes())),
        markers=each([_shape_number(path) for path in collection.get_paths()]),
    )


def _shape_number(path: Any) -> float:
    """The same for one marker at any size."""
    vertices = path.vertices / (np.abs(path.vertices).max(initial=0) or 1)
    return float(zlib.crc32((np.round(vertices, 3) + 0.0).tobytes()))


def note(artist: Any, axes: Any) -> Iterator[Note]:
    place = np.full(2, np.nan)
    if isinstance(artist, mpl.text.Annotation):
        anchor, by_data = artist.xy, artist.xycoords == "data"
    else:
        anchor, by_data = artist.get_position(), artist.get_transform() is axes.transData
    if by_data and axes.name != "3d":
        place = floats([artist.convert_xunits(anchor[0]), artist.convert_yunits(anchor[1])]).ravel()
    if artist.get_text().strip():
        yield Note(x=place[:1], y=place[1:2], text=artist.get_text())
