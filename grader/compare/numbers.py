"""Which cells of two arrays of one shape differ."""

import datetime as dt
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.rules import Criteria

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
    )


def as_array(values: Any) -> np.ndarray:
    """The cells of a Series, an Index or an array: numbers as they are, all else as objects."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufc":
        return np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        return pd.Index(values.ravel()).to_numpy(dtype=object).reshape(values.shape)
    return values.astype(object) if isinstance(values, np.ndarray) else values.to_numpy(dtype=object)


def different_numbers(actual: np.ndarray, expected: np.ndarray, criteria: Criteria) -> np.ndarray:
    rules, whole = criteria.rules, expected.dtype.kind in "biu"
    chosen = rules.rtol is not None or rules.atol is not None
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


def same_scalar(actual: Any, expected: Any, criteria: Criteria) -> bool:
    if is_missing(actual) or is_missing(expected):
        return is_missing(actual) and is_missing(expected)
    try:
        if (
            type(expected) is int
            and abs(expected) > 2**53
            and criteria.rules.rtol is criteria.rules.atol is None
        ):
            return is_number(actual) and bool(actual == expected)  # a float cannot hold it
        if is_number(actual) and is_number(expected):
            return (
                bool(actual == expected) or not different_numbers(_cell(actual), _cell(expected), criteria)[0]
            )
        if isinstance(actual, dt.date) and isinstance(expected, dt.date):
            return bool(pd.Timestamp(actual) == pd.Timestamp(expected))
        return not is_number(actual) and pd.api.types.is_scalar(actual) and bool(actual == expected)
    except (ArithmeticError, ValueError, TypeError):  # too large for a float or a timestamp
        return False


def _cell(number: Any) -> np.ndarray:
    cell = np.array([number])
    return cell if cell.dtype != object else cell.astype(float)
