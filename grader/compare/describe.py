"""Values in words and as code. No text here grows with the size of a value that a student sent."""

import datetime as dt
import math
import reprlib
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.numbers import is_number
from grader.text import shorten
from grader.wire import Opaque

_TYPES: list[tuple[Any, str]] = [
    (type(None), "None"),
    (str, "a string"),
    (pd.Series, "a Series"),
    (pd.DataFrame, "a DataFrame"),
    (pd.Index, "an Index"),
    ((np.ndarray, pd.api.extensions.ExtensionArray), "an array"),
    (dt.date, "a date"),
    (Opaque, "an object that is not data"),
]


def type_of(value: Any, named: bool = False) -> str:
    """With `named`, the text may hold the name of the student's own class."""
    if named and isinstance(value, Opaque):
        return f"a {shorten(value.type_name)} object"
    if isinstance(value, dict) and "<chart>" in value:
        return "an Altair chart"
    if is_number(value):
        return "a number"
    return next((name for kind, name in _TYPES if isinstance(value, kind)), f"a {type(value).__name__}")


class _Brief(reprlib.Repr):
    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, (np.number, np.bool_, np.str_)):
            value = value.item()
        if isinstance(value, float):
            return f"{value:.12g}"
        if isinstance(value, int) and value.bit_length() > 1000:
            return "a huge integer"
        if isinstance(value, np.ndarray) and value.ndim and max(value.shape) < 100 and value.size < 100:
            return super().repr1(value.tolist(), level)
        if hasattr(value, "shape") and not pd.api.types.is_scalar(value):
            return f"{type_of(value)} of shape {value.shape}"
        return type_of(value, named=True) if isinstance(value, Opaque) else super().repr1(value, level)


_brief = _Brief()
_brief.maxlevel, _brief.maxstring, _brief.maxother = 3, 60, 60


def brief(value: Any) -> str:
    return shorten(_brief.repr(value), 120)


def as_code(value: Any) -> str:
    """An expression that makes an input again, digit for digit, given `np` and `pd`."""
    match value:
        case pd.DataFrame():
            columns = ", ".join(f"{as_code(name)}: {_cells(column)}" for name, column in value.items())
            return f"pd.DataFrame({{{columns}}}{_index_argument(value.index)})"
        case pd.Series():
            name = "" if value.name is None else f", name={as_code(value.name)}"
            return f"pd.Series({_cells(value)}{_index_argument(value.index)}{name})"
        case pd.MultiIndex():
            return f"pd.MultiIndex.from_tuples({as_code(value.tolist())}, names={as_code(list(value.names))})"
        case pd.Index():
            return f"pd.Index({_cells(value)}, name={as_code(value.name)})"
        case np.ndarray():
            usual = value.dtype in (np.int64, np.float64, bool) and value.size
            cells = value.astype(str) if value.dtype.kind in "mM" else value
            return f"np.array({as_code(cells.tolist())}{'' if usual else f', dtype={str(value.dtype)!r}'})"
        case list():
            return f"[{', '.join(map(as_code, value))}]"
        case tuple():
            return f"({', '.join(map(as_code, value))}{',' * (len(value) == 1)})"
        case dict():
            return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in value.items()) + "}"
        case float() if not math.isfinite(value):
            return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
    if value is pd.NA:
        return "pd.NA"
    return ("pd." if type(value).__module__.startswith("pandas") else "") + repr(value)


def _cells(column: Any) -> str:
    cells, dtype = as_code(column.tolist()), column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return f"pd.Categorical({cells}, {as_code(dtype.categories.tolist())}, ordered={dtype.ordered})"
    if dtype.name in ("int64", "float64", "bool", "object", "str") or dtype.kind in "mM":
        return cells
    return f"{'np' if isinstance(dtype, np.dtype) else 'pd'}.array({cells}, dtype={dtype.name!r})"


def _index_argument(index: pd.Index) -> str:
    if isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index))):
        return ""
    return f", index={as_code(index) if any(index.names) or index.nlevels > 1 else _cells(index)}"
