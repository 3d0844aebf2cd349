"""matplotlib figures, by what they show. Only the kinds of content that the reference has are checked."""

from typing import Any

import numpy as np

from grader.compare import values
from grader.compare.clusters import same_labels
from grader.compare.describe import brief
from grader.compare.rules import Criteria, Difference, Rules
from grader.plots.charts import same_chart

_PIXELS = Criteria(Rules(atol=1.001 / 255))  # the same picture as floats or as bytes


def same_plot(actual: Any, expected: Any, criteria: Criteria) -> None:
    if "<chart>" in expected:
        same_chart(actual, expected, criteria)
        return
    try:
        found, wanted = list(actual["<axes>"]), expected["<axes>"]
        if not found:
            raise Difference("nothing was drawn")
        if len(found) != len(wanted):
            raise Difference(
                "the number of plots is wrong", f"expected {len(wanted)} plots, got {len(found)}"
            )
        for their_axes, our_axes in zip(found, wanted, strict=True):
            _same_axes(their_axes, our_axes, criteria)
    except (LookupError, TypeError, AttributeError, ValueError):  # not what our own capture sends
        raise Difference("the result is not a plot") from None


def _same_axes(found: dict[str, Any], wanted: dict[str, Any], criteria: Criteria) -> None:
    for part, content in wanted.items():
        if not len(content):
            continue
        if not len(found[part]):
            raise Difference(f"the plot has no {part}")
        try:
            if part == "images":  # a later image covers an earlier one
                _same_image(found[part][-1], content[-1], criteria)
            elif part == "points":
                _same_points(found[part], content, criteria)
            elif part == "lines":
                _same_lines(found[part], content, criteria)
            elif not isinstance(content, str):
                values.same_items(found[part], content, criteria)
            elif found[part].casefold().split() != content.casefold().split():
                raise Difference("the text is wrong", f"expected {brief(content)}, got {brief(found[part])}")
        except Difference as difference:
            difference.within(part).kind = f"{part}: {difference.kind}"
            raise


def _same_image(found: list[np.ndarray], wanted: list[np.ndarray], criteria: Criteria) -> None:
    """A picture is compared by its colours, however they were made, and a heat map by its numbers."""
    if wanted[0].ndim == 3:
        values.same_array(found[-1], wanted[0], _PIXELS)
    else:
        values.same_array(found[0], wanted[0], criteria)


def _same_lines(found: list[Any], wanted: list[Any], criteria: Criteria) -> None:
    """A legend's words are free. Where they are the reference's, each must be on the right line."""
    values.same_length(found, wanted)
    theirs, ours = ({label: line for label, line in lines if label[:1] != "_"} for lines in (found, wanted))
    if len(wanted) == 1:
        values.same_array(found[0][1], wanted[0][1], criteria)
    elif len(ours) == len(wanted) and theirs.keys() == ours.keys():
        values.same_value(theirs, ours, criteria)
    else:
        values.same_items([line for _, line in found], [line for _, line in wanted], criteria)


def _same_points(found: np.ndarray, wanted: np.ndarray, criteria: Criteria) -> None:
    """In any order and any colours, so long as the colours group the points in the same way."""
    found, wanted = (rows[np.lexsort(rows[:, :2].astype(np.float32).T[::-1])] for rows in (found, wanted))
    values.same_array(found[:, :2], wanted[:, :2], criteria)
    if len(set(wanted[:, 2])) > 1:
        try:
            same_labels(found[:, 2], wanted[:, 2], criteria)
        except Difference:
            raise Difference("the colours group them wrongly") from None
