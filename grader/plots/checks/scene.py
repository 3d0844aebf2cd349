"""Two panels in the same coordinates, and the ways of matching their marks up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from grader.compare.rules import Difference, Rules
from grader.plots.description import Panel
from grader.plots.marks import Direction, Floats, Mark
from grader.plots.words import number, place_in_words, plain, quoted, same_words, value_of

M = TypeVar("M", bound=Mark)
RTOL = 1e-6  # a figure does not record whether its numbers were once float32


@dataclass
class Scene:
    found: Panel
    wanted: Panel
    rules: Rules

    def allowed(self, wanted: Floats) -> Floats:
        return tolerance(wanted, self.rules)

    def close(self, found: Floats, wanted: Floats) -> bool:
        return found.shape == wanted.shape and bool(agree(found, wanted, self.allowed(wanted)).all())

    def pair(self, found: Floats, wanted: Floats) -> "Pairing":
        return pair_rows(found, wanted, self.allowed(wanted))

    def place(self, direction: Direction, value: float) -> str:
        return place_in_words(self.wanted.axis(direction), value)

    def point(self, row: Floats) -> str:
        depth = [number(row[2])] if self.wanted.projection == "3d" else []
        return f"({', '.join([self.place(Direction.X, row[0]), self.place(Direction.Y, row[1]), *depth])})"


def tolerance(wanted: Floats, rules: Rules) -> Floats:
    """How far each number may be off. Each column has its own scale."""
    size = np.where(np.isfinite(wanted), np.abs(wanted), 0)
    noise = 1e-12 * size.max(axis=0, initial=0) + 1e-14 * min(1.0, size.max(initial=0) or 1)
    if rules.rtol is not None or rules.atol is not None:
        return (rules.rtol or 0) * size + (rules.atol or 0) + noise
    # Far from zero, as dates are, a millionth of a value can be a large part of the picture.
    spread = np.ptp(np.where(np.isfinite(wanted), wanted, 0), axis=0) if len(wanted) else 0
    return np.minimum(RTOL * size, np.where(spread > 0, 1e-3 * spread, np.inf)) + noise


def agree(found: Floats, wanted: Floats, allowed: Floats | float) -> np.ndarray:
    return (np.abs(found - wanted) <= allowed) | (found == wanted) | (np.isnan(found) & np.isnan(wanted))


@dataclass
class Pairing:
    partners: np.ndarray  # for each wanted row, the position of the found one
    missing: int | None = None  # the first wanted row that has no partner
    extra: int | None = None  # a found row that has none

    def __bool__(self) -> bool:
        return self.missing is None and self.extra is None


def pair_rows(found: Floats, wanted: Floats, allowed: Floats) -> Pairing:
    """Match rows in any order. Those that are equal once rounded pair off, and the rest are searched for."""
    partners, free = np.full(len(wanted), -1), np.ones(len(found), bool)
    theirs, ours = _twins(found, wanted)
    same = agree(found[theirs], wanted[ours], allowed[ours]).all(axis=1)
    partners[ours[same]], free[theirs[same]] = theirs[same], False
    theirs = np.flatnonzero(free)[np.argsort(found[free, 0])]
    firsts = found[theirs, 0]
    for row in np.flatnonzero(partners < 0):
        start = np.searchsorted(firsts, wanted[row, 0] - allowed[row, 0])
        near = theirs[start : np.searchsorted(firsts, wanted[row, 0] + allowed[row, 0], "right")]
        near = near[free[near]]
        near = near[agree(found[near], wanted[row], allowed[row]).all(axis=1)]
        if not len(near):
            return Pairing(partners, missing=int(row))
        partners[row], free[near[0]] = near[0], False
    return Pairing(partners, extra=int(free.argmax()) if free.any() else None)


def _twins(found: Floats, wanted: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The positions of rows that are equal in single precision. The nth of several is the nth's twin."""
    rows = np.nan_to_num(np.concatenate([found, wanted]).astype(np.float32), nan=np.inf)
    order = np.lexsort(rows.T[::-1])  # it is stable, so in each run of equal rows the found ones come first
    run = np.append(0, np.cumsum((rows[order[1:]] != rows[order[:-1]]).any(axis=1)))[: len(order)]
    is_found = order < len(found)
    starts, found_in = np.searchsorted(run, run), np.bincount(run, is_found).astype(int)[run]
    rank = np.arange(len(order)) - starts - found_in
    paired = ~is_found & (rank < found_in)
    return order[(starts + rank)[paired]], order[paired] - len(found)


