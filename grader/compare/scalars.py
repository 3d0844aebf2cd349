"""Single values."""

import datetime as dt
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from grader.compare import dtypes, numbers, times
from grader.compare.rules import Criteria, Rules
from grader.wire import DType, Opaque


def same_scalar(actual: Any, expected: Any, criteria: Criteria) -> bool:
    if numbers.is_missing(actual) or numbers.is_missing(expected):
        return numbers.is_missing(actual) and numbers.is_missing(expected)
    try:
        if numbers.is_number(actual) or numbers.is_number(expected):
            return (
                numbers.is_number(actual)
                and numbers.is_number(expected)
                and _same_number(actual, expected, criteria)
            )
        match actual, expected:
            case _, DType():
                return dtypes.names_dtype(actual, expected)
            case DType(), str():
                return dtypes.names_dtype(expected, actual)
            case dt.date(), dt.date():
                return times.same_moment(actual, expected)
            case (PurePath() | str(), PurePath()):
                return PurePosixPath(actual) == expected
            case PurePath(), str():
                return actual == PurePosixPath(expected)
            case pd.Interval(), pd.Interval():
                ends = ((actual.left, expected.left), (actual.right, expected.right))
                return actual.closed == expected.closed and all(
                    same_scalar(*end, Criteria(Rules())) for end in ends
                )
        return (pd.api.types.is_scalar(actual) or isinstance(actual, Opaque)) and bool(actual == expected)
    except (ArithmeticError, ValueError, TypeError):  # too large for a float or a timestamp
        return False


def _same_number(actual: Any, expected: Any, criteria: Criteria) -> bool:
    if not numbers.has_own_tolerance(criteria):
        if isinstance(expected, Decimal):  # a float counts as the digits that Python prints for it
            return bool(
                (Decimal(str(actual)) if isinstance(actual, (float, np.floating)) else actual) == expected
            )
        too_large_for_a_float = type(expected) is int and abs(expected) > 2**53
        if too_large_for_a_float or (isinstance(expected, Fraction) and isinstance(actual, Fraction)):
            return bool(actual == expected)
    return (
        bool(actual == expected) or not numbers.different_numbers(_cell(actual), _cell(expected), criteria)[0]
    )


def _cell(number: Any) -> np.ndarray:
    cell = np.array([number])
    return cell if cell.dtype != object else cell.astype(float)
