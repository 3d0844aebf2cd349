"""Comparing a typed value with the right one, which is written out and read back in the same way."""

from dataclasses import dataclass
from typing import Any

from grader.kinds.quiz import agrees, rounded
from grader.submissions.typed import Atom, Group, Mapping, Value, merged, series

MAX_VALUES = 200

_CONSTANTS = {"true": "True", "yes": "True", "false": "False", "no": "False", "none": "None", "null": "None"}
_CONSTANTS |= dict.fromkeys(["nan", ".nan", "np.nan", "<na>", "pd.na", "nat"], "nan")
_CONSTANTS |= dict.fromkeys(["inf", ".inf", "np.inf", "infinity"], "inf")
_CONSTANTS |= dict.fromkeys(["-inf", "-.inf", "-np.inf", "-infinity"], "-inf")

WRONG = "this is not the right answer"
_VALUES = "a value differs"
_LABELS = "the labels differ"
_SORT = "the result is a different sort of value"


def spell(value: Any) -> str:
    """A Python value as a student could type it. Raises ValueError if nobody could."""
    import numpy as np
    import pandas as pd

    if isinstance(value, np.ndarray | np.generic | pd.Index | pd.api.extensions.ExtensionArray):
        value = value.tolist()
    if (
        isinstance(value, list | tuple | set | frozenset | range | dict | pd.Series)
        and len(value) > MAX_VALUES
    ):
        raise ValueError(f"the result has over {MAX_VALUES} values, which is too many to type")
    match value:
        case pd.DataFrame():
            columns = ", ".join(f"{spell(name)}: {spell(column.tolist())}" for name, column in value.items())
            return f"pd.DataFrame({{{columns}}}, index={spell(value.index)})"
        case pd.Series() if value.index.tolist() == list(range(len(value))):
            return f"pd.Series({spell(value.tolist())})"
        case pd.Series():
            return f"pd.Series({spell(value.tolist())}, index={spell(value.index)})"
        case dict():
            return "{" + ", ".join(f"{spell(key)}: {spell(item)}" for key, item in value.items()) + "}"
        case set() | frozenset():
            return "{" + ", ".join(sorted(map(spell, value))) + "}"
        case tuple():
            return f"({', '.join(map(spell, value))})"
        case list() | range():
            return f"[{', '.join(map(spell, value))}]"
        case None | bool() | int() | float() | str():
            return repr(value)
        case pd.Timestamp():
            return repr(str(value).removesuffix(" 00:00:00"))
    if value is pd.NA or value is pd.NaT:
        return "nan"
    raise ValueError(f"students cannot type a {type(value).__name__}. Convert it, or write `ask: type`")


def share_of_choices(typed: Value, right: Value, choices: int) -> float:
    """The share of the right choices that were ticked, less the share of the wrong ones, and at least 0.

    Ticking blindly takes as large a share of the one as of the other, so the two cancel.
    """
    assert isinstance(typed, Group) and isinstance(right, Group)
    wrong_choices = choices - len(right.items)
    if not wrong_choices or not right.items:  # there is nothing to set against a guess
        return 0
    hits = sum(label in right.items for label in typed.items)
    return max(0, hits / len(right.items) - (len(typed.items) - hits) / wrong_choices)


@dataclass
class Comparison:
    decimals: int
    tolerance: float = 0
    ordered: bool = False  # whether labelled values must come in the right order

    def difference(self, typed: Value, right: Value) -> str:
        """The kind of the first difference, or nothing."""
        if isinstance(typed, Atom) and isinstance(right, Atom):
            return "" if self._same(typed, right) else _VALUES
        if isinstance(typed, Atom) or isinstance(right, Atom):
            return _SORT
        if isinstance(right, Group):
            if isinstance(typed, Mapping) or (typed.braces and not right.braces and len(right.items) > 1):
                return _SORT
            return self._items(typed.items, right.items, any_order=right.braces)
        if isinstance(typed := _as_pairs(typed, right), Group):
            if right.kind != "Series":
                return _SORT
            if not _has_default_labels(right):
                return "the result has labels, and the answer has none"
            typed = series(typed)
        if not isinstance(typed, Mapping) or typed.kind not in ("", right.kind):
            return _SORT
        return self._pairs(typed, right)

    def _items(self, typed: list[Value], right: list[Value], any_order: bool) -> str:
        if len(typed) != len(right):
            return "the number of values differs"
        if not (found := self._first_difference(typed, right)):
            return ""
        rest = list(typed)
        for item in right:
            match = next((mine for mine in rest if not self.difference(mine, item)), None)
            if match is None:
                return found
            rest.remove(match)
        return "" if any_order else "the values are in another order"

    def _pairs(self, typed: Mapping, right: Mapping) -> str:
        if len(typed.pairs) != len(right.pairs):
            return "the number of values differs"
        mine, true = (
            [(self.canonical(label), item) for label, item in each.pairs] for each in (typed, right)
        )
        my_labels, true_labels = [label for label, _ in mine], [label for label, _ in true]
        if sorted(my_labels) != sorted(true_labels):
            return _LABELS
        if found := self._first_difference(_in_label_order(mine), _in_label_order(true)):
            return found
        return "the values are in another order" if self.ordered and my_labels != true_labels else ""

    def _first_difference(self, typed: list[Value], right: list[Value]) -> str:
        return next(filter(None, map(self.difference, typed, right)), "")

    def _same(self, typed: Atom, right: Atom) -> bool:
        if right.quoted:
            is_bare_number = typed.quoted is False and typed.number is not None
            return typed.text == right.text and not is_bare_number
        if (exact := right.number) is None:
            return not typed.quoted and _word(typed) == _word(right)
        if (mine := typed.number) is None:
            return False
        return agrees(mine, exact, self.decimals) or abs(mine - exact) <= self.tolerance * (1 + 1e-9)

    def canonical(self, value: Value) -> str:
        """The same text for every way of typing one value. Records of printed quizzes hold its hash."""
        if isinstance(value, Atom):
            number = Atom(value.text).number
            return _word(value) if number is None else str(rounded(number, self.decimals))
        if isinstance(value, Group):
            items = list(map(self.canonical, value.items))
            return repr(sorted(items) if value.braces else items).replace("\\", "")
        pairs = sorted((self.canonical(label), self.canonical(item)) for label, item in value.pairs)
        if {label for label, _ in pairs} == set(map(str, range(len(pairs)))):
            pairs.sort(key=lambda pair: int(pair[0]))
            return repr([item for _, item in pairs]).replace("\\", "")
        return repr(pairs).replace("\\", "")


def _in_label_order(pairs: list[tuple[str, Value]]) -> list[Value]:
    return [item for _, item in sorted(pairs, key=lambda pair: pair[0])]


def _word(atom: Atom) -> str:
    return _CONSTANTS.get(atom.text.lower(), atom.text)


def _as_pairs(typed: Value, right: Mapping) -> Value:
    """`[("x", 4), ("y", 0)]` gives labels too, unless a Series of pairs could be meant."""
    rows = typed.items if isinstance(typed, Group) else []
    pairs = [(row.items[0], row.items[1]) for row in rows if isinstance(row, Group) and len(row.items) == 2]
    labelled = right.kind == "Series" and not _has_default_labels(right)
    return Mapping(pairs) if labelled and rows and len(pairs) == len(rows) else merged(typed)


def _has_default_labels(labelled: Mapping) -> bool:
    return all(label == Atom(str(row)) for row, (label, _) in enumerate(labelled.pairs))
