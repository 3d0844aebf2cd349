"""dtypes, as results and as the `exact: dtype` of a column."""

import re
from typing import Any

import numpy as np
import pandas as pd

from grader.compare import times
from grader.compare.describe import brief
from grader.compare.rules import Difference
from grader.wire import ClassName, DType

# pandas picks the unit by how a column was made, and students cannot be expected to know.
_UNIT = re.compile(r"(?<=datetime64|imedelta64)\[(s|ms|us|ns)\]$|(?<=datetime64\[)(s|ms|us|ns), ")


def names_dtype(value: Any, dtype: DType) -> bool:
    """Whether `value` is that dtype, its name, or its class: `np.float64` and "float64" both are one."""
    if not isinstance(value, str):
        return False
    name = value.removeprefix("<class ").removesuffix(">") if isinstance(value, ClassName) else str(value)
    if name != dtype and not isinstance(value, DType) and name in np.sctypeDict:
        name = str(np.dtype(np.sctypeDict[name]))
    return _UNIT.sub("", name) == _UNIT.sub("", dtype)


def same_dtype(actual: Any, expected: Any) -> None:
    found, wanted = getattr(actual, "dtype", "none"), expected.dtype
    if isinstance(found, pd.CategoricalDtype) and isinstance(wanted, pd.CategoricalDtype):
        _same_categories(found, wanted)
    elif isinstance(found, pd.DatetimeTZDtype) and isinstance(wanted, pd.DatetimeTZDtype):
        if not times.same_zone(found.tz, wanted.tz):
            raise _wrong("the time zone is wrong", str(found.tz), str(wanted.tz))
    elif _name(found) != _name(wanted):
        raise _wrong("the dtype is wrong", f"dtype {found}", f"dtype {wanted}")


def _name(dtype: Any) -> str:
    """An array of text is as wide as its longest string ever was, which says nothing of the answer."""
    return "text" if isinstance(dtype, np.dtype) and dtype.kind == "U" else _UNIT.sub("", str(dtype))


def _same_categories(found: pd.CategoricalDtype, wanted: pd.CategoricalDtype) -> None:
    if found.ordered != wanted.ordered:
        raise Difference(f"the categories should {'be' if wanted.ordered else 'not be'} ordered")
    theirs, ours = found.categories.tolist(), wanted.categories.tolist()
    shuffled = sorted(map(repr, theirs)) == sorted(map(repr, ours))
    if theirs != ours and (wanted.ordered or not shuffled):
        kind = "the categories are in the wrong order" if shuffled else "the categories are wrong"
        raise _wrong(kind, f"the categories {brief(theirs)}", f"the categories {brief(ours)}")


def _wrong(kind: str, found: str, wanted: str) -> Difference:
    return Difference(kind, f"expected {wanted}, got {found}", blind=f"{kind}: got {found}")
