"""Lists, dicts, sets and records, item by item."""

from typing import Any

import numpy as np

from grader.compare import values
from grader.compare.describe import brief, ordinal
from grader.compare.rules import Criteria, Difference, Rules
from grader.text import shorten
from grader.wire import NamedTuple, Record


def same_sequence(actual: Any, expected: list[Any] | tuple[Any, ...], criteria: Criteria) -> None:
    if not isinstance(actual, values.SEQUENCES):
        raise values.wrong_type(actual, expected)
    values.same_length(actual, expected)
    if isinstance(expected, NamedTuple):
        _same_named_tuple(actual, expected, criteria)
    elif "type" not in criteria.rules.exact and set(map(type, expected)) in ({int}, {float}, {str}):
        numeric = not isinstance(expected[0], str)
        values.same_array(actual, np.array(expected, None if numeric else object), criteria)
    else:
        for position, (got, wanted) in enumerate(zip(actual, expected, strict=True), 1):
            try:
                values.same_value(got, wanted, criteria)
            except Difference as difference:
                raise _inside(difference, got, wanted, f"the {ordinal(position)} item") from None


def _inside(difference: Difference, actual: Any, expected: Any, where: str) -> Difference:
    difference.part = difference.part or (actual, expected)
    return difference.within(where)


def _same_named_tuple(actual: Any, expected: NamedTuple, criteria: Criteria) -> None:
    """As in Python, a plain tuple will do. Fields of the same names may come in another order."""
    same_names = isinstance(actual, NamedTuple) and set(actual._fields) == set(expected._fields)
    if not same_names and {"name", "type"} & set(criteria.rules.exact):
        raise Difference("the fields have the wrong names", f"expected the fields {brief(expected._fields)}")
    found = actual._asdict() if same_names else dict(zip(expected._fields, actual, strict=True))
    _same_fields(found, expected._asdict(), criteria, named=same_names)


def same_record(actual: Any, expected: Record, criteria: Criteria) -> None:
    if not isinstance(actual, Record):
        raise values.wrong_type(actual, expected)
    if actual._class != expected._class:
        kind, got = "the object is of the wrong class", f"got a {shorten(actual._class)} object"
        raise Difference(kind, f"expected a {expected._class} object, {got}", blind=f"{kind}: {got}")
    if actual._values.keys() != expected._values.keys():
        kind, got = "the object has the wrong fields", f"got {brief(list(actual._values))}"
        raise Difference(
            kind, f"expected the fields {brief(list(expected._values))}, {got}", blind=f"{kind}: {got}"
        )
    _same_fields(actual._values, expected._values, criteria, named=True)


def _same_fields(actual: dict[str, Any], expected: dict[str, Any], criteria: Criteria, named: bool) -> None:
    for position, (name, wanted) in enumerate(expected.items(), 1):
        try:
            values.same_value(actual[name], wanted, criteria)
        except Difference as difference:
            where = f"the field `{name}`" if named else f"the {ordinal(position)} item"
            raise _inside(difference, actual[name], wanted, where) from None


def same_mapping(actual: Any, expected: dict[Any, Any], criteria: Criteria) -> None:
    if not isinstance(actual, dict):
        raise values.wrong_type(actual, expected)
    theirs = {key: key for key in expected if key in actual}
    extra = sorted((key for key in actual if key not in expected), key=values.sort_key)
    for key in sorted((key for key in expected if key not in actual), key=values.sort_key):
        # The author's tolerance is for floats. A key that is a whole number is a label.
        twin = _find(key, extra, criteria if _holds_a_float(key) else Criteria(Rules()))
        if twin is None:
            raise Difference("a key is missing", f"the key {brief(key)} is missing", expected, actual)
        theirs[key] = extra.pop(twin)
    if extra:
        message = f"the key {brief(extra[0])} is not expected"
        raise Difference("a key is not expected", message, expected, actual, blind=message)
    for key, wanted in expected.items():
        try:
            values.same_value(actual[theirs[key]], wanted, criteria)
        except Difference as difference:
            raise _inside(difference, actual[theirs[key]], wanted, f"key {brief(theirs[key])}") from None


def _holds_a_float(key: Any) -> bool:
    return any(map(_holds_a_float, key)) if isinstance(key, tuple) else isinstance(key, (float, np.floating))


def _find(wanted: Any, items: list[Any], criteria: Criteria) -> int | None:
    return next((n for n, got in enumerate(items) if values.agree(got, wanted, criteria)), None)


def same_in_any_order(actual: Any, expected: Any, criteria: Criteria) -> None:
    left = sorted(actual, key=values.sort_key)
    for wanted in sorted(
        expected, key=values.sort_key
    ):  # sorted, so that the match is nearly always the first
        if (twin := _find(wanted, left, criteria)) is None:
            raise Difference("an item is missing", f"{brief(wanted)} is missing", expected, actual)
        del left[twin]
