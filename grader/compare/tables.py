"""Series and DataFrames."""

from typing import Any

import numpy as np
import pandas as pd

from grader.compare import dtypes, numbers, rows, times, values
from grader.compare.describe import brief
from grader.compare.numbers import as_array
from grader.compare.rules import Criteria, Difference, Rules
from grader.wire import building, library_of
from grader.wire.other_tables import WITHOUT_INDEX

_LABELS = Criteria(Rules())  # the author's tolerance is for the cells
_NULLABLE = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)


def same_table(actual: Any, expected: Any, criteria: Criteria, any_row_order: bool = False) -> None:
    exact, ignore = criteria.rules.exact, criteria.rules.ignore
    if type(actual) is not type(expected) or ("type" in exact and library_of(actual) != library_of(expected)):
        raise values.wrong_type(actual, expected)
    _same_size(actual, expected, criteria)
    if isinstance(expected, pd.DataFrame):
        if "column_order" in ignore:
            actual = with_columns_like(actual, expected)
        _same_labels(actual, expected, "columns")
    if any_row_order or "row_order" in ignore:
        pairs = rows.label_pairs(actual.index, expected.index) if index_counts(expected, criteria) else []
        if pairs := pairs + _column_pairs(actual, expected):
            actual = actual.iloc[rows.order_like(pairs, criteria)]
    if index_counts(expected, criteria):
        _same_labels(actual, expected, "index")
    if "name" in exact and (found := _names(actual)) != (wanted := _names(expected)):
        message = f"expected the names {brief(wanted)}, got {brief(found)}"
        raise Difference("a name is wrong", message, blind=f"a name is wrong: got {brief(found)}")
    _same_cells(actual, expected, criteria)


def index_counts(expected: Any, criteria: Criteria) -> bool:
    return "index" not in criteria.rules.ignore and library_of(expected) not in WITHOUT_INDEX


def with_columns_like(actual: pd.DataFrame, expected: pd.DataFrame) -> pd.DataFrame:
    return actual.iloc[:, rows.order_like(rows.label_pairs(actual.columns, expected.columns), _LABELS)]


def _column_pairs(actual: Any, expected: Any) -> list[tuple[pd.Series, pd.Series]]:
    return list(zip(rows.columns_of(actual), rows.columns_of(expected), strict=True))


def _names(table: Any) -> list[str]:
    names = [table.name] if isinstance(table, pd.Series) else table.columns.names
    return [str(name) for name in (*names, *table.index.names)]


def _same_size(actual: Any, expected: Any, criteria: Criteria) -> None:
    if actual.shape == expected.shape:
        return
    kind = f"there are too {'many' if len(actual) > len(expected) else 'few'} rows"
    if actual.ndim == 2 and actual.shape[::-1] == expected.shape and _equal(actual.index, expected.columns):
        kind = "the result is transposed"
    elif actual.ndim == 2 and actual.shape[1] != expected.shape[1]:
        kind = f"there are too {'many' if actual.shape[1] > expected.shape[1] else 'few'} columns"
    difference = values.wrong_shape(kind, actual, expected)
    # The row that explains a wrong length is named, since it is seldom among the few that are shown.
    if (twin := twins_of_shorter(actual, expected, criteria)) is not None:
        longer = max(actual, expected, key=len)
        label = brief(longer.index[np.setdiff1d(np.arange(len(longer)), twin)[0]])
        odd_row = f"; the first {'extra' if longer is actual else 'missing'} row has index {label}"
        difference.message += odd_row
        difference.blind += odd_row if longer is actual else ""
    raise difference


def twins_of_shorter(actual: Any, expected: Any, criteria: Criteria) -> np.ndarray | None:
    """Where each row of the shorter table is in the longer one. None if they differ in more than length."""
    if type(actual) is not type(expected) or actual.shape[1:] != expected.shape[1:]:
        return None
    shorter, longer = sorted((actual, expected), key=len)
    if not shorter.size or (actual.ndim == 2 and not _equal(actual.columns, expected.columns)):
        return None
    pairs = _column_pairs(shorter, longer)
    # The labels tell equal rows apart, unless the index was reset.
    for keys in (pairs + rows.label_pairs(shorter.index, longer.index), pairs):
        if ((twin := rows.twins(keys, criteria)) >= 0).all():
            return twin
    return None


