"""Finding each of a student's rows among the expected ones. It only pairs them: the verdict comes later."""

from typing import Any

import numpy as np
import pandas as pd

from grader.compare import numbers, values
from grader.compare.rules import Criteria


def columns_of(table: Any) -> list[Any]:
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def label_pairs(actual: pd.Index, expected: pd.Index) -> list[tuple[Any, Any]]:
    if actual.nlevels != expected.nlevels:
        return [(actual.to_flat_index(), expected.to_flat_index())]
    return [(actual.get_level_values(n), expected.get_level_values(n)) for n in range(actual.nlevels)]


def twins(pairs: list[tuple[Any, Any]], criteria: Criteria) -> np.ndarray:
    """For each of the student's rows, the position of an equal expected row, or -1. None is used twice.

    `pairs` holds the student's column and the expected one, for each column that counts.
    """
    count = len(pairs[0][0])
    row = np.zeros(count + len(pairs[0][1]), np.int64)
    finer = []
    for found, wanted in pairs:
        codes, floats = _codes(found, wanted, criteria)
        row = pd.factorize(row * (codes.max(initial=0) + 1) + codes)[0]
        finer += [] if floats is None else [floats]
    # Among rows that are equal within the tolerance, the smallest goes with the smallest.
    theirs, ours = (
        _numbered(row[side], [key[side] for key in finer], len(row))
        for side in (slice(count), slice(count, None))
    )
    return pd.Index(ours).get_indexer(theirs)


def _numbered(rows: np.ndarray, finer: list[np.ndarray], most: int) -> np.ndarray:
    """Tells equal rows apart as the first, the second, and so on."""
    order = np.lexsort([*finer[::-1], rows])
    in_order = rows[order]
    numbered = np.empty_like(rows)
    numbered[order] = in_order * most + np.arange(len(rows)) - np.searchsorted(in_order, in_order)
    return numbered


def order_like(pairs: list[tuple[Any, Any]], criteria: Criteria) -> np.ndarray:
    """The positions that put the student's rows in the order of as many expected ones."""
    twin = twins(pairs, criteria)
    order = np.full(len(twin), -1)
    order[twin[twin >= 0]] = np.flatnonzero(twin >= 0)
    theirs, ours = np.flatnonzero(twin < 0), np.flatnonzero(order < 0)
    if len(theirs):  # the wrong rows are put beside the rows that they are most like
        keys = [_codes(found.take(theirs), wanted.take(ours), criteria) for found, wanted in pairs]
        exact_first = [codes for codes, floats in sorted(keys, key=lambda key: key[1] is not None)]
        ranks = [
            np.lexsort([codes[side] for codes in exact_first[::-1]])
            for side in (slice(len(ours)), slice(len(ours), None))
        ]
        order[ours[ranks[1]]] = theirs[ranks[0]]
    return order


def _codes(found: Any, wanted: Any, criteria: Criteria) -> tuple[np.ndarray, np.ndarray | None]:
    """A number for each cell of both columns, the same for equal cells. For floats, also the floats."""
    kinds = {found.dtype.kind, wanted.dtype.kind}
    if kinds <= set("biuf"):
        return _number_codes(found, wanted, criteria)
    if kinds in ({"M"}, {"m"}):
        unit = f"{wanted.dtype.kind}8[us]"
        return np.unique(
            np.concatenate([each.to_numpy(unit) for each in (found, wanted)]).view(np.int64),
            return_inverse=True,
        )[1], None
    cells = np.concatenate([numbers.as_array(each).astype(object, copy=False) for each in (found, wanted)])
    if numbers.is_text(cells):
        return pd.factorize(cells)[0] + 1, None
    keys = [values.sort_key(cell) for cell in cells.tolist()]
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([ranks[key] for key in keys], np.int64), None


def _number_codes(found: Any, wanted: Any, criteria: Criteria) -> tuple[np.ndarray, np.ndarray | None]:
    whole = all(isinstance(each.dtype, np.dtype) and each.dtype.kind != "f" for each in (found, wanted))
    if whole and not numbers.has_own_tolerance(criteria):
        return np.unique(np.concatenate([found, wanted]), return_inverse=True)[1], None
    floats = np.concatenate([each.to_numpy(float, na_value=np.nan) for each in (found, wanted)])
    order = floats.argsort()
    single = any(each.dtype.kind == "f" and each.dtype.itemsize < 8 for each in (found, wanted))
    with np.errstate(over="ignore"):
        rising = floats[order].astype(np.float32 if single else float)
    codes = np.zeros(len(floats), np.int64)
    codes[order[1:]] = numbers.different_numbers(rising[:-1], rising[1:], criteria).cumsum()
    return codes, floats
