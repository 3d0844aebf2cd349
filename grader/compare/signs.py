"""Vectors whose direction is all that counts, such as principal components."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from grader.compare import values
from grader.compare.rules import Criteria, Rules


def same_up_to_sign(actual: Any, expected: Any, criteria: Criteria) -> None:
    """Each expected vector is turned to point the way that the student's does, and then compared as usual."""
    wanted = _floats(expected)
    fits = not values.has_items(actual) or (len(actual),) == wanted.shape[:1]
    found = _floats(actual) if fits else None
    if found is not None and found.shape == wanted.shape:
        across = {None: None, "rows": 1, "columns": 0}[vectors_of(expected, criteria.rules)]
        with np.errstate(all="ignore"):
            signs = np.where(np.nansum(found * wanted, axis=across, keepdims=True) < 0, -1, 1)
        if (signs < 0).any():
            cells = expected if isinstance(expected, (pd.Series, pd.DataFrame)) else np.asarray(expected)
            expected = cells * np.broadcast_to(signs, wanted.shape).astype(np.int8)
    values.same_value(actual, expected, criteria)


def _floats(value: Any) -> Any:
    try:
        return np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        return None


def vectors_of(expected: Any, rules: Rules) -> Literal["rows", "columns"] | None:
    """Which of a table's lines may each be turned round. Raises ValueError, for the author."""
    wanted = _floats(expected)
    if wanted is None or wanted.ndim > 2 or (isinstance(expected, tuple) and wanted.ndim == 2):
        raise ValueError("`up_to_sign` compares one vector or one table of numbers. Give each its own case")
    if wanted.ndim < 2:
        return None
    if rules.signs:
        return rules.signs
    # Components, and the scores along them, are at right angles to each other.
    in_rows, in_columns = _at_right_angles(wanted), _at_right_angles(wanted.T)
    if in_rows == in_columns:
        raise ValueError(
            "it is not clear whether this table's rows or its columns may change sign. "
            "Write `compare: {as: up_to_sign, signs: rows}`, or `signs: columns`"
        )
    return "rows" if in_rows else "columns"


def _at_right_angles(vectors: np.ndarray) -> bool:
    if len(vectors) > vectors.shape[1]:
        return False
    products = np.abs(vectors @ vectors.T)
    return bool(np.triu(products, 1).max(initial=0) <= 1e-4 * products.max(initial=0))
