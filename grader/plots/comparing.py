"""The way in to comparing two drawings."""

from typing import Any

import numpy as np

from grader.compare.describe import type_of
from grader.compare.rules import Criteria, Difference, Rules
from grader.plots.charts.checks import same_chart
from grader.plots.charts.panels import is_exact, panels_of
from grader.plots.checks.panels import same_panel
from grader.plots.description import Drawing, Panel, from_plain
from grader.plots.words import words_in
from grader.text import plural, shorten


def same_plot(actual: Any, expected: Any, criteria: Criteria) -> None:
    """The Difference holds the two Drawings to show, cut down to the panel that is wrong."""
    found, wanted = from_plain(actual), from_plain(expected)
    if found is None or wanted is None:
        noun = "an Altair chart" if wanted and wanted.layers is not None else "a plot"
        kind = "got None" if actual is None else f"the result is not {noun}"
        got = "None. Is a `return` missing?" if actual is None else type_of(actual, named=True)
        raise Difference(kind, f"expected {noun}, got {got}", wanted, Drawing())
    try:
        with np.errstate(all="ignore"):
            _same_drawing(found, wanted, criteria.rules)
    except Difference as difference:
        if difference.expected is None:
            difference.expected, difference.actual = wanted, found
        raise


def _same_drawing(found: Drawing, wanted: Drawing, rules: Rules) -> None:
    if wanted.layers is not None:
        if found.layers is None:
            how = "Return the chart." if not found.panels else "This one was drawn with matplotlib."
            raise Difference("the result is not an Altair chart", f"expected an Altair chart. {how}")
        same_chart(found.layers, wanted.layers, rules)
    elif found.layers is None:
        _same_panels(found.panels, wanted, rules)
    elif all(map(is_exact, found.layers)):
        _same_panels(panels_of(found.layers), wanted, rules)
    else:
        raise Difference("expected a matplotlib plot, got an Altair chart")


def _same_panels(found: list[Panel], drawing: Drawing, rules: Rules) -> None:
    wanted = drawing.panels
    if wanted and not found:
        raise Difference("nothing was drawn")
    if len(found) != len(wanted):
        raise Difference(
            "the number of plots is wrong", f"expected {plural(len(wanted), 'plot')}, got {len(found)}"
        )
    if len({panel.figure for panel in wanted}) == 1 and layout(found) != layout(wanted):
        kind = "the plots are laid out wrongly"
        raise Difference(kind, f"{kind}: expected {layout(wanted)}, got {layout(found)}")
    order = _by_facet(found, wanted)
    if drawing.facets_in_order and order != sorted(order):
        raise Difference("the plots are in the wrong order")
    for number, (theirs, ours) in enumerate(zip(found, (wanted[n] for n in order), strict=True), 1):
        try:
            same_panel(theirs, ours, rules)
        except Difference as difference:
            difference.expected, difference.actual = Drawing([ours]), Drawing([theirs])
            if theirs.unreadable:
                remark = f"(your plot also has {shorten(theirs.unreadable[0], 60)}, which cannot be read)"
                difference.message = f"{difference.message or difference.kind} {remark}"
            raise (difference.within(f"plot {number}") if len(wanted) > 1 else difference) from None


def _by_facet(found: list[Panel], wanted: list[Panel]) -> list[int]:
    """Which of the reference's panels each one is: the one that its title names, or the one in its place."""
    facets = [set(words_in(panel.facet)) for panel in wanted]
    order = []
    for panel in found:
        words = {word for title in panel.titles for word in words_in(title)}
        named = [n for n, facet in enumerate(facets) if facet and facet <= words]
        order += [max(named, key=lambda n: len(facets[n]))] if named else []
    return order if len(set(order)) == len(wanted) else list(range(len(wanted)))


def layout(panels: list[Panel]) -> str:
    """How the panels are arranged, in words."""
    if len(figures := {panel.figure for panel in panels}) > 1:
        return f"{len(figures)} separate figures"
    rows = [panel.row for panel in panels]
    counts = [rows.count(row) for row in dict.fromkeys(rows)]
    if len(set(counts)) == 1:
        return f"{plural(len(counts), 'row')} of {counts[0]}"
    return f"rows of {', '.join(map(str, counts[:10]))}"
