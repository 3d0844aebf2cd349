"""Bringing two panels into the same coordinates.

Libraries put one category at different places: pandas draws the year 2020 at 0 and writes "2020" below it,
and matplotlib's first box is at 1 where seaborn's is at 0. So places are matched by what ticks call them.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from msgspec.structs import replace

from grader.compare.rules import Difference
from grader.plots.checks.places import Label, Places, names_are_needed, places_of
from grader.plots.description import Axis, Panel
from grader.plots.marks import Box, Direction, Floats, Move
from grader.plots.words import plain, quoted, same_words

_PERIOD = re.compile(r"\d*([YQW](-[A-Z]{3})?|M)")
_MONTHS = dict(
    enumerate(["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"], 1)
)


def alignments(found: Panel, wanted: Panel, direction: Direction) -> Iterator[tuple[Panel, Panel]]:
    """Each way in which the student's places can be the reference's, the likeliest first."""
    period = next(filter(_PERIOD.fullmatch, (panel.axis(direction).period for panel in (wanted, found))), "")
    theirs, ours = places_of(found, direction), places_of(wanted, direction)
    needed = names_are_needed(wanted, direction)
    if not len(theirs.at) or not len(ours.at):
        yield found, wanted
    elif theirs.all_are(float) and ours.all_are(float):
        their_values, our_values = (
            _by_period(_moved(panel, direction, _to_values(each), Axis(dates=each.dates)), direction, period)
            for panel, each in ((found, theirs), (wanted, ours))
        )
        yield their_values, our_values
        if theirs.named and not ours.named and not ours.slots:
            yield found, wanted
    elif theirs.all_are(str) and (order := _by_any_name(theirs.labels, ours)):
        yield _moved(found, direction, _mapping(theirs.at, ours.at[order])), wanted
    elif not needed and not ours.slots:
        yield found, wanted
        if theirs.are_categories() and _agree_in_turn(theirs, ours):
            yield _moved(found, direction, _mapping(theirs.at, ours.at)), wanted
    elif needed and not (theirs.named or theirs.dates) and str in map(type, ours.labels):
        kind = f"the categories on the {'xy'[direction]} axis have no names"
        raise Difference(kind, f"{kind}: expected {_listed(ours.labels)}")
    elif _agree_in_turn(theirs, ours) or (not needed and len(theirs.at) == len(ours.at) == 1):
        yield _moved(found, direction, _mapping(theirs.at, ours.at)), wanted
        # Where only one side names its boxes, nothing says in which order they should come.
        their_boxes, our_boxes = (_by_median(panel, direction) for panel in (found, wanted))
        if theirs.named != ours.named and len(their_boxes) == len(our_boxes) == len(ours.at):
            yield _moved(found, direction, _mapping(their_boxes, our_boxes)), wanted
    elif theirs.named and ours.named:
        kind = f"the categories on the {'xy'[direction]} axis are wrong"
        raise Difference(kind, f"{kind}: expected {_listed(ours.labels)}, got {_listed(theirs.labels)}")
    else:
        yield found, wanted


def in_order_seen(panel: Panel, direction: Direction) -> Panel:
    """With its places numbered from the left, or from the top."""
    at = np.sort(places_of(panel, direction).at)
    backwards = panel.axis(direction).inverted != (direction == Direction.Y)
    return _moved(panel, direction, _mapping(at[::-1] if backwards else at, np.arange(len(at), dtype=float)))


def _listed(labels: list[Label]) -> str:
    shown = [
        quoted(label) if isinstance(label, str) else f"{label:g}" for label in labels if label is not None
    ]
    return ", ".join(shown[:8] + ["..."] if len(shown) > 8 else shown)


def _by_name(theirs: list[Label], ours: list[Label]) -> list[int]:
    """For each of the student's names, which of the reference's it is. Empty if any is none of them."""
    exact = {plain(str(label)): position for position, label in enumerate(ours)}
    if len(exact) < len(ours) or len(theirs) > len(ours):
        return []
    order = []
    for label in map(str, theirs):
        if plain(label) in exact:
            order.append(exact[plain(label)])
            continue
        alike = [position for position, ours_ in enumerate(ours) if same_words(label, str(ours_))]
        if len(alike) != 1:
            return []
        order += alike
    return order if len(set(order)) == len(order) else []


def _by_any_name(theirs: list[Label], ours: Places) -> list[int]:
    """Where the reference has whole numbers or dates, "Class 3" names the 3, and so does "March"."""
    if not ours.all_are(float):
        return _by_name(theirs, ours.labels) if ours.all_are(str) else []
    values = np.array(ours.labels, float)
    if ours.dates:
        values = values.astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12 + 1
    months = [_MONTHS.get(value, "") for value in values.tolist()]
    if all(months) and (order := _by_name(theirs, [*months])):
        return order
    whole = not ours.dates and not (values % 1).any()
    return _by_name(theirs, [f"{value:.0f}" for value in values]) if whole else []


def _by_median(panel: Panel, direction: Direction) -> Floats:
    boxes = sorted(panel.all(Box), key=lambda box: box.summary[[2, 1, 3]].tolist())
    return np.array([box.at[0] for box in boxes if box.along == direction])


def _agree_in_turn(theirs: Places, ours: Places) -> bool:
    """The first place is the first, and so on, unless a tick says otherwise. A number may be given a name."""
    known = {plain(label) for label in ours.labels if isinstance(label, str)}

    def agree(their: Label, our: Label) -> bool:
        if isinstance(their, str) and isinstance(our, str):
            return plain(their) == plain(our) or (plain(their) not in known and same_words(their, our))
        if isinstance(their, float) and isinstance(our, float):
            return abs(their - our) <= 1e-7 * abs(our)
        return not (isinstance(their, float) and isinstance(our, str)) or theirs.dates or not theirs.named

    return len(theirs.at) == len(ours.at) and all(map(agree, theirs.labels, ours.labels))


def _to_values(places: Places) -> Move:
    return _mapping(places.at, np.array(places.labels, float)) if places.named else lambda at: at


def _mapping(sources: Floats, targets: Floats) -> Move:
    """Whatever lies between two places keeps its distance from the nearer."""
    order = np.argsort(sources)
    sources, targets = sources[order], targets[order]

    def move(places: Floats) -> Floats:
        if not len(sources):
            return places
        nearest = np.searchsorted((sources[1:] + sources[:-1]) / 2, places)
        return targets[nearest] + (places - sources[nearest])

    return move


def _moved(panel: Panel, direction: Direction, move: Move, axis: Axis | None = None) -> Panel:
    marks = [mark.moved(direction, move) for mark in panel.marks]
    return replace(panel, marks=marks, **{"xy"[direction]: axis or panel.axis(direction)})


def _by_period(panel: Panel, direction: Direction, period: str) -> Panel:
    """Pandas draws the last day of a month at the month's start, so the other panel is read that way too."""

    def move(days: Floats) -> Floats:
        usable, starts = np.abs(days) < 100_000, days.copy()
        try:
            periods = pd.to_datetime(days[usable], unit="D").to_period(period.lstrip("0123456789"))
        except ValueError:
            return days
        starts[usable] = (periods.start_time - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return starts

    return _moved(panel, direction, move) if period and panel.axis(direction).dates else panel
