"""Which cells of two arrays of one shape differ."""

from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.rules import Criteria
from grader.wire import ClassName, DType

RTOL = 1e-7
RTOL_FLOAT32 = 1e-5
NOISE = 1e-12  # of the input's scale: how far from zero still counts as zero
_BELOW_NOISE = 1e-20  # smaller than rounding leaves, so meant: a p-value, say


def may_be_noise(value: Any, scale: float) -> bool:
    return isinstance(value, float) and _BELOW_NOISE * scale <= abs(value) < NOISE * scale


def is_number(value: Any) -> bool:
    return isinstance(value, (Number, Decimal, np.bool_)) and not isinstance(value, np.timedelta64)


def is_missing(value: Any) -> bool:
    return (
        value is None
        or value is pd.NA
        or value is pd.NaT
        or (isinstance(value, (float, np.floating)) and value != value)
        or (isinstance(value, Decimal) and value.is_nan())
    )


def is_text(cells: np.ndarray) -> bool:
    """Whether each cell is a plain string, or missing."""
    if cells.dtype != object or pd.api.types.infer_dtype(cells.ravel(), skipna=True) != "string":
        return False
    return {DType, ClassName}.isdisjoint(map(type, cells.flat))


def has_own_tolerance(criteria: Criteria) -> bool:
    return criteria.rules.rtol is not None or criteria.rules.atol is not None


def as_array(values: Any) -> np.ndarray:
    """The cells of a Series, an Index or an array: numbers as they are, all else as objects."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufc":
        return np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        return pd.Index(values.ravel()).to_numpy(dtype=object).reshape(values.shape)
    return values.astype(object) if isinstance(values, np.ndarray) else values.to_numpy(dtype=object)


def different_numbers(actual: np.ndarray, expected: np.ndarray, criteria: Criteria) -> np.ndarray:
    rules, whole = criteria.rules, expected.dtype.kind in "biu"
    chosen = has_own_tolerance(criteria)
    if whole and actual.dtype.kind in "biu" and not chosen:
        return np.asarray(actual != expected)
    single = any(array.dtype.kind == "f" and array.itemsize < 8 for array in (actual, expected))
    rtol = rules.rtol if rules.rtol is not None else RTOL_FLOAT32 if single else RTOL
    with np.errstate(all="ignore"):
        expected = expected.astype(np.result_type(expected, float), copy=False)
        size = np.abs(expected)
        finite = np.isfinite(size)
        largest = size.max(initial=0, where=finite)
        floor = 0 if 0 < largest < _BELOW_NOISE * criteria.scale else NOISE * criteria.scale
        noise = floor + (1e-7 if single else 1e-14) * largest
        allowed = rtol * size + (noise if rules.atol is None else rules.atol)
        if whole and not chosen:  # however large the number, off by one is wrong
            allowed = np.minimum(allowed, 1e-3)
        near = finite & (np.abs(actual - expected) <= allowed)
        if near.all():
            return ~near
        return np.asarray(~(near | (actual == expected) | (np.isnan(actual) & np.isnan(expected))))
