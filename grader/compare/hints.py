"""What the two outputs say about the mistake.

A hint is given only when undoing what it describes makes the result right, so it cannot be false.
It speaks of the result and not of the code, and it holds no value.
"""

import math
from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from grader import wire
from grader.compare import cell_hints, rows, tables, ties, values
from grader.compare.describe import type_of
from grader.compare.numbers import is_text
from grader.compare.rules import Criteria, Difference, first_difference

_TABLES = (pd.Series, pd.DataFrame)
# A hint must not hold up the marks. Numbers and text are looked at a column at a time, other cells singly.
_MOST_CELLS, _MOST_SINGLY = 2_000_000, 5_000
_CALLABLES = ("method", "function", "builtin_function_or_method", "method_descriptor", "ufunc")
_ITERATORS = ("generator", "map", "filter", "zip", "enumerate", "list_iterator", "list_reverseiterator")
_OBJECTS = {
    **dict.fromkeys(
        _CALLABLES, "The result is a function or a method itself. It runs only when `()` follows its name."
    ),
    **dict.fromkeys(
        _ITERATORS,
        "The result is an iterator, which does not hold its values yet. `list(...)` collects them.",
    ),
    **dict.fromkeys(
        ("DataFrameGroupBy", "SeriesGroupBy", "GroupBy"),
        "The rows are grouped, but nothing is worked out for each group yet.",
    ),
    "LazyFrame": "The result is a query that has not been run. `.collect()` runs it.",
    "ellipsis": "The result is still `...`.",
}
_OTHER_OBJECT = "The result is an object, such as a model, where values are expected. Take them out of it."


def hint_for(actual: Any, expected: Any, difference: Difference, criteria: Criteria) -> str:
    if hint := _hint(actual, expected, criteria):
        return hint
    hint = _hint(*difference.part, criteria) if difference.part else ""
    return hint and f"In the first part that differs: {hint[0].lower()}{hint[1:]}"


def _hint(actual: Any, expected: Any, criteria: Criteria) -> str:
    if isinstance(actual, wire.Opaque):
        return _OBJECTS.get(actual.type_name, _OTHER_OBJECT)
    if wire.is_sparse(actual) or wire.is_sparse(expected) or max(map(_effort, (actual, expected))) > 1:
        return ""
    # Clusters may be numbered in any way, so their cells say nothing one by one.
    by_cells = criteria.rules.method not in ("labels", "clustering")
    of_cells = (_rows, _ends, cell_hints.repairs, _in_part) if by_cells else ()
    with np.errstate(all="ignore"):
        for repairs in (_parts, _forms, _layouts, *of_cells):
            try:
                for hint, repaired in repairs(actual, expected):
                    if _right(repaired, expected, criteria):
                        return hint
            except (TypeError, ValueError, ArithmeticError, LookupError, NotImplementedError):
                continue  # the student's value is of no form that these repairs are meant for
        return _order(actual, expected, criteria) if by_cells else ""


def _effort(value: Any) -> float:
    """As a share of the most that a hint may take."""
    if not values.has_items(value):
        return 1 / _MOST_SINGLY
    if isinstance(value, (pd.Series, pd.DataFrame, np.ndarray)):
        if value.size > _MOST_CELLS or len(value) > _MOST_CELLS:
            return math.inf
        columns = [value] if isinstance(value, np.ndarray) else rows.columns_of(value)
        singly = sum(each.size for each in columns if each.dtype == object and not is_text(np.asarray(each)))
        return value.size / _MOST_CELLS + singly / _MOST_SINGLY
    if len(value) > _MOST_SINGLY:
        return math.inf
    return sum(map(_effort, value.values() if isinstance(value, dict) else value))


def _right(repaired: Any, expected: Any, criteria: Criteria) -> bool:
    return first_difference(repaired, expected, criteria) is None


