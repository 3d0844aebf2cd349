"""Marks that matplotlib draws as several artists: bars, error bars, boxes, pies and violins.

Each reader takes the artists that it has used out of `left`.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import numpy as np

from grader.plots.artists import mpl
from grader.plots.artists.colors import Legend, color_of
from grader.plots.artists.coordinates import finite, floats
from grader.plots.artists.strokes import NONE
from grader.plots.marks import AnyMark, Bars, Box, Direction, ErrorBars, Floats, Line, Pie, Points, Violin

Artists = dict[Any, None]


def _take(artists: Any, left: Artists) -> list[Any]:
    taken = [artist for artist in dict.fromkeys(artists) if artist in left]
    for artist in taken:
        del left[artist]
    return taken


def bars(group: Any, left: Artists) -> Iterator[Bars]:
    """One series for each colour."""
    along, by_color = Direction(group.orientation == "horizontal"), defaultdict(list)
    for bar in _take(group.patches, left):
        by_color[bar.get_facecolor(), bar.get_edgecolor()].append(bar)
    for series in by_color.values():
        rows = finite(floats([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in series]))
        start, low, width, length = rows.T[[1, 0, 3, 2]] if along else rows.T
        if width.any():
            at, shift, color = start + width / 2, np.zeros(len(rows)), color_of(series[0])
            yield Bars(
                along=along, at=at, low=low, high=low + length, width=abs(width), shift=shift, color=color
            )


def error_bars(group: Any, left: Artists) -> Iterator[ErrorBars]:
    _, caps, stems = group.lines
    _take(caps, left)
    directions = [
        along for along, has in ((Direction.Y, group.has_xerr), (Direction.X, group.has_yerr)) if has
    ]
    for along, collection in zip(directions, _take(stems, left), strict=False):
        ends = finite(floats([part for part in collection.get_segments() if len(part) == 2]).reshape(-1, 4))
        if len(ends):
            low, high = np.sort(ends[:, 1 - along :: 2]).T
            yield ErrorBars(along=along, at=ends[:, along], low=low, high=high)


def boxes(left: Artists) -> Iterator[Box]:
    """A box plot is an outline, two whiskers, and then caps, a median, a mean and outliers, in that order."""
    artists = list(left)
    for position, outline in enumerate(artists):
        whiskers = [_ends(artist) for artist in artists[position + 1 : position + 3]]
        if len(whiskers) < 2 or whiskers[0] is None or whiskers[1] is None or outline not in left:
            continue
        corners, (lower, upper) = _corners(outline), np.array(whiskers)
        for along in Direction:
            place, quartiles = lower[0, along], [lower[0, 1 - along], upper[0, 1 - along]]
            if (
                len(corners) < 5
                or np.ptp([lower[:, along], upper[:, along]])
                or not np.ptp(corners[:, along])
            ):
                continue
            if not np.isin(quartiles, corners[:, 1 - along]).all():
                continue
            reach = np.ptp(corners[:, along])
            parts = list(takewhile(_within(place, reach, along), artists[position + 3 : position + 8]))
            across = [ends[0, 1 - along] for ends in map(_ends, parts) if ends is not None]
            tips = [lower[1, 1 - along], upper[1, 1 - along]]
            medians = across[2:] if across[:2] == tips and len(across) > 2 else across
            if not medians:
                continue
            dots = [floats(part.get_xydata())[:, 1 - along] for part in parts if _ends(part) is None]
            values = dots[-1] if dots else np.empty(0)
            _take([*artists[position : position + 3], *parts], left)
            yield Box(
                along=along,
                at=np.array([place]),
                summary=np.array([tips[0], quartiles[0], medians[0], quartiles[1], tips[1]]),
                outliers=np.sort(values[(values < tips[0]) | (values > tips[1])]),
                color=color_of(outline),
            )
            break


def _is_a_line(artist: Any) -> bool:
    return type(artist) is mpl.lines.Line2D and artist.get_transform() is getattr(
        artist.axes, "transData", None
    )


def _ends(artist: Any) -> Floats | None:
    if _is_a_line(artist) and artist.get_linestyle() not in NONE and len(artist.get_xydata()) == 2:
        return floats(artist.get_xydata())
    return None


def _corners(artist: Any) -> Floats:
    if isinstance(artist, mpl.lines.Line2D):
        return floats(artist.get_xydata())
    return (
        floats(artist.get_path().vertices)[:-1] if type(artist) is mpl.patches.PathPatch else np.empty((0, 2))
    )


def _within(place: float, reach: float, along: Direction) -> Any:
    def is_a_part(artist: Any) -> bool:
        if not _is_a_line(artist):
            return False
        drawn = _ends(artist) is not None or artist.get_linestyle() in NONE
        return drawn and bool((np.abs(floats(artist.get_xydata())[:, along] - place) <= reach).all())

    return is_a_part


def pies(left: Artists, legend: Legend) -> Iterator[Pie]:
    wedges = _take([artist for artist in left if isinstance(artist, mpl.patches.Wedge)], left)
    if not wedges:
        return
    _take([artist for artist in left if type(artist) is mpl.patches.Circle], left)  # the hole in a doughnut
    texts = {artist.get_text(): artist for artist in left if isinstance(artist, mpl.text.Text)}
    for radius in dict.fromkeys(wedge.r for wedge in wedges):
        ring = [wedge for wedge in wedges if wedge.r == radius]
        named = legend if [color for color, _ in legend] == [color_of(wedge) for wedge in ring] else []
        labels = [str(wedge.get_label() or "") for wedge in ring]
        if named and not any(label and not label.startswith("_") for label in labels):
            labels = [name for _, name in named]
        _take([texts[label] for label in labels if label in texts], left)
        shares = floats([wedge.theta2 - wedge.theta1 for wedge in ring]) / 360
        yield Pie(shares=shares, labels=["" if label.startswith("_") else label for label in labels])


def without_parts_of_violins(marks: list[AnyMark]) -> list[AnyMark]:
    """The ticks, the little box and the dot inside a violin are a matter of style."""
    violins = [mark for mark in marks if isinstance(mark, Violin)]

    def is_inside(mark: AnyMark, violin: Violin) -> bool:
        small = isinstance(mark, ErrorBars) or (isinstance(mark, (Line, Points)) and len(mark.x) <= 2)
        places = mark.places(violin.along)
        return small and bool(len(places)) and bool((np.abs(places - violin.at) <= 0.5).all())

    return [mark for mark in marks if not any(is_inside(mark, violin) for violin in violins)]
