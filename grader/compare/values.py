"""Scalars, containers and arrays. Type comes first, then shape, then labels, then values."""

from typing import Any

import numpy as np
import pandas as pd

from grader.compare import numbers
from grader.compare.describe import brief, type_of
from grader.compare.rules import Criteria, Difference
from grader.text import plural

_SEQUENCES = (list, tuple, np.ndarray, pd.Index, pd.Series, pd.api.extensions.ExtensionArray)
_SETS = (set, frozenset)
_CONTAINERS = (*_SEQUENCES, *_SETS, dict, pd.DataFrame)


def same_value(actual: Any, expected: Any, criteria: Criteria) -> None:
    actual, expected = _unwrapped(actual), _unwrapped(expected)
    if "type" in criteria.rules.exact and type(actual) is not type(expected):
        raise wrong_type(actual, expected)
    if isinstance(expected, (pd.Series, pd.DataFrame)):
        from grader.compare.tables import same_table

        same_table(actual, expected, criteria)
    elif isinstance(expected, (list, tuple)):
        _same_sequence(actual, expected, criteria)
    elif isinstance(expected, _SEQUENCES):
        same_array(actual, expected, criteria)
    elif isinstance(expected, _SETS):
        same_items(actual, expected, criteria)
    elif isinstance(expected, dict) and "<chart>" in expected:
        from grader.compare.charts import same_chart

        same_chart(actual, expected, criteria)
    elif isinstance(expected, dict):
        _same_mapping(actual, expected, criteria)
    elif isinstance(actual, _CONTAINERS) or not numbers.same_scalar(actual, expected, criteria):
        if type_of(actual) != type_of(expected):
            raise wrong_type(actual, expected)
        kind = "the value is NaN" if numbers.is_missing(actual) else "the value is wrong"
        raise Difference(kind, f"expected {brief(expected)}, got {brief(actual)}")


def agree(actual: Any, expected: Any, criteria: Criteria) -> bool:
    try:
        same_value(actual, expected, criteria)
    except Difference:
        return False
    return True


def wrong_type(actual: Any, expected: Any) -> Difference:
    if actual is None:
        return Difference("got None", f"expected {type_of(expected)}, got None. Is a `return` missing?")
    message = f"expected {type_of(expected)}, got {type_of(actual, named=True)}"
    return Difference(f"expected {type_of(expected)}, got {type_of(actual)}", message, expected, actual)


def to_array(actual: Any, expected: Any) -> np.ndarray:
    """A list, a tuple, a Series or a DataFrame stands for the array of its values."""
    if isinstance(actual, (list, tuple)):
        shapes = {np.shape(item) if isinstance(item, np.ndarray) else _length(item) for item in actual}
        if len(shapes) > 1 or expected.ndim == 1 and shapes != {()} and expected.dtype == object:
            return np.fromiter(actual, object, len(actual))
        if shapes and shapes != {()}:
            return _stacked(actual, expected)
        plain = all(type(item) in (int, float, bool) for item in actual)
        return np.array(actual) if plain else np.fromiter(actual, object, len(actual))
    if isinstance(actual, (*_SEQUENCES, pd.DataFrame)):
        if isinstance(actual, (pd.RangeIndex, pd.DataFrame)) and len(actual) > 10 * expected.size + 10_000:
            raise Difference("the shape is wrong", f"expected shape {expected.shape}, got {actual.shape}")
        return numbers.as_array(actual.to_numpy() if isinstance(actual, pd.DataFrame) else actual)
    raise wrong_type(actual, expected)


def _length(item: Any) -> tuple[int, ...]:
    return (len(item),) if isinstance(item, _SEQUENCES) else ()


def _stacked(rows: Any, expected: np.ndarray) -> np.ndarray:
    if sum(np.size(row) if isinstance(row, pd.Index) else 0 for row in rows) > 10 * expected.size + 10_000:
        raise Difference("the shape is wrong", f"expected shape {expected.shape}")
    arrays = [to_array(row, expected) for row in rows]
    if len({array.shape for array in arrays}) > 1 or arrays[0].ndim > 30:
        return np.fromiter(rows, object, len(rows))
    return np.stack(arrays)


def same_array(actual: Any, expected: Any, criteria: Criteria) -> None:
    if "dtype" in criteria.rules.exact:
        same_dtype(actual, expected)
    expected = numbers.as_array(expected)
    actual = to_array(actual, expected)
    same_shape(actual, expected, criteria)
    marked = different_cells(actual, expected, criteria)
    if marked.any():
        first = tuple(int(n) for n in np.unravel_index(marked.argmax(), marked.shape))
        raise wrong_cells(actual, expected, marked, criteria, f"at {list(first)}")


def same_dtype(actual: Any, expected: Any) -> None:
    if str(found := getattr(actual, "dtype", "none")) != str(expected.dtype):
        raise Difference("the dtype is wrong", f"expected dtype {expected.dtype}, got {found}")


