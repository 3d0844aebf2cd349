"""Studying what the reference drew, once, as the key is built."""

from typing import Any

import numpy as np

from grader.plots.checks.places import places_of
from grader.plots.description import Drawing, Panel, from_plain, is_drawing, to_plain
from grader.plots.marks import Area, Bars, Contours, Direction, ErrorBars, Note
from grader.plots.statements import Intervals, Statements
from grader.plots.summary import summary
from grader.plots.words import is_a_written_number, without_keys

__all__ = ["in_words", "is_drawing", "required"]


def required(drawing: Any, code: str) -> Any:
    """What students must draw, given the reference's `code`. Raises ValueError, for the author."""
    read = _read(drawing)
    if read.layers == []:
        raise ValueError("the reference's chart has no mark")
    if not read.layers and not read.panels:
        raise ValueError("the reference draws nothing with matplotlib, and returns no Altair chart")
    statements = Statements.of(code)
    for panel in read.panels:
        if panel.unreadable:
            things = " and ".join(dict.fromkeys(panel.unreadable))
            raise ValueError(
                f"the reference draws {things}, which cannot be compared. "
                "Leave that out of the reference, or mark the plot by hand with `kind: manual`"
            )
        _keep_what_is_asked_for(panel, statements)
    read.facets_in_order = bool(statements.keyword("col_order", "row_order"))
    return to_plain(read)


def in_words(drawing: Any) -> list[str]:
    """What is checked, for `grader verify`."""
    return summary(_read(drawing))


def _read(drawing: Any) -> Drawing:
    if (read := from_plain(drawing)) is None:
        raise ValueError("the reference's plot cannot be read")
    return read


def _keep_what_is_asked_for(panel: Panel, statements: Statements) -> None:
    written = [text for text in panel.titles if statements.writes("title", text)]
    panel.facet = next((without_keys(text) for text in panel.titles if text not in written), "")
    panel.titles = written
    for name, axis in zip("xyz", (panel.x, panel.y, panel.z), strict=True):
        axis.labels = [text for text in axis.labels if statements.writes(f"{name}label", text)]
        axis.names_matter = statements.names_ticks()
    intervals = statements.seaborn_intervals()
    own_fills, bands = statements.count("fill_between", "fill_betweenx"), len(panel.all(Area))
    only_text = len(panel.all(Note)) == len(panel.marks)  # as in the drawing of a decision tree
    for mark in panel.marks:
        if isinstance(mark, Area) and mark.incidental and own_fills:
            # The author's own band can look just like seaborn's. If there are more, some are seaborn's.
            mark.incidental, mark.random = False, intervals is not Intervals.EXACT and bands > own_fills
        elif isinstance(mark, (Area, ErrorBars)) and mark.incidental:
            mark.incidental, mark.random = intervals is Intervals.UNASKED, intervals is Intervals.RANDOM
        elif isinstance(mark, Contours):
            mark.levels_matter = statements.sets_levels()
        elif isinstance(mark, Note) and not only_text:
            # A number on a bar or in a cell repeats the data, to however many digits.
            mark.incidental = is_a_written_number(mark.text) or not statements.writes_note(mark.text)
    panel.marks = [mark for mark in panel.marks if not mark.incidental]
    for direction in Direction:
        places = places_of(panel, direction)
        ordered = statements.orders_categories() or (statements.sorts() and _is_sorted(panel, direction))
        panel.axis(direction).order_matters = places.slots and places.named and ordered


def _is_sorted(panel: Panel, direction: Direction) -> bool:
    """Whether the bars rise or fall all the way, by their totals."""
    series = [bars for bars in panel.all(Bars) if bars.along == direction]
    if not series:
        return False
    _, place = np.unique(np.concatenate([bars.at for bars in series]), return_inverse=True)
    steps = np.diff(np.bincount(place, np.concatenate([bars.high - bars.low for bars in series])))
    return len(steps) > 1 and bool((steps >= 0).all() or (steps <= 0).all())
