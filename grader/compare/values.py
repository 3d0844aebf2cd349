"""Any value, and arrays. Type comes first, then shape, then labels, then values."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from grader.compare import containers, dtypes, numbers, scalars
from grader.compare.describe import brief, type_of
from grader.compare.rules import Criteria, Difference
from grader.plots.description import is_drawing
from grader.text import plural
from grader.wire import DType, Record, is_sparse

SEQUENCES = (list, tuple, np.ndarray, pd.Index, pd.Series, pd.api.extensions.ExtensionArray)
_CONTAINERS = (*SEQUENCES, set, frozenset, dict, pd.DataFrame)


def has_items(value: Any) -> bool:
    return isinstance(value, _CONTAINERS) and not is_sparse(value) and getattr(value, "ndim", 1) != 0


def same_value(actual: Any, expected: Any, criteria: Criteria) -> None:
    actual, expected = _unwrapped(actual), _unwrapped(expected)
    if "dimensions" in criteria.rules.ignore and isinstance(actual, np.ndarray) and actual.size == 1:
        actual = actual if isinstance(expected, _CONTAINERS) else _unwrapped(actual.reshape(()))
    if "type" in criteria.rules.exact and type(actual) is not type(expected):
        raise wrong_type(actual, expected)
    if isinstance(expected, (pd.Series, pd.DataFrame)):
        from grader.compare.tables import same_table

        same_table(actual, expected, criteria)
    elif isinstance(expected, (list, tuple)):
        containers.same_sequence(actual, expected, criteria)
    elif isinstance(expected, SEQUENCES):
        same_array(actual, expected, criteria)
    elif isinstance(expected, (set, frozenset)):
        same_items(actual, expected, criteria)
    elif is_drawing(expected):
        from grader.plots.comparing import same_plot

        same_plot(actual, expected, criteria)
    elif is_sparse(expected):
        from grader.compare.sparse import same_sparse

        same_sparse(actual, expected, criteria)
    elif isinstance(expected, dict):
        containers.same_mapping(actual, expected, criteria)
    elif isinstance(expected, Record):
        containers.same_record(actual, expected, criteria)
    elif isinstance(actual, _CONTAINERS) or not scalars.same_scalar(actual, expected, criteria):
        spelt_out = isinstance(actual, str) and isinstance(expected, (PurePath, DType))
        if type_of(actual) != type_of(expected) and not spelt_out:
            raise wrong_type(actual, expected)
        kind = "the value is NaN" if numbers.is_missing(actual) else "the value is wrong"
        raise Difference(kind, f"expected {brief(expected)}, got {brief(actual)}", blind=_not_that(actual))


def _not_that(actual: Any) -> str:
    return f"got {brief(actual)}, which is not the expected value"


def same_items(actual: Any, expected: Any, criteria: Criteria) -> None:
    """The same items the same number of times, in any order."""
    if isinstance(expected, (pd.Series, pd.DataFrame)):
        from grader.compare.tables import same_table

        same_table(actual, expected, criteria, any_row_order=True)
        return
    if isinstance(expected, dict):
        containers.same_mapping(actual, expected, criteria)
        return
    strict = "type" in criteria.rules.exact and type(actual) is not type(expected)
    if strict or isinstance(actual, (dict, pd.DataFrame)) or not has_items(actual):
        raise wrong_type(actual, expected)
    same_length(actual, expected)
    containers.same_in_any_order(actual, expected, criteria)


def same_length(actual: Any, expected: Any) -> None:
    if len(actual) != len(expected):
        kind = f"there are too {'many' if len(actual) > len(expected) else 'few'} items"
        message = f"expected {plural(len(expected), 'item')}, got {len(actual):,}"
        raise Difference(kind, message, expected, actual, blind=f"{kind}: got {len(actual):,}")


def agree(actual: Any, expected: Any, criteria: Criteria) -> bool:
    try:
        same_value(actual, expected, criteria)
    except Difference:
        return False
    return True


def wrong_type(actual: Any, expected: Any) -> Difference:
    if actual is None:
        message = f"expected {type_of(expected)}, got None. Is a `return` missing?"
        return Difference("got None", message, blind=message)
    message = f"expected {type_of(expected)}, got {type_of(actual, named=True)}"
    kind = f"expected {type_of(expected)}, got {type_of(actual)}"
    return _side_by_side(Difference(kind, message, blind=message), actual, expected)


def wrong_shape(kind: str, actual: Any, expected: Any) -> Difference:
    message = f"{kind}: expected shape {expected.shape}, got {actual.shape}"
    return _side_by_side(
        Difference(kind, message, blind=f"{kind}: got shape {actual.shape}"), actual, expected
    )


def _side_by_side(difference: Difference, actual: Any, expected: Any) -> Difference:
    """A sparse matrix may be far too large to lay out as a table."""
    if not is_sparse(actual) and not is_sparse(expected):
        difference.expected, difference.actual = expected, actual
    return difference


def to_array(actual: Any, expected: Any) -> np.ndarray:
    """A list, a tuple, a Series, a DataFrame or a sparse matrix stands for the array of its values."""
    if is_sparse(actual):
        if actual.shape != expected.shape:
            raise wrong_shape("the shape is wrong", actual, expected)
        return actual.toarray()
    if isinstance(actual, (list, tuple)):
        shapes = {np.shape(item) if isinstance(item, np.ndarray) else _length(item) for item in actual}
        if len(shapes) > 1 or expected.ndim == 1 and shapes != {()} and expected.dtype == object:
            return np.fromiter(actual, object, len(actual))
        if shapes and shapes != {()}:
            return _stacked(actual, expected)
        plain = all(type(item) in (int, float, bool) for item in actual)
        return np.array(actual) if plain else np.fromiter(actual, object, len(actual))
    if isinstance(actual, (*SEQUENCES, pd.DataFrame)):
        if (
            isinstance(actual, (pd.RangeIndex, pd.DataFrame))
            and len(actual) > 10 * max(expected.size, *expected.shape, 0) + 10_000
        ):
            raise wrong_shape("the shape is wrong", actual, expected)
        return numbers.as_array(actual.to_numpy() if isinstance(actual, pd.DataFrame) else actual)
    raise wrong_type(actual, expected)


def _length(item: Any) -> tuple[int, ...]:
    return (len(item),) if isinstance(item, SEQUENCES) else ()


def _stacked(rows: Any, expected: np.ndarray) -> np.ndarray:
    if sum(np.size(row) if isinstance(row, pd.Index) else 0 for row in rows) > 10 * expected.size + 10_000:
        raise Difference("the shape is wrong", f"expected shape {expected.shape}")
    arrays = [to_array(row, expected) for row in rows]
    if len({array.shape for array in arrays}) > 1 or arrays[0].ndim > 30:
        return np.fromiter(rows, object, len(rows))
    return np.stack(arrays)


def same_array(actual: Any, expected: Any, criteria: Criteria) -> None:
    if "dtype" in criteria.rules.exact:
        dtypes.same_dtype(actual, expected)
    expected = numbers.as_array(expected)
    actual = to_array(actual, expected)
    same_shape(actual, expected, criteria)
    marked = different_cells(actual, expected, criteria)
    if marked.any():
        first = tuple(int(n) for n in np.unravel_index(marked.argmax(), marked.shape))
        raise wrong_cells(actual, expected, marked, criteria, f"at {list(first)}")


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
    raise wrong_shape(kind, actual, expected)


def different_cells(actual: np.ndarray, expected: np.ndarray, criteria: Criteria) -> np.ndarray:
    if actual.dtype != object and expected.dtype != object:
        return numbers.different_numbers(actual.reshape(expected.shape), expected, criteria)
    if numbers.is_text(actual) and numbers.is_text(expected):
        found, wanted = (np.where(pd.isna(cells), None, cells) for cells in (actual, expected))  # type: ignore[call-overload]
        return np.asarray(found.reshape(wanted.shape) != wanted)
    pairs = zip(actual.ravel().tolist(), expected.ravel().tolist(), strict=True)
    different = [
        not (
            type(a) is type(e)
            and type(e) in (str, int, float, bool, dt.date)
            and a == e
            or agree(a, e, criteria)
        )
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
    difference = wrong_cell(got, wanted, at if kind == "a value is wrong" else f"{kind}; {at}")
    if marked.sum() > 1:
        difference.message += f" ({marked.sum():,} of {marked.size:,} values differ)"
    difference.kind, difference.expected, difference.actual, difference.marked = (
        kind,
        expected,
        actual,
        marked,
    )
    return difference


def wrong_cell(got: Any, wanted: Any, at: str) -> Difference:
    message = f"{at}: expected {brief(wanted)}, got {brief(got)}"
    return Difference("a value is wrong", message, blind=f"{at}: {_not_that(got)}")


def sort_key(value: Any) -> tuple[int, Any]:
    """Orders values of any types, with nearly equal numbers as equal."""
    if type(value) is str:
        return 3, value
    value = float(value) if isinstance(value, np.floating) else _unwrapped(value)
    if numbers.is_missing(value):
        return 2, ""
    if isinstance(value, (int, float, Fraction, Decimal)) and -(10**300) < value < 10**300:
        return 0, value if isinstance(value, int) or not float(value) % 1 else float(f"{float(value):.6g}")
    if isinstance(value, (list, tuple, np.ndarray)):
        return 1, tuple(map(sort_key, value))
    if isinstance(value, (dict, Record)):
        items = (value if isinstance(value, dict) else value._values).items()
        return 1, tuple(sorted(map(sort_key, items)))
    if isinstance(value, (set, frozenset)):
        return 1, tuple(sorted(map(sort_key, value)))
    if isinstance(value, dt.date):
        return 4, value.isoformat().removesuffix("T00:00:00")
    return 3, str(value) if isinstance(value, (str, PurePath)) else brief(value)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)) and value.ndim == 0 and type(value) is not np.float32:
        return numbers.as_array(np.asarray(value)).tolist()
    return value