def same_shape(actual: np.ndarray, expected: np.ndarray, criteria: Criteria) -> None:
    if actual.shape == expected.shape or (actual.shape == (0,) and not len(expected)):
        return
    kind = "the shape is wrong"
    if actual.squeeze().shape == expected.squeeze().shape and actual.ndim != expected.ndim:
        kind = f"the result has {'an extra' if actual.ndim > expected.ndim else 'lost a'} dimension"
    elif actual.shape[::-1] == expected.shape and not different_cells(actual.T, expected, criteria).any():
        kind = "the result is transposed"
    elif expected.ndim > 1 and actual.shape in (expected.shape[1:], (1, *expected.shape[1:])):
        kind = "the result is a single row"
    raise Difference(kind, f"{kind}: expected shape {expected.shape}, got {actual.shape}", expected, actual)


def different_cells(actual: np.ndarray, expected: np.ndarray, criteria: Criteria) -> np.ndarray:
    if actual.dtype != object and expected.dtype != object:
        return numbers.different_numbers(actual.reshape(expected.shape), expected, criteria)
    pairs = zip(actual.ravel().tolist(), expected.ravel().tolist(), strict=True)
    different = [
        not (type(a) is type(e) and type(e) in (str, int, float) and a == e or agree(a, e, criteria))
        for a, e in pairs
    ]
    return np.array(different, bool).reshape(expected.shape)


def wrong_cells(
    actual: np.ndarray, expected: np.ndarray, marked: np.ndarray, criteria: Criteria, at: str
) -> Difference:
    got, wanted = actual[marked][:1].tolist()[0], expected[marked][:1].tolist()[0]
    kind = "a value is wrong"
    if numbers.is_missing(got):
        kind = "a value is NaN or missing"
    elif actual.dtype != object and expected.dtype.kind in "iu" and (actual == expected + 1).all():
        kind = "every value is one too high (count from 0)"
    elif actual.dtype.kind in "iuf" and expected.dtype.kind == "f" and (actual == np.trunc(expected)).all():
        kind = "the values are cut to whole numbers"
    elif (
        actual.ndim == 2
        and actual.T.shape == actual.shape
        and not different_cells(actual.T, expected, criteria).any()
    ):
        kind = "the result is transposed"
    count = f" ({marked.sum():,} of {marked.size:,} values differ)" if marked.sum() > 1 else ""
    cause = "" if kind == "a value is wrong" else f"{kind}; "
    message = f"{cause}{at}: expected {brief(wanted)}, got {brief(got)}{count}"
    return Difference(kind, message, expected, actual, marked)


def _same_sequence(actual: Any, expected: list[Any] | tuple[Any, ...], criteria: Criteria) -> None:
    if not isinstance(actual, _SEQUENCES):
        raise wrong_type(actual, expected)
    same_length(actual, expected)
    if "type" not in criteria.rules.exact and {type(item) for item in expected} in ({int}, {float}, {str}):
        numeric = not isinstance(expected[0], str)
        same_array(actual, np.array(expected, None if numeric else object), criteria)
        return
    for position, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        try:
            same_value(got, wanted, criteria)
        except Difference as difference:
            raise difference.within(f"item {position}") from None


def same_length(actual: Any, expected: Any) -> None:
    if len(actual) != len(expected):
        kind = f"there are too {'many' if len(actual) > len(expected) else 'few'} items"
        raise Difference(
            kind, f"expected {plural(len(expected), 'item')}, got {len(actual):,}", expected, actual
        )


def _same_mapping(actual: Any, expected: dict[Any, Any], criteria: Criteria) -> None:
    if not isinstance(actual, dict):
        raise wrong_type(actual, expected)
    for kind, these, those in (("missing", expected, actual), ("not expected", actual, expected)):
        for key in these:
            if key not in those:
                raise Difference(f"a key is {kind}", f"the key {brief(key)} is {kind}", expected, actual)
    for key, wanted in expected.items():
        try:
            same_value(actual[key], wanted, criteria)
        except Difference as difference:
            raise difference.within(f"key {brief(key)}") from None


def same_items(actual: Any, expected: Any, criteria: Criteria) -> None:
    """The same items the same number of times, in any order."""
    if isinstance(expected, (pd.Series, pd.DataFrame)):
        from grader.compare.tables import same_table

        same_table(actual, expected, criteria, any_row_order=True)
        return
    actual = _unwrapped(actual)
    strict = "type" in criteria.rules.exact and type(actual) is not type(expected)
    if strict or not isinstance(actual, (*_SEQUENCES, *_SETS)):
        raise wrong_type(actual, expected)
    same_length(actual, expected)
    left = sorted(actual, key=sort_key)
    for wanted in sorted(expected, key=sort_key):  # sorted, so that the match is nearly always the first
        match = next((n for n, got in enumerate(left) if agree(got, wanted, criteria)), None)
        if match is None:
            raise Difference("an item is missing", f"{brief(wanted)} is missing", expected, actual)
        del left[match]


def sort_key(value: Any) -> tuple[int, Any]:
    """Orders values of any types, with nearly equal numbers as equal."""
    value = float(value) if isinstance(value, np.floating) else _unwrapped(value)
    if isinstance(value, (int, float)) and -1e300 < value < 1e300:
        return 0, float(f"{float(value):.6g}") if value % 1 else value
    if isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim):
        return 1, [sort_key(item) for item in value]
    return (2, "") if numbers.is_missing(value) else (3, value if isinstance(value, str) else brief(value))


def _unwrapped(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)) and value.ndim == 0 and type(value) is not np.float32:
        return numbers.as_array(np.asarray(value)).tolist()
    return value
