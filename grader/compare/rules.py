"""The `compare:` section of a spec, and the way in to every comparison."""

import pkgutil
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from grader.specs import Section

# Each takes (actual, expected, criteria) and raises Difference. They are imported on first use.
COMPARISONS = {
    "value": "grader.compare.values:same_value",
    "unordered": "grader.compare.values:same_items",
    "up_to_sign": "grader.compare.signs:same_up_to_sign",
    "labels": "grader.compare.clusters:same_labels",
    "clustering": "grader.compare.clusters:same_clustering",
    "printed": "grader.compare.printed:same_printed",
    "plot": "grader.plots.comparing:same_plot",
}


class Rules(Section):
    """How to compare. With none of these, the reference's type decides."""

    method: Literal[tuple(COMPARISONS)] = field(name="as", default="value")  # type: ignore[valid-type]
    rtol: Annotated[float, Meta(ge=0)] | None = None
    atol: Annotated[float, Meta(ge=0)] | None = None
    ignore: list[Literal["index", "row_order", "column_order", "dimensions"]] = []
    exact: list[Literal["type", "dtype", "name", "row_order"]] = []
    signs: Literal["rows", "columns"] | None = None  # of a table compared `up_to_sign`
    function: Annotated[str, Meta(description="A function in compare.py, beside the spec.")] = ""
    ties: bytes = field(name="_ties", default=b"")  # an encoded `ties.Ties`, from `reference.rules_for`


@dataclass
class Criteria:
    """The rules, as they apply to one input."""

    rules: Rules
    scale: float = 1  # of the input's numbers, at most 1: what counts as rounding noise around zero


@dataclass(eq=False)
class Difference(Exception):
    kind: str  # shown even for a hidden case, so never a value, a label or a size
    message: str = ""
    expected: Any = None  # the parts to show side by side
    actual: Any = None
    marked: Any = None  # a boolean array of the cells that differ
    hint: str = ""  # true of the two outputs, whatever code made them, and holds no value
    blind: str = ""  # the message without the expected value; `compare` falls back on the kind
    part: tuple[Any, Any] | None = (
        None  # the student's item of a list or a dict that differs, and the expected one
    )

    def within(self, where: str) -> "Difference":
        """`where` must give nothing away, since the blind message has it too."""
        self.blind = f"{where}: {self.blind or self.kind}"
        self.message = f"{where}: {self.message or self.kind}"
        return self


def compare(actual: Any, expected: Any, criteria: Criteria, with_hint: bool = True) -> Difference | None:
    """Both values are as `wire.decode` gives them."""
    difference = first_difference(actual, expected, criteria)
    if difference and criteria.rules.ties:
        from grader.compare.ties import closest

        expected = closest(actual, expected, criteria)
        difference = first_difference(actual, expected, criteria)
    if difference:
        from grader.compare.hints import hint_for

        difference.blind = difference.blind or difference.kind
        if with_hint and not difference.hint and criteria.rules.method not in ("printed", "plot"):
            difference.hint = hint_for(actual, expected, difference, criteria)
    return difference


def first_difference(actual: Any, expected: Any, criteria: Criteria) -> Difference | None:
    try:
        pkgutil.resolve_name(COMPARISONS[criteria.rules.method])(actual, expected, criteria)
    except Difference as difference:
        return difference.with_traceback(None)
    return None