def own(marks: Iterable[M]) -> list[M]:
    return [mark for mark in marks if not mark.incidental]


def with_or_without_incidental(found: list[M], check: Callable[[list[M]], None]) -> None:
    """The student's own marks must pass by themselves, or else with their by-products."""
    try:
        check(own(found) or found)
    except Difference as difference:
        if len(own(found)) in (0, len(found)):
            raise
        try:
            check(found)
        except Difference:
            raise difference from None


def same_count(found: int, wanted: int, noun: str) -> None:
    if found != wanted:
        kind = f"there are too {'many' if found > wanted else 'few'} {noun}"
        raise Difference(kind, f"{kind}: expected {wanted:,}, got {found:,}")


def lowest(mark: Mark) -> list[float]:
    """Sorted by this, a mark's partner is nearly always the first that is tried."""
    return [mark.places(direction).min(initial=np.inf) for direction in Direction]


def match_marks(
    found: Sequence[M],
    wanted: Sequence[M],
    same: Callable[[M, M], bool],
    explain: Callable[[M, M], Difference],
) -> None:
    """Each wanted mark needs a partner of its own, and only a by-product may be left over."""
    noun = wanted[0].noun
    left, unmatched, pairs = sorted(found, key=lambda mark: mark.incidental), [], []
    if not len(own(found)) <= len(wanted) <= len(found):
        same_count(len(own(found)), len(wanted), noun)
    for mark in wanted:
        in_turn = sorted(left, key=lambda other: plain(other.name) != plain(mark.name)) if mark.name else left
        partner = next((other for other in in_turn if same(other, mark)), None)
        if partner is None:
            unmatched.append(mark)
            if len(unmatched) * len(found) > 100:  # enough is known to say what is wrong
                break
        else:
            left.remove(partner)
            pairs.append((partner, mark))
    if unmatched:
        namesakes = [other for other in left if other.name and plain(other.name) == plain(unmatched[0].name)]
        raise explain((namesakes or left)[0], unmatched[0])
    same_count(len(wanted) + len(own(left)), len(wanted), noun)
    _same_names([(partner.name, mark.name) for partner, mark in pairs])


def _same_names(pairs: list[tuple[str, str]]) -> None:
    """A legend's words are free. Where they are the reference's, each must be on the right series."""
    pairs = [(found, wanted) for found, wanted in pairs if wanted]
    names = {plain(wanted) for _, wanted in pairs}
    wrong = [pair for pair in pairs if plain(pair[0]) in names - {plain(pair[1])}]
    # One longer name may mention another series in passing, as "line through the data" does. Two are a swap.
    in_words = [name for name in sorted(names)[:50] if value_of(name) is None]
    swapped = [
        (found, wanted)
        for found, wanted in pairs
        if not same_words(found, wanted) and any(same_words(found, name) for name in in_words)
    ]
    if wrong or len(swapped) > 1:
        kind, (found, wanted) = "the legend names the wrong series", (wrong or swapped)[0]
        raise Difference(kind, f"{kind}: what you call {quoted(found)} is {quoted(wanted)}")


def same_series(
    found: list[tuple[str, Floats]], wanted: list[tuple[str, Floats]], scene: Scene, noun: str
) -> None:
    """Named groups of rows. All the rows are known to be right, and colours must group them alike."""
    wrong = Difference(f"the colours group the {noun} wrongly")
    if len(found) != len(wanted):
        raise Difference(wrong.kind, f"{wrong.kind}: expected {len(wanted):,} colours, got {len(found):,}")
    names, left = [], sorted(found, key=_size_and_corner)
    for name, rows in sorted(wanted, key=_size_and_corner):
        in_turn = (
            sorted(enumerate(left), key=lambda each: plain(each[1][0]) != plain(name))
            if name
            else enumerate(left)
        )
        alike = (n for n, (_, theirs) in in_turn if len(theirs) == len(rows) and scene.pair(theirs, rows))
        if (partner := next(alike, None)) is None:
            raise wrong
        names.append((left.pop(partner)[0], name))
    _same_names(names)


def _size_and_corner(series: tuple[str, Floats]) -> list[float]:
    return [len(series[1]), *series[1].min(axis=0)]
