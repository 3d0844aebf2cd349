"""Marks that stand side by side at one place. How far apart they stand is only style."""

import numpy as np

from grader.plots.description import Panel
from grader.plots.marks import Bars, Box, Direction, ErrorBars, Floats, Line, Points, Upright, Violin


def gather_groups(panel: Panel) -> None:
    """Put each member of a group, and each jittered point, at the place that it belongs to."""
    for direction in Direction:
        ticks = np.unique([place for place, _ in panel.axis(direction).names])
        if not _standing(panel, direction):
            if _are_categories(panel, direction, ticks):
                _gather(panel, direction, ticks)
            continue
        if not _stand_at(_standing(panel, direction), ticks):
            _gather_unnamed_groups([bars for bars in panel.all(Bars) if bars.along == direction], panel)
        if _stand_at(_standing(panel, direction), ticks):
            _gather(panel, direction, ticks)


def _standing(panel: Panel, direction: Direction) -> list[Upright]:
    return [mark for mark in panel.marks if isinstance(mark, (Bars, Box, Violin)) and mark.along == direction]


def _nearest(places: Floats, ticks: Floats) -> Floats:
    return ticks[np.searchsorted((ticks[1:] + ticks[:-1]) / 2, places)]


def _reach(ticks: Floats) -> float:
    return 0.499 * float(np.diff(ticks).min()) if len(ticks) > 1 else 0.499


def _stand_at(series: list[Upright], ticks: Floats) -> bool:
    """Whether the ticks name the marks. They do if each series keeps one short distance from them."""
    if not len(ticks):
        return False
    for mark in series:
        offsets = mark.at - _nearest(mark.at, ticks)
        if np.abs(offsets).max() > _reach(ticks):
            return False
        is_a_histogram = isinstance(mark, Bars) and mark.width.max() > 2 * _reach(ticks) and offsets.any()
        if np.ptp(offsets) > 1e-9 or is_a_histogram:
            return False
    return True


def _are_categories(panel: Panel, direction: Direction, ticks: Floats) -> bool:
    """Whether points are scattered about named places 0, 1, 2 and so on, as in a strip plot."""
    if not len(ticks) or not np.array_equal(ticks, np.arange(len(ticks))):
        return False
    if all(text.strip() == f"{place:g}" for place, text in panel.axis(direction).names) and panel.all(Line):
        return False
    places = panel.places(direction)
    return bool((np.abs(places - _nearest(places, ticks)) <= 0.45).all())


def _gather_unnamed_groups(bars: list[Bars], panel: Panel) -> None:
    """Series of bars that take turns along the axis are groups, whatever the ticks say."""
    if len(bars) < 2 or len({len(series.at) for series in bars}) > 1 or len(bars[0].at) < 2:
        return
    places = np.array([np.sort(series.at) for series in bars])
    apart = (np.diff(np.sort(places, axis=0), axis=0) >= 0.5 * min(s.width.min() for s in bars)).all()
    if not (apart and (places.max(axis=0)[:-1] < places.min(axis=0)[1:]).all()):
        return
    if np.ptp(np.diff(np.sort(places.ravel()))) < 1e-9:  # with no gap between groups, only colours take turns
        return
    # `x` and `x + 0.4` stand at x, while `x - 0.2` and `x + 0.2` stand at their middle.
    middles = places.mean(axis=0)
    whole = [row for row in (middles, *places) if np.allclose(row, np.round(row), rtol=0, atol=1e-9)]
    groups = np.round(whole[0]) if whole and not np.allclose(middles % 1, 0.5) else middles
    order = np.argsort(places.ravel())
    sources, targets = places.ravel()[order], np.tile(groups, len(bars))[order]

    def move(at: Floats) -> Floats:
        return targets[np.searchsorted((sources[1:] + sources[:-1]) / 2, at)]

    for series in bars:
        series.shift, series.at = series.at - move(series.at), move(series.at)
    for mark in panel.all(ErrorBars):
        if mark.along == bars[0].along:
            mark.at = move(mark.at)


def _gather(panel: Panel, direction: Direction, ticks: Floats) -> None:
    def move(places: Floats) -> Floats:
        nearest = _nearest(places, ticks)
        return np.where(np.abs(places - nearest) <= _reach(ticks), nearest, places)

    for position, mark in enumerate(panel.marks):
        if isinstance(mark, Bars) and mark.along == direction:
            mark.shift, mark.at = mark.shift + mark.at - move(mark.at), move(mark.at)
        elif isinstance(mark, (Box, Violin, ErrorBars, Points)) or (
            isinstance(mark, Line) and np.ptp(mark.places(direction)) > _reach(ticks)
        ):
            panel.marks[position] = mark.moved(direction, move)