def different_column(actual: Any, expected: Any, criteria: Criteria) -> np.ndarray:
    """Which cells differ, of two Series or two flat indexes of one length."""
    found, wanted = actual.array, expected.array
    if actual.dtype.kind == expected.dtype.kind and expected.dtype.kind in "mM":
        both_missing = found.isna() & wanted.isna()
        if not times.same_zone(times.zone_of(actual), times.zone_of(expected)):
            return ~both_missing
        return np.asarray(found != wanted) & ~both_missing
    if isinstance(found, _NULLABLE) and isinstance(wanted, _NULLABLE):
        (theirs, no_theirs), (ours, no_ours) = map(building.nullable_parts, (found, wanted))
        return (no_theirs != no_ours) | numbers.different_numbers(theirs, ours, criteria)
    if isinstance(wanted, pd.Categorical) and isinstance(found, pd.Categorical):
        if _equal(found.categories, wanted.categories) and (found.codes == wanted.codes).all():
            return np.zeros(len(wanted), bool)
    elif isinstance(wanted, pd.arrays.PeriodArray) and actual.dtype == expected.dtype:
        return np.asarray(found.asi8 != wanted.asi8)
    return values.different_cells(as_array(actual), as_array(expected), criteria)


def _different(actual: pd.Index, expected: pd.Index) -> np.ndarray:
    if isinstance(actual, pd.RangeIndex) and isinstance(expected, pd.RangeIndex) and actual.equals(expected):
        return np.zeros(len(expected), bool)
    return np.any([different_column(*pair, _LABELS) for pair in rows.label_pairs(actual, expected)], axis=0)


def _equal(actual: pd.Index, expected: pd.Index) -> bool:
    return len(actual) == len(expected) and not _different(actual, expected).any()


def _same_labels(actual: Any, expected: Any, axis: str) -> None:
    found, wanted = getattr(actual, axis), getattr(expected, axis)
    different = _different(found, wanted)
    if not different.any():
        return
    noun = "rows" if axis == "index" else "columns"
    kind = f"the {noun} have the wrong labels"
    if _equal(found[rows.order_like(rows.label_pairs(found, wanted), _LABELS)], wanted):
        kind = f"the {noun} are in the wrong order"
    elif actual.ndim == 2 and _equal(actual.index, expected.columns):
        kind = "the result is transposed"
    elif axis == "index" and _equal(found, pd.RangeIndex(len(found))):
        kind = "the index was lost (it is now 0, 1, 2, ...)"
    at = int(different.argmax())
    message = f"{kind}: at position {at}, expected {brief(wanted[at])}, got {brief(found[at])}"
    raise Difference(
        kind, message, expected, actual, blind=f"{kind}: the first to differ is {brief(found[at])}"
    )


def _same_cells(actual: Any, expected: Any, criteria: Criteria) -> None:
    pairs = _column_pairs(actual, expected)
    for found, wanted in pairs if "dtype" in criteria.rules.exact else ():
        try:
            dtypes.same_dtype(found, wanted)
        except Difference as difference:
            raise (
                difference.within(f"column {brief(wanted.name)}") if expected.ndim == 2 else difference
            ) from None
    marks = [different_column(found, wanted, criteria) for found, wanted in pairs]
    if not any(mark.any() for mark in marks):
        return
    marked = np.column_stack(marks)
    row, column = divmod(int(marked.argmax()), len(marks))
    at = f"at index {brief(actual.index[row])}"
    at += f", column {brief(expected.columns[column])}" if expected.ndim == 2 else ""
    found, wanted = map(as_array, pairs[column])
    wrong = values.wrong_cells(found, wanted, marks[column], criteria, at)
    wrong.expected, wrong.actual, wrong.marked = expected, actual, marked
    raise wrong
