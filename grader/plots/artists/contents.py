"""Sorting the artists of one set of axes into marks. What fits no kind is named, never passed over."""

from collections.abc import Iterable
from typing import Any

from grader.plots.artists import colors, fields, mpl, outlines, statistics, strokes
from grader.plots.artists.coordinates import Unreadable
from grader.plots.marks import AnyMark


def contents_of(axes: Any) -> tuple[list[AnyMark], list[str]]:
    """The marks, and the names of the artists that could not be read."""
    left = {artist: None for artist in axes._children if _is_seen(artist)}
    marks: list[AnyMark] = []
    unreadable: list[str] = []

    def add(new: Iterable[AnyMark], source: Any) -> None:
        try:
            for mark in new:
                colors.name(mark, source, legend)
                marks.append(mark)
        except Unreadable as error:
            unreadable.append(str(error))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            unreadable.append("an odd box plot or pie" if source is None else f"a {type(source).__name__}")

    legend = colors.legend_of(axes)
    flat = axes.name != "3d"
    # Several artists make up one of these marks, so they take their artists out of `left` first.
    for group in axes.containers:
        if isinstance(group, mpl.container.BarContainer) and flat:
            add(statistics.bars(group, left), group)
        elif isinstance(group, mpl.container.ErrorbarContainer) and flat:
            add(statistics.error_bars(group, left), group)
        elif isinstance(group, mpl.container.StemContainer):
            left.pop(group.baseline, None)
    if flat:
        add(statistics.boxes(left), None)
        add(statistics.pies(left, legend), None)
    for artist in left:
        add(_marks(artist, axes), artist)
    return statistics.without_parts_of_violins(fields.uncovered(marks)), unreadable


def _is_seen(artist: Any) -> bool:
    alpha = artist.get_alpha()
    return artist.get_visible() and not (isinstance(alpha, (int, float)) and alpha == 0)


def _marks(artist: Any, axes: Any) -> Iterable[AnyMark]:
    match artist:
        case mpl.text.Text():
            yield from strokes.note(artist, axes)
        case mpl.contour.ContourSet():
            yield from fields.contours(artist)
        case mpl.lines.Line2D():
            yield from strokes.line(artist, axes)
        case mpl.collections.PathCollection():
            yield from strokes.points(artist, axes)
        case mpl.collections.LineCollection():
            yield from strokes.segments(artist, axes)
        case mpl.collections.PolyCollection() if axes.name == "3d":
            yield from fields.surface(artist)
        case mpl.image.AxesImage() if type(artist) is mpl.image.AxesImage:
            yield from fields.image(artist, axes)
        case mpl.collections.QuadMesh() | mpl.collections.PolyQuadMesh():
            yield from fields.mesh(artist, axes)
        case mpl.quiver.Quiver():
            yield from fields.arrows(artist)
        case mpl.collections.PolyCollection() if artist.get_array() is not None and _is_stamped(artist):
            yield from fields.hexagons(artist)
        case mpl.collections.PolyCollection() | mpl.collections.PatchCollection() if not _is_stamped(artist):
            yield from outlines.polygons(artist, axes)
        case mpl.patches.Shadow() | mpl.patches.FancyArrowPatch():
            return  # decoration, like the arrow of an annotation
        case mpl.patches.Patch() if axes.name != "3d":
            yield from outlines.patch(artist, axes)
        case _:
            raise Unreadable(f"a {type(artist).__name__}")


def _is_stamped(collection: Any) -> bool:
    """Whether its shapes are repeated at offsets, and not drawn where their vertices are."""
    return collection._offsets is not None
