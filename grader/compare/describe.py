"""Values in words. No text here grows with the size of a value that a student sent."""

import datetime as dt
import reprlib
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.as_code import as_code
from grader.compare.numbers import is_number
from grader.plots.description import is_drawing
from grader.text import shorten
from grader.wire import ClassName, DType, NamedTuple, Opaque, Record, is_sparse, library_of, zones

__all__ = ["as_code", "brief", "ordinal", "type_of"]

_TYPES: list[tuple[Any, str]] = [
    (type(None), "None"),
    (DType, "a dtype"),
    (ClassName, "a type"),
    (str, "a string"),
    (PurePath, "a path"),
    (NamedTuple, "a named tuple"),
    (Record, "an object with fields"),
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
    if is_drawing(value):
        return "a plot"
    if is_sparse(value):
        return "a sparse matrix"
    if isinstance(value, (pd.Series, pd.DataFrame)) and (library := library_of(value)) != "pandas":
        return f"a {library} {'Table' if library == 'datascience' else type(value).__name__}"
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
        if isinstance(value, (DType, ClassName, PurePath)):
            return shorten(str(value), self.maxstring)
        if isinstance(value, (Record, NamedTuple)):
            fields = list((value._values if isinstance(value, Record) else value._asdict()).items())
            shown = [f"{name[:30]}={self.repr1(item, level - 1)}" for name, item in fields[:6] if level > 0]
            return f"{value._class}({', '.join(shown if len(shown) == len(fields) else [*shown, '...'])})"
        if isinstance(value, dt.datetime) and value.tzinfo:  # its repr would be cut before the zone
            return f"{value} ({zones.name_of(value.tzinfo) or value.tzname()})"
        if isinstance(value, np.ndarray) and value.ndim and max(value.shape) < 100 and value.size < 100:
            return super().repr1(value.tolist(), level)
        if hasattr(value, "shape") and not pd.api.types.is_scalar(value):
            return f"{type_of(value)} of shape {value.shape}"
        return type_of(value, named=True) if isinstance(value, Opaque) else super().repr1(value, level)


_brief = _Brief()
_brief.maxlevel, _brief.maxstring, _brief.maxother = 3, 60, 60


def brief(value: Any) -> str:
    return shorten(_brief.repr(value), 120)


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"
