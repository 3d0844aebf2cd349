"""Bars, histograms, error bars, boxes and pies."""

from enum import Enum

import numpy as np

from grader.compare.rules import Difference
from grader.plots.checks.curves import roughly
from grader.plots.checks.scene import (
    Scene,
    agree,
    lowest,
    match_marks,
    same_count,
    same_series,
    with_or_without_incidental,
)
from grader.plots.marks import Bars, Box, Direction, ErrorBars, Floats, Pie
from grader.plots.words import number, plain, quoted, same_words, value_of

_PARTS_OF_A_BOX = ("lower whisker", "lower quartile", "median", "upper quartile", "upper whisker")


class Arrangement(Enum):
    SINGLE = "one at each place"
    STACKED = "stacked"
    GROUPED = "side by side"
    OVERLAID = "drawn over each other"


def _table(series: list[Bars]) -> Floats:
    """Rows of place, length, start, shift and series."""
    return np.concatenate(
        [
            np.column_stack([s.at, s.high - s.low, s.low, s.shift, np.full(len(s.at), n)])
            for n, s in enumerate(series)
        ]
    )


def _sharing(table: Floats) -> list[Floats]:
    """The rows at each place that has several bars."""
    table = table[np.argsort(table[:, 0], kind="stable")]
    apart = np.diff(table[:, 0]) > 1e-9 * np.ptp(table[:, 0])
    return [rows for rows in np.split(table, np.flatnonzero(apart) + 1) if len(rows) > 1]


def _is_a_stack(rows: Floats) -> bool:
    ends = np.sort(np.column_stack([rows[:, 2], rows[:, 2] + rows[:, 1]]), axis=1)
    ends = ends[np.argsort(ends[:, 0])]
    slack = 1e-9 * np.abs(ends).max()
    return bool(np.abs(ends).min() <= slack and (np.abs(ends[1:, 0] - ends[:-1, 1]) <= slack).all())


def arrangement(series: list[Bars]) -> Arrangement:
    shared = _sharing(_table(series))
    if not shared:
        return Arrangement.SINGLE
    if any(np.ptp(rows[:, 3]) > 1e-9 for rows in shared):
        return Arrangement.GROUPED
    return Arrangement.STACKED if all(map(_is_a_stack, shared)) else Arrangement.OVERLAID


def _as_seen(table: Floats) -> Floats:
    """A total with a part of it drawn in front looks exactly like a stack."""
    table = table.copy()
    for place in np.unique(table[:, 0]):
        rows = np.flatnonzero(table[:, 0] == place)
        table[rows[:-1], 1] -= table[rows[1:], 1]
    return table[table[:, 1] != 0]


def same_bars(found: list[Bars], wanted: list[Bars], scene: Scene) -> None:
    theirs, ours, along = _table(found), _table(wanted), wanted[0].along
    got, right = arrangement(found), arrangement(wanted)
    if (
        right is Arrangement.STACKED
        and got is Arrangement.OVERLAID
        and scene.pair(_as_seen(theirs)[:, :2], ours[:, :2])
    ):
        theirs, got = _as_seen(theirs), right
    if (
        got is Arrangement.STACKED
        and right is Arrangement.OVERLAID
        and scene.pair(theirs[:, :2], _as_seen(ours)[:, :2])
    ):
        ours, right = _as_seen(ours), got
    if got is not right and Arrangement.SINGLE not in (got, right):
        raise Difference(
            f"the bars should be {right.value}", f"the bars should be {right.value}, not {got.value}"
        )
    # Seaborn stacks from the top and matplotlib from the bottom, so where a stacked bar starts is free.
    used = 2 if right is Arrangement.STACKED else 3
    pairing = scene.pair(theirs[:, :used], ours[:, :used])
    if pairing.extra is not None:
        kind, place = "there are too many bars", scene.place(along, theirs[pairing.extra, 0])
        raise Difference(kind, f"{kind}: one at {place} is not expected")
    if pairing.missing is not None:
        row = ours[pairing.missing]
        place = scene.place(along, row[0])
        there = theirs[agree(theirs[:, 0], row[0], scene.allowed(ours)[pairing.missing, 0])]
        if not len(there):
            only_gaps = scene.pair(ours[:, :1], theirs[:, :1]).missing is None
            kind = "a bar is missing" if only_gaps else "the bars are in the wrong places"
            message = f"{kind}: there should be one at {place}, of length {number(row[1])}"
            touching = (
                len(wanted[0].at) > 1 and np.diff(np.sort(wanted[0].at)).min() <= 1.001 * wanted[0].width[0]
            )
            raise Difference(
                kind, message + (". Check the bins, and which values you count." if touching else "")
            )
        if any(scene.close(length, row[1:2]) for length in there[:, 1:2]) and used == 3 and len(there) == 1:
            kind = "a bar starts in the wrong place"
            raise Difference(
                kind, f"the bar at {place} should start at {number(row[2])}, not {number(there[0, 2])}"
            )
        lengths = " and ".join(number(length) for length in there[:4, 1])
        kind = "a bar has the wrong length"
        raise Difference(kind, f"{kind}: at {place}, expected {number(row[1])}, got {lengths}")
    if right is not Arrangement.SINGLE or are_named_groups(wanted):
        same_series(_series(found, theirs), _series(wanted, ours), scene, "bars")


