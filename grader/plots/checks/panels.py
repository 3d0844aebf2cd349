"""One panel against the reference's: each kind of mark that the reference has, its axes and its words."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.compare.rules import Difference, Rules
from grader.plots import marks
from grader.plots.checks import curves, fields, points, statistics
from grader.plots.checks.alignment import alignments, in_order_seen
from grader.plots.checks.places import places_of
from grader.plots.checks.scene import Scene, own
from grader.plots.description import Panel
from grader.plots.marks import AnyMark, Area, Bars, Direction, ErrorBars, Line, Mark, Note, Upright
from grader.plots.words import plain, quoted, without_keys

CHECKS: dict[type[Mark], Callable[[Any, Any, Scene], None]] = {
    marks.Image: fields.same_images,
    marks.Contours: fields.same_contours,
    marks.Cells: fields.same_vertices,
    marks.Surface: fields.same_vertices,
    marks.Pie: statistics.same_pies,
    marks.Bars: statistics.same_bars,
    marks.Box: statistics.same_boxes,
    marks.Violin: curves.same_violins,
    marks.Points: points.same_points,
    marks.Line: curves.same_lines,
    marks.Area: curves.same_areas,
    marks.ErrorBars: statistics.same_error_bars,
    marks.Arrows: fields.same_vertices,
    marks.Shape: fields.same_shapes,
    marks.Note: fields.same_notes,
}
_SCALES = {"linear": "linear", "log": "logarithmic"}
_PROJECTIONS = {"rectilinear": "flat", "3d": "three-dimensional"}


def same_panel(found: Panel, wanted: Panel, rules: Rules) -> None:
    wanted = replace(wanted, marks=own(essentials(wanted)))
    kinds = [kind for kind in CHECKS if wanted.all(kind)]
    offered = [*essentials(found), *_stand_ins(found)]
    found = replace(found, marks=[mark for mark in offered if type(mark) in kinds])
    if found.projection != wanted.projection:
        raise Difference(f"the plot should be {_PROJECTIONS.get(wanted.projection, wanted.projection)}")
    for kind in kinds:
        if kind is not Note:  # its check names the note that is missing
            _has(found.all(kind), wanted.all(kind), own(offered))
    _same_scales(found, wanted)
    _same_marks(found, wanted, rules)
    for direction in Direction:
        _same_direction(found, wanted, direction, rules)
    _has_words([*found.titles, *map(without_keys, found.titles)], wanted.titles, "title")
    for name in "xyz":
        _has_words(getattr(found, name).labels, getattr(wanted, name).labels, f"{name} label")


def essentials(panel: Panel) -> list[AnyMark]:
    """The marks, without bars of no length. A line along the edge of a filled area is a by-product."""
    edges = [
        (area.at, edge)[:: -1 if area.along else 1]
        for area in panel.all(Area)
        for edge in (area.low, area.high)
    ]
    kept: list[AnyMark] = []
    for mark in panel.marks:
        if isinstance(mark, Bars):
            seen = (mark.high != mark.low) & np.isfinite(mark.at + mark.high + mark.low)
            columns = {name: getattr(mark, name)[seen] for name in ("at", "low", "high", "width", "shift")}
            kept += [replace(mark, **columns)] if seen.any() else []
        elif isinstance(mark, Line) and any(np.array_equal((mark.x, mark.y), edge) for edge in edges):
            kept.append(replace(mark, incidental=True))
        else:
            kept.append(mark)
    return kept


def _stand_ins(panel: Panel) -> Iterator[AnyMark]:
    """Marks of one kind that make the same picture as marks of another."""
    for mark in panel.marks:
        if isinstance(mark, ErrorBars):
            for at, low, high in zip(mark.at[:100], mark.low, mark.high, strict=False):
                ends = np.array([at, at]), np.array([low, high])
                yield Line(x=ends[mark.along], y=ends[1 - mark.along], incidental=True)
        elif isinstance(mark, Line) and len(mark.x) == 2 and not mark.endless:
            for along in Direction:
                if not np.ptp(mark.places(along)):
                    low, high = np.sort(mark.places(Direction(1 - along))).reshape(2, 1)
                    yield ErrorBars(
                        along=along, at=mark.places(along)[:1], low=low, high=high, incidental=True
                    )
        elif isinstance(mark, Area) and _is_a_density(mark):
            curve = mark.at, mark.high
            yield Line(x=curve[mark.along], y=curve[1 - mark.along], name=mark.name, incidental=True)


def _is_a_density(area: Area) -> bool:
    return len(area.at) >= 100 and not area.low.any() and area.high[[0, -1]].max() < 0.02 * area.high.max()


def _has(found: list[Any], wanted: list[Any], drawn: list[AnyMark]) -> None:
    noun = wanted[0].noun
    if not found:
        others = " and ".join(dict.fromkeys(mark.noun for mark in drawn if not isinstance(mark, Note)))
        raise Difference(
            f"the plot has no {noun}", f"the plot has no {noun}" + (f", only {others}" if others else "")
        )
    if isinstance(wanted[0], Upright) and not isinstance(wanted[0], (Area, ErrorBars)):
        right = {mark.along for mark in wanted}
        if {mark.along for mark in found} != right:
            raise Difference(f"the {noun} should be {'horizontal' if Direction.Y in right else 'vertical'}")


def _same_scales(found: Panel, wanted: Panel) -> None:
    for name in "xyz":
        scale = getattr(wanted, name).scale
        if getattr(found, name).scale != scale:
            raise Difference(f"the {name} axis should be {_SCALES.get(scale, scale)}")


def _same_marks(found: Panel, wanted: Panel, rules: Rules) -> None:
    first = None
    for across in alignments(found, wanted, Direction.X):
        for theirs, ours in alignments(*across, Direction.Y):
            try:
                for kind, check in CHECKS.items():
                    if ours.all(kind):
                        check(theirs.all(kind), ours.all(kind), Scene(theirs, ours, rules))
            except Difference as difference:
                first = first or difference
            else:
                return
    raise first or Difference("the plot is wrong")


def _same_direction(found: Panel, wanted: Panel, direction: Direction, rules: Rules) -> None:
    name, axis = "xy"[direction], wanted.axis(direction)
    if axis.order_matters:
        # The same picture, whatever the names: equal bars may trade places.
        theirs, ours = (in_order_seen(panel, direction) for panel in (found, wanted))
        try:
            for kind in (Bars, marks.Box, marks.Violin):
                if ours.all(kind):
                    CHECKS[kind](theirs.all(kind), ours.all(kind), Scene(theirs, ours, rules))
        except Difference:
            raise Difference(f"the categories on the {name} axis are in the wrong order") from None
    elif found.axis(direction).inverted != axis.inverted:
        places = places_of(wanted, direction)
        if not places.slots and not places.named:
            raise Difference(f"the {name} axis runs the wrong way")


def _has_words(found: list[str], wanted: list[str], what: str) -> None:
    for text in wanted:
        if not found:
            raise Difference(f"the plot has no {what}", f"the plot has no {what}: expected {quoted(text)}")
        if plain(text) not in map(plain, found):
            kind = f"the {what} is wrong"
            raise Difference(kind, f"{kind}: expected {quoted(text)}, got {quoted(found[0])}")
