"""Series and DataFrames."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from grader.compare import values
from grader.compare.describe import brief
from grader.compare.numbers import as_array
from grader.compare.rules import Criteria, Difference, Rules

_LABELS = Criteria(Rules(rtol=1e-12))


def same_table(actual: Any, expected: Any, criteria: Criteria, any_row_order: bool = False) -> None:
    if type(actual) is not type(expected):
        raise values.wrong_type(actual, expected)
    ignore = criteria.rules.ignore
    _same_size(actual, expected)
    if isinstance(expected, pd.DataFrame):
        if "column_order" in ignore:
            actual = actual.iloc[:, _order_like([actual.columns], [expected.columns])]
        _same_labels(actual, expected, "columns")
    if any_row_order or "row_order" in ignore:
        keys = [([] if "index" in ignore else [t.index]) + _columns(t) for t in (actual, expected)]
        actual = actual.iloc[_order_like(*keys)]
    if "index" not in ignore:
        _same_labels(actual, expected, "index")
    if "name" in criteria.rules.exact and (found := _names(actual)) != (wanted := _names(expected)):
        raise Difference("a name is wrong", f"expected the names {brief(wanted)}, got {brief(found)}")
    _same_cells(actual, expected, criteria)


def _columns(table: Any) -> list[pd.Series]:
    return [table] if isinstance(table, pd.Series) else [column for _, column in table.items()]


def _names(table: Any) -> list[str]:
    names = [table.name] if isinstance(table, pd.Series) else table.columns.names
    return [str(name) for name in (*names, *table.index.names)]


def _same_size(actual: Any, expected: Any) -> None:
    if actual.shape == expected.shape:
        return
    kind = f"there are too {'many' if len(actual) > len(expected) else 'few'} rows"
    if actual.ndim == 2 and actual.shape[::-1] == expected.shape and _equal(actual.index, expected.columns):
        kind = "the result is transposed"
    elif actual.ndim == 2 and actual.shape[1] != expected.shape[1]:
        kind = f"there are too {'many' if actual.shape[1] > expected.shape[1] else 'few'} columns"
    message = f"{kind}: expected shape {expected.shape}, got {actual.shape}"
    raise Difference(kind, message + _odd_row(actual, expected), expected, actual)


def _odd_row(actual: Any, expected: Any) -> str:
    """Names the row that explains a wrong length, since it is seldom among the few that are shown."""
    shorter, longer = sorted((actual, expected), key=len)
    if not len(shorter) or not _columns(shorter) or actual.shape[1:] != expected.shape[1:]:
        return ""
    theirs, ours = (list(map(repr, _rows(_columns(table)))) for table in (longer, shorter))
    left = Counter(ours)
    if left - Counter(theirs):  # they differ in more than length
        return ""
    for label, row in zip(longer.index, theirs, strict=True):
        left[row] -= 1
        if left[row] < 0:
            return f"; the first {'extra' if longer is actual else 'missing'} row has index {brief(label)}"
    return ""


def _rows(columns: list[Any]) -> list[tuple[Any, ...]]:
    return list(zip(*(map(values.sort_key, column.tolist()) for column in columns), strict=True))


def _different(actual: pd.Index, expected: pd.Index) -> np.ndarray:
    if actual.dtype == expected.dtype and actual.nlevels == expected.nlevels:
        try:
            if actual.equals(expected):
                return np.zeros(len(expected), bool)
        except (TypeError, ValueError):  # labels that pandas cannot compare
            pass
    exact = actual.dtype.kind != "f" and expected.dtype.kind != "f"
    return values.different_cells(
        as_array(actual), as_array(expected), Criteria(Rules()) if exact else _LABELS
    )


def _equal(actual: pd.Index, expected: pd.Index) -> bool:
    return len(actual) == len(expected) and not _different(actual, expected).any()


def _same_labels(actual: Any, expected: Any, axis: str) -> None:
    found, wanted = getattr(actual, axis), getattr(expected, axis)
    different = _different(found, wanted)
    if not different.any():
        return
    noun = "rows" if axis == "index" else "columns"
    kind = f"the {noun} have the wrong labels"
    if _equal(found[_order_like([found], [wanted])], wanted):
        kind = f"the {noun} are in the wrong order"
    elif actual.ndim == 2 and _equal(actual.index, expected.columns):
        kind = "the result is transposed"
    elif axis == "index" and _equal(found, pd.RangeIndex(len(found))):
        kind = "the index was lost (it is now 0, 1, 2, ...)"
    at = int(different.argmax())
    message = f"{kind}: at position {at}, expected {brief(wanted[at])}, got {brief(found[at])}"
    raise Difference(kind, message, expected, actual)


def _order_like(actual: list[Any], expected: list[Any]) -> np.ndarray:
    """The positions that put the rows of the `actual` columns in the order of their `expected` twins."""

    def ranking(columns: list[Any]) -> list[int]:
        rows = _rows(columns)
        return sorted(range(len(rows)), key=rows.__getitem__)

    # Floats come last, since within a tolerance they may sort differently on the two sides.
    exact_first = sorted(range(len(expected)), key=lambda n: expected[n].dtype.kind == "f")
    actual, expected = ([columns[n] for n in exact_first] for columns in (actual, expected))
    order = np.empty(len(expected[0]) if expected else 0, int)
    order[ranking(expected)] = ranking(actual)
    return order


def _same_cells(actual: Any, expected: Any, criteria: Criteria) -> None:
    pairs = list(zip(_columns(actual), _columns(expected), strict=True))
    for found, wanted in pairs if "dtype" in criteria.rules.exact else ():
        try:
            values.same_dtype(found, wanted)
        except Difference as difference:
            raise (
                difference.within(f"column {brief(wanted.name)}") if expected.ndim == 2 else difference
            ) from None
    cells = [(as_array(found), as_array(wanted)) for found, wanted in pairs]
    marks = [values.different_cells(found, wanted, criteria) for found, wanted in cells]
    if not any(mark.any() for mark in marks):
        return
    marked = np.column_stack(marks)
    row, column = divmod(int(marked.argmax()), len(marks))
    at = f"at index {brief(expected.index[row])}"
    at += f", column {brief(expected.columns[column])}" if expected.ndim == 2 else ""
    wrong = values.wrong_cells(*cells[column], marks[column], criteria, at)
    wrong.expected, wrong.actual, wrong.marked = expected, actual, marked
    raise wrong