def _parts(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """Several things that are returned together."""
    if isinstance(actual, tuple) and isinstance(expected, tuple) and len(expected) <= 4:
        if len(actual) == len(expected) and any(map(values.has_items, expected)):
            for order in list(permutations(actual))[1:]:
                yield "The things that are returned are right, but in another order.", order
        elif 0 < len(actual) < len(expected):
            hint = "The things that are returned are right, but more are expected after them."
            yield hint, actual + expected[len(actual) :]


def _forms(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """The right values in the wrong container."""
    in_place_of = (
        f"The values are right, but they are in {type_of(actual)}, and {type_of(expected)} is expected."
    )
    if not values.has_items(expected):
        if values.has_items(actual) and not isinstance(actual, dict) and len(actual) == 1:
            inside = np.asarray(list(actual) if isinstance(actual, set) else actual, object).ravel()
            if len(inside) == 1:
                yield (
                    f"The value is right, but it is inside {type_of(actual)}. The value alone is expected.",
                    inside[0],
                )
    elif not values.has_items(actual):
        yield f"The value is right, but it should be inside {type_of(expected)}.", [actual]
    elif isinstance(expected, pd.Series) and isinstance(actual, pd.DataFrame):
        if actual.shape[1] == 1:
            yield f"{in_place_of} `df['a']` is a Series, and `df[['a']]` is a DataFrame.", actual.iloc[:, 0]
        if actual.shape[1] == expected.index.nlevels + 1:
            labelled = actual.set_index(list(actual.columns[:-1])).iloc[:, 0]
            yield f"{in_place_of} Its labels should be the index, not a column.", labelled
        for column in rows.columns_of(actual)[-20:]:
            yield "One column of the DataFrame is right. That column alone is expected, as a Series.", column
    elif isinstance(expected, pd.DataFrame) and isinstance(actual, pd.Series):
        if expected.shape[1] == 1:
            framed = actual.to_frame().set_axis(expected.columns, axis=1)
            yield f"{in_place_of} `df['a']` is a Series, and `df[['a']]` is a DataFrame.", framed
        else:
            framed = actual.rename("values").reset_index().set_axis(expected.columns, axis=1)
            yield f"{in_place_of} `reset_index()` makes the labels a column.", framed
    elif isinstance(expected, pd.Series) and isinstance(actual, dict):
        yield in_place_of, pd.Series(actual)
    elif isinstance(expected, pd.Series) and not isinstance(actual, pd.Series):
        yield in_place_of, pd.Series(actual, expected.index)
    elif isinstance(expected, pd.DataFrame) and isinstance(actual, (np.ndarray, list)):
        np.shape(actual)  # raises for rows of unequal lengths, of which pandas would warn on the terminal
        yield in_place_of, pd.DataFrame(actual, expected.index, expected.columns)
    elif isinstance(expected, dict) and isinstance(actual, (pd.Series, list)):
        yield in_place_of, dict(actual.items() if isinstance(actual, pd.Series) else actual)


def _layouts(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """The right values, laid out or labelled in another way."""
    swapped = "The values are right, but rows and columns are swapped."
    if isinstance(expected, (np.ndarray, list)) and isinstance(actual, (np.ndarray, list, pd.DataFrame)):
        found, shape = np.asarray(actual), np.shape(expected)
        if found.ndim != len(shape) and found.squeeze().shape == tuple(n for n in shape if n != 1):
            has = "has an extra dimension" if found.ndim > len(shape) else "lacks a dimension"
            yield f"The values are right, but the result {has}, of length 1.", found.reshape(shape)
        elif found.ndim == 1 < len(shape):
            yield "The values are right, but they are in one flat row.", found.reshape(shape)
        else:
            if found.ndim >= 2:
                yield swapped, found.swapaxes(0, 1)
            if found.shape != shape:
                yield (
                    "The values are right and in the right order, but in another shape.",
                    found.reshape(shape),
                )
    if not isinstance(expected, _TABLES) or type(actual) is not type(expected):
        return
    if len(actual) == len(expected) and not actual.index.equals(expected.index):
        counting = pd.RangeIndex(len(actual))
        if actual.index.equals(counting):
            hint = "The values are right, but the rows have lost their labels: the index is now 0, 1, 2, ..."
        elif expected.index.equals(counting):
            hint = "The values are right, but the index should be reset to 0, 1, 2, ..."
        else:
            hint = "The values are right, but the labels in the index are not."
        yield hint, actual.set_axis(expected.index)
    if isinstance(expected, pd.DataFrame):
        yield from _columns(actual, expected)
        if actual.shape[::-1] == expected.shape:
            yield swapped, actual.T


def _columns(actual: pd.DataFrame, expected: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    theirs, ours = set(actual.columns), set(expected.columns)
    if theirs == ours:
        yield "The columns are right, but in another order.", actual[expected.columns]
    elif theirs > ours:
        yield "The expected columns are right, but there are others too.", actual[expected.columns]
        if set(expected.index.names) <= theirs:
            yield (
                "The values are right, but a column should be the index.",
                actual.set_index(expected.index.names),
            )
    elif theirs < ours:
        if set(actual.index.names) <= ours:
            yield (
                "The values are right, but the index should be a column, as `reset_index()` makes it.",
                actual.reset_index(),
            )
        if theirs and actual.index.equals(expected.index):
            whole = pd.concat([actual, expected.drop(columns=actual.columns)], axis=1)
            yield (
                "The columns that are there are right, but not every column is there.",
                whole[expected.columns],
            )
    elif len(actual.columns) == len(expected.columns):
        yield (
            "The values are right, but not the names of the columns.",
            actual.set_axis(expected.columns, axis=1),
        )


def _rows(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """The right rows, and others besides."""
    if not isinstance(actual, (*_TABLES, list, np.ndarray)) or not values.has_items(expected):
        return
    if len(actual) <= len(expected) or (isinstance(actual, np.ndarray) and np.size(actual[0]) > 100):
        return
    table = _as_table(actual)
    noun = "items" if table.ndim == 1 and table is not actual else "rows"
    # pandas would compare every pair of cells that it cannot hash.
    keys = [each.map(values.sort_key) if each.dtype == object else each for each in rows.columns_of(table)]
    repeated = pd.DataFrame(dict(enumerate(key.array for key in keys))).duplicated().to_numpy()
    missing = pd.DataFrame(table).isna().any(axis=1).to_numpy()
    for hint, dropped in (
        (f"The result is right once the {noun} with missing values (NaN) are left out.", missing),
        (f"The result is right once the repeated {noun} are left out.", repeated),
        (f"The first {noun} are right, but there are too many.", np.arange(len(table)) >= len(expected)),
    ):
        if len(table) - dropped.sum() == len(expected):
            yield hint, ties.take(actual, np.flatnonzero(~dropped))


def _ends(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """The right items, but for some at one end. Right items are only telling if they differ."""
    if _are_short_lists(actual, expected):
        missing, found, wanted = len(expected) - len(actual), list(actual), list(expected)
        if missing > 0 and len({values.sort_key(item) for item in found[:20]}) > 1:
            hint = "The items that are there are right, but the result {}."
            yield hint.format("ends too soon"), found + wanted[-missing:]
            yield hint.format("lacks its beginning"), wanted[:missing] + found


def _in_part(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """Numbers of the right shape that are wrong only at one end, or only in the size of each row."""
    if not _are_short_lists(actual, expected):
        return
    found, wanted = np.asarray(actual), np.asarray(expected)
    if found.shape != wanted.shape or len(found) < 2 or not {found.dtype.kind, wanted.dtype.kind} <= {*"iuf"}:
        return
    if len(np.unique(wanted[:50], axis=0)) > 2:
        yield "Only the first item is wrong.", [expected[0], *actual[1:]]
        yield "Only the last item is wrong.", [*actual[:-1], expected[-1]]
    if found.ndim == 2 and (np.count_nonzero(wanted, axis=1) > 1).any():
        factors = (wanted * wanted).sum(axis=1) / (found * wanted).sum(axis=1)
        yield "Each row is the right one, multiplied or divided by some number.", found * factors[:, None]


def _are_short_lists(*both: Any) -> bool:
    return all(isinstance(each, (list, np.ndarray)) and len(each) <= _MOST_SINGLY for each in both)


def _as_table(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.dtype.isnative and value.size:
        return pd.Series(value) if value.ndim == 1 else pd.DataFrame(value.reshape(len(value), -1))
    return ties.as_table(value)


def _order(actual: Any, expected: Any, criteria: Criteria) -> str:
    ordered = (*values.SEQUENCES, pd.DataFrame)
    if not all(isinstance(each, ordered) and values.has_items(each) for each in (actual, expected)):
        return ""
    noun = "rows" if isinstance(expected, _TABLES) or getattr(expected, "ndim", 1) > 1 else "values"
    if len(actual) == len(expected):
        if _right(actual.iloc[::-1] if isinstance(actual, _TABLES) else actual[::-1], expected, criteria):
            return f"The {noun} are right, but in reverse order."
        rules = replace(criteria.rules, method="unordered")
        if isinstance(expected, np.ndarray) and expected.size > 100:  # far faster as a table
            if (
                not isinstance(actual, np.ndarray)
                or actual.shape != expected.shape
                or np.size(expected[0]) > 100
            ):
                return ""
            actual, expected, rules = _as_table(actual), _as_table(expected), replace(rules, ignore=["index"])
        shuffled = _right(actual, expected, Criteria(rules, criteria.scale))
        return f"The {noun} are right, but in another order." if shuffled else ""
    if (
        isinstance(expected, _TABLES)
        and (twin := tables.twins_of_shorter(actual, expected, criteria)) is not None
    ):
        longer, shorter = (actual, expected) if len(actual) > len(expected) else (expected, actual)
        pairs = zip(rows.columns_of(longer.iloc[twin]), rows.columns_of(shorter), strict=True)
        if not any(tables.different_column(found, wanted, criteria).any() for found, wanted in pairs):
            if longer is actual:
                return "Every expected row is there, but there are others too."
            return "Every row that is there is right, but some are missing."
    return ""
