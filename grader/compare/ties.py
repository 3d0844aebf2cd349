"""Rows that tie in the reference's sort may come in any order, and any of them may make the cut.

Nothing is waved through here. Of all the right answers, the one most like the student's is picked,
and that is compared as usual.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grader import wire
from grader.compare import rows, tables, values
from grader.compare.rules import Criteria, Rules

_TABLES = (pd.Series, pd.DataFrame)
_KEYS = Criteria(Rules(rtol=1e-12, atol=0))  # sums of the same numbers in another order still tie


class Ties(NamedTuple):
    """The rows of one result that tie in the reference's sort."""

    runs: list[tuple[int, int]]  # where each group of tied rows starts and stops in the pool
    pool: Any = None  # the result's rows and the tied ones that were cut off, if any were
    start: int = 0  # where the result starts in the pool
    one: bool = False  # the result is one item of the pool, and not a run of its rows


def as_table(value: Any) -> Any:
    """A table with a row for each item."""
    if isinstance(value, _TABLES):
        return value
    items = value.items() if isinstance(value, dict) else value
    return pd.Series(np.fromiter(items, object, len(value)), dtype=object)


def take(value: Any, positions: Any) -> Any:
    if isinstance(value, (list, tuple, dict)):
        items = list(value.items()) if isinstance(value, dict) else value
        return type(value)(items[position] for position in positions)
    return value.iloc[positions] if isinstance(value, _TABLES) else value[positions]


def item(value: Any, position: int) -> Any:
    return value.iloc[position] if isinstance(value, _TABLES) else value[position]


def runs_in(keys: Any) -> list[tuple[int, int]]:
    """Where each stretch of rows with equal keys starts and stops."""
    table = as_table(keys)
    changes = np.zeros(max(len(table) - 1, 0), bool)
    for column in rows.columns_of(table):
        changes |= tables.different_column(column.iloc[1:], column.iloc[:-1], _KEYS)
    edges = [0, *(np.flatnonzero(changes) + 1).tolist(), len(table)]
    return [(start, stop) for start, stop in zip(edges, edges[1:], strict=False) if stop - start > 1]


def closest(actual: Any, expected: Any, criteria: Criteria) -> Any:
    """The right answer that is most like `actual`."""
    ties = Ties(*wire.decode(criteria.rules.ties))
    pool = expected if ties.pool is None else ties.pool
    if ties.one:
        items = (item(pool, position) for position in range(len(pool)))
        return next((each for each in items if values.agree(actual, each, criteria)), expected)
    if not values.has_items(actual) or len(actual) != len(expected):
        return expected
    theirs, ours = as_table(actual), as_table(pool)
    if theirs.shape[1:] != ours.shape[1:]:
        return expected
    if theirs.ndim == 2 and "column_order" in criteria.rules.ignore:
        theirs = tables.with_columns_like(theirs, ours)
    pairs = list(zip(rows.columns_of(theirs), rows.columns_of(ours), strict=True))
    labelled = isinstance(expected, _TABLES)
    # After `reset_index`, the labels number the places and do not go with the rows.
    renumbered = labelled and _counts_up(expected.index) and theirs.index.equals(expected.index)
    if labelled and not renumbered and tables.index_counts(expected, criteria):
        pairs += rows.label_pairs(theirs.index, ours.index)
    groups = np.arange(len(ours))
    for start, stop in ties.runs:
        groups[start:stop] = start
    wanted = groups[ties.start : ties.start + len(expected)]
    if (
        isinstance(expected, dict)
        or criteria.rules.method == "unordered"
        or "row_order" in criteria.rules.ignore
    ):
        order = rows.twins(pairs, criteria).argsort(kind="stable")
        pairs = [(found.take(order), column) for found, column in pairs]
    # As text, the groups get no tolerance.
    twin = rows.twins([*pairs, (pd.Series(wanted.astype(str)), pd.Series(groups.astype(str)))], criteria)
    answer = take(pool, _completed(twin, groups, ties.start))
    return answer.set_axis(expected.index) if renumbered else answer


def _counts_up(index: pd.Index) -> bool:
    return any(index.equals(pd.RangeIndex(first, first + len(index))) for first in (0, 1))


def _completed(twin: np.ndarray, groups: np.ndarray, start: int) -> np.ndarray:
    """A place whose row is not right gets one that would be, and that is not used elsewhere."""
    spare = defaultdict(list)
    for position in np.setdiff1d(np.arange(len(groups)), twin)[::-1].tolist():
        spare[groups[position]].append(position)
    for place in np.flatnonzero(twin < 0).tolist():
        twin[place] = spare[groups[start + place]].pop()
    return twin
