"""Studying what the reference gave, once, as the key is built."""

import ast
import re
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from grader import wire
from grader.compare import signs, ties, values
from grader.compare.describe import brief
from grader.compare.probing import kept_end, tie_probe
from grader.compare.rules import Criteria, Rules
from grader.compare.sorting import Sorting, sorting_in
from grader.compare.ties import Ties

__all__ = ["rules_for", "tie_probe"]

_TABLES = (pd.Series, pd.DataFrame)
_POLARS_SHUFFLES = re.compile(r"\.(group_by|unique|value_counts)\(")
_POLARS_ORDERS = re.compile(r"\bsort|maintain_order\s*=\s*True")


def rules_for(expected: Any, rules: Rules, code: str, call: str = "", probed: Any = None) -> Rules:
    """The rules to compare one input's result by. Raises ValueError, for the author.

    `code` is the reference's, and `probed` is what `call` gave after `tie_probe(code, call)` was run.
    """
    wire.encode(expected, strict=True)
    if rules.method == "clustering" and not {1, 2} <= _dimensions(expected):
        raise ValueError(
            f"a clustering holds 2-D centres and 1-D labels, and the reference gave {brief(expected)}"
        )
    if rules.method in ("unordered", "labels") and not values.has_items(expected):
        raise ValueError(f"`{rules.method}` compares several items, and the reference gave {brief(expected)}")
    if rules.method == "up_to_sign":
        signs.vectors_of(expected, rules)
    elif rules.signs:
        raise ValueError("`signs` goes with `as: up_to_sign`")
    if rules.method not in ("value", "unordered") or rules.function or "row_order" in rules.exact:
        return rules
    is_polars = isinstance(expected, _TABLES) and wire.library_of(expected) == "polars"
    if is_polars and _POLARS_SHUFFLES.search(code) and not _POLARS_ORDERS.search(code):
        return replace(rules, ignore=sorted({*rules.ignore, "row_order"}))
    sorting = sorting_in(code, call)
    found = sorting and (_probed_ties(expected, sorting, probed) or _visible_ties(expected, sorting))
    return replace(rules, ties=wire.encode(found) if found and found.runs else b"")


def _dimensions(parts: Any) -> set[int]:
    return {np.ndim(part) for part in parts} if isinstance(parts, (list, tuple)) else set()


def _probed_ties(expected: Any, sorting: Sorting, probed: Any) -> Ties | None:
    """None unless the uncut rows are seen to hold the result, each beside its key."""
    if type(probed) is not tuple or len(probed) != 2 or not all(map(values.has_items, probed)):
        return None
    (whole, keys), end = probed, kept_end(sorting)
    if end is None or not 0 < len(whole) == len(keys) or isinstance(whole, (set, frozenset)):
        return None
    one = not values.has_items(expected) or not _holds(whole, expected, end)
    if one and (
        isinstance(whole, dict) or not _agree(ties.item(whole, 0 if end == "first" else -1), expected)
    ):
        return None
    count = 1 if one else len(expected)
    start = 0 if end == "first" else len(whole) - count
    if sum(step.role == "reverse" for step in sorting.after) % 2:
        keys = ties.take(keys, np.arange(len(keys))[::-1])
    runs = [(first, stop) for first, stop in ties.runs_in(keys) if first < start + count and stop > start]
    low = min([start, *(first for first, _ in runs)])
    high = max([start + count, *(stop for _, stop in runs)])
    pool = ties.take(whole, np.arange(low, high)) if high - low > count else None
    return Ties([(first - low, stop - low) for first, stop in runs], pool, start - low, one)


def _holds(whole: Any, expected: Any, end: str) -> bool:
    if type(whole) is not type(expected) or len(expected) > len(whole):
        return False
    start = 0 if end == "first" else len(whole) - len(expected)
    return _agree(ties.take(whole, np.arange(start, start + len(expected))), expected)


def _agree(actual: Any, expected: Any) -> bool:
    return values.agree(actual, expected, Criteria(Rules(ignore=["index"])))


def _visible_ties(expected: Any, sorting: Sorting) -> Ties | None:
    """The ties among the result's own rows, if it still holds what they were sorted by."""
    if not isinstance(expected, _TABLES) or (keys := _key_columns(expected, sorting)) is None:
        return None
    first = keys.iloc[:, 0].dropna()
    in_order = first.is_monotonic_increasing or first.is_monotonic_decreasing
    return Ties(ties.runs_in(keys)) if in_order else None


def _key_columns(table: Any, sorting: Sorting) -> pd.DataFrame | None:
    frame, labels = pd.DataFrame(table), table.index.to_frame(index=False)
    if sorting.sort.name == "sort_index":
        return labels
    if sorting.sort.by is None:  # a Series was sorted, and `reset_index` would put it last
        return frame.iloc[:, -1:] if frame.shape[1] and sorting.sort.name != "sorted" else None
    try:
        by = ast.literal_eval(sorting.sort.by)
    except ValueError:
        return None
    frame = pd.concat([frame.reset_index(drop=True), labels], axis=1)
    names = by if isinstance(by, list) else [by]
    return frame[names] if names and all(list(frame.columns).count(name) == 1 for name in names) else None