def are_named_groups(series: list[Bars]) -> bool:
    """Whether a legend sorts single bars into groups, as `hue` does. A colour for each bar is only style."""
    names = {bars.name for bars in series} - {""}
    return 1 < len(names) < sum(len(bars.at) for bars in series)


def _series(series: list[Bars], table: Floats) -> list[tuple[str, Floats]]:
    colors = np.array([bars.color for bars in series])[table[:, 4].astype(int)]
    names = {bars.color: bars.name for bars in series}
    return [(names[color], table[colors == color, :2]) for color in np.unique(colors).tolist()]


def same_error_bars(found: list[ErrorBars], wanted: list[ErrorBars], scene: Scene) -> None:
    def rows(marks: list[ErrorBars]) -> Floats:
        table = np.concatenate(
            [np.column_stack([m.at, m.low, m.high, np.full(len(m.at), m.along)]) for m in marks]
        )
        return table[np.lexsort(table.T[::-1])]

    def check(marks: list[ErrorBars]) -> None:
        theirs, ours = rows(marks), rows(wanted)
        same_count(len(theirs), len(ours), "error bars")
        if (
            wanted[0].random
            and scene.close(theirs[:, 0], ours[:, 0])
            and roughly(theirs[:, 1:3], ours[:, 1:3])
        ):
            return
        if (missing := scene.pair(theirs, ours).missing) is not None:
            at, low, high, along = ours[missing]
            place = scene.place(Direction(int(along)), at)
            message = f"the error bar at {place} should run from {number(low)} to {number(high)}"
            raise Difference("an error bar is wrong", message)

    with_or_without_incidental(found, check)


def same_boxes(found: list[Box], wanted: list[Box], scene: Scene) -> None:
    def same(theirs: Box, ours: Box) -> bool:
        parts = (theirs.at, ours.at), (theirs.summary, ours.summary), (theirs.outliers, ours.outliers)
        return all(scene.close(*pair) for pair in parts)

    def explain(theirs: Box, ours: Box) -> Difference:
        place = scene.place(ours.along, ours.at[0])
        right = agree(theirs.summary, ours.summary, scene.allowed(ours.summary))
        if not scene.close(theirs.at, ours.at):
            return Difference("a box is wrong", f"the box at {place} is wrong")
        if right.all():
            return Difference("a box is wrong", f"the box at {place} shows the wrong outliers")
        part = next(part for part in (2, 1, 3, 0, 4) if not right[part])
        values = f"expected {number(ours.summary[part])}, got {number(theirs.summary[part])}"
        return Difference(
            "a box is wrong", f"the {_PARTS_OF_A_BOX[part]} of the box at {place} is wrong: {values}"
        )

    match_marks(sorted(found, key=lowest), sorted(wanted, key=lowest), same, explain)


def same_pies(found: list[Pie], wanted: list[Pie], scene: Scene) -> None:
    """The slices may start at any angle, and come in any order."""

    def difference(theirs: Pie, ours: Pie) -> Difference | None:
        left = [(label, share) for label, share in zip(theirs.labels, theirs.shares, strict=True) if share]
        slices = [(label, share) for label, share in zip(ours.labels, ours.shares, strict=True) if share]
        if len(left) != len(slices):
            return Difference(
                "the number of slices is wrong", f"expected {len(slices)} slices, got {len(left)}"
            )
        if any(ours.labels) and not any(theirs.labels):
            return Difference("the slices have no names")
        for label, share in slices:
            # Matplotlib works out the angles in single precision.
            alike = [
                each for each in left if abs(each[1] - share) <= 1e-6 + scene.allowed(np.array([share]))[0]
            ]
            named = [each for each in alike if _is_called(each[0], label, ours.labels)]
            if not named:
                kind = "a slice has the wrong name" if alike else "a slice has the wrong size"
                return Difference(
                    kind, f"{kind}: {quoted(label) if label else 'one'} should be {share:.2%} of the pie"
                )
            left.remove(named[0])
        return None

    match_marks(
        found, wanted, lambda *pair: not difference(*pair), lambda *pair: difference(*pair) or Difference("")
    )


def _is_called(found: str, wanted: str, labels: list[str]) -> bool:
    if not wanted or plain(found) == plain(wanted):
        return True
    if value_of(wanted) is not None:  # a number may be given a name
        return value_of(found) in (None, value_of(wanted))
    return plain(found) not in map(plain, labels) and same_words(found, wanted)
