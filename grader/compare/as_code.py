"""Inputs as code that a student can paste."""

import collections
import datetime as dt
import enum
import math
import pathlib
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from grader.wire import is_sparse, other_tables, zones
from grader.wire.attributes import fields_of
from grader.wire.encoding import in_order

_LITERALS = (type(None), bool, int, str, bytes, bytearray, complex, range, slice, Decimal, Fraction)
_MOST_DEPTH = 20


def as_code(value: Any) -> str:
    """An expression that makes an input again, digit for digit, given the usual imports.

    What no expression can make, such as a function or a fitted model, is described in angle brackets.
    """
    return _Writer().code(value)


class _Writer:
    def __init__(self) -> None:
        self.depth = 0
        self.objects: set[int] = set()  # each is written out once, since they may refer to each other

    def code(self, value: Any) -> str:
        if type(value) in _LITERALS and not (isinstance(value, int) and value.bit_length() > 10_000):
            return repr(value)
        if self.depth > _MOST_DEPTH:
            return "..."
        self.depth += 1
        try:
            return self.table(value) or self.container(value) or self.other(value)
        finally:
            self.depth -= 1

    def call(self, name: str, /, *arguments: Any, **keywords: Any) -> str:
        named = (f"{keyword}={self.code(value)}" for keyword, value in keywords.items())
        return f"{name}({', '.join([*map(self.code, arguments), *named])})"

    def table(self, value: Any) -> str:
        match value:
            case pd.DataFrame():
                columns = ", ".join(
                    f"{self.code(name)}: {self.cells(column)}" for name, column in value.items()
                )
                return f"pd.DataFrame({{{columns}}}{self.index_argument(value.index)})"
            case pd.Series():
                name = "" if value.name is None else f", name={self.code(value.name)}"
                return f"pd.Series({self.cells(value)}{self.index_argument(value.index)}{name})"
            case pd.MultiIndex():
                return self.call("pd.MultiIndex.from_tuples", value.tolist(), names=list(value.names))
            case pd.DatetimeIndex() | pd.TimedeltaIndex() if value.freq is not None:
                return self.call(
                    f"pd.{type(value).__name__}", value.tolist(), freq=value.freqstr, name=value.name
                )
            case pd.Index():
                return f"pd.Index({self.cells(value)}, name={self.code(value.name)})"
            case pd.api.extensions.ExtensionArray():
                return f"pd.array({self.cells(pd.Series(value))})"
            case np.ma.MaskedArray():
                return self.call("np.ma.array", value.data, mask=np.ma.getmaskarray(value).tolist())
            case np.ndarray():
                usual = value.dtype in (np.int64, np.float64, bool) and value.size
                cells = self.code((value.astype(str) if value.dtype.kind in "mM" else value).tolist())
                dtype = value.dtype.descr if value.dtype.names else str(value.dtype)
                maker = "np.matrix" if isinstance(value, np.matrix) else "np.array"
                return f"{maker}({cells}{'' if usual else f', dtype={dtype!r}'})"
        if is_sparse(value) and len(value.shape) == 2:
            stored = value.tocoo(copy=True)
            parts = self.call(
                "", (stored.data, (stored.row.tolist(), stored.col.tolist())), shape=value.shape
            )
            return f"scipy.sparse.coo_{type(value).__name__.rpartition('_')[2]}{parts}.to{value.format}()"
        match other_tables.converted(value):
            case "datascience", table:
                return f"Table.from_df({self.code(table)})"
            case "babypandas", table:
                return f"bpd.{type(table).__name__}(data={self.code(table)})"
            case "polars", pd.Series():
                return self.call("pl.Series", value.name, value.to_list())
            case "polars", _:
                return self.call("pl.DataFrame", value.to_dict(as_series=False))
        return ""

    def cells(self, column: Any) -> str:
        cells, dtype = self.code(column.tolist()), column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind == "M":
            return f"pd.to_datetime({self.code(column.astype(str).tolist())})"
        if isinstance(dtype, pd.CategoricalDtype):
            return f"pd.Categorical({cells}, {self.code(dtype.categories.tolist())}, ordered={dtype.ordered})"
        if dtype.name in ("int64", "float64", "bool", "object", "str") or dtype.kind in "mM":
            return cells
        return f"{'np' if isinstance(dtype, np.dtype) else 'pd'}.array({cells}, dtype={dtype.name!r})"

    def index_argument(self, index: pd.Index) -> str:
        if isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index))):
            return ""
        plain = not any(index.names) and index.nlevels == 1 and getattr(index, "freq", None) is None
        return f", index={self.cells(index) if plain else self.code(index)}"

    def container(self, value: Any) -> str:
        name = type(value).__name__
        match value:
            case tuple() if hasattr(type(value), "_fields"):
                return self.call(name, **dict(zip(value._fields, value, strict=False)))  # type: ignore[attr-defined]
            case list():
                return f"[{', '.join(map(self.code, value))}]"
            case tuple():
                return f"({self.code(value[0])},)" if len(value) == 1 else self.call("", *value)
            case collections.defaultdict():
                return self.call(name, value.default_factory, dict(value))
            case dict():
                text = (
                    "{"
                    + ", ".join(f"{self.code(key)}: {self.code(item)}" for key, item in value.items())
                    + "}"
                )
                return text if type(value) is dict else f"{name}({text})"
            case set() if value:
                return "{" + ", ".join(map(self.code, in_order(value))) + "}"
            case set() | frozenset():
                return self.call(name, in_order(value))
            case collections.deque():
                return self.call(name, list(value), maxlen=value.maxlen)
        if name in ("dict_keys", "dict_values", "dict_items"):
            return f"{self.code(dict(value.mapping))}.{name.removeprefix('dict_')}()"
        return ""

    def other(self, value: Any) -> str:
        name = type(value).__name__
        if value is pd.NA or value is pd.NaT:
            return "pd.NA" if value is pd.NA else "pd.NaT"
        match value:
            case enum.Enum():
                return f"{name}.{value.name}"
            case int():
                return hex(value)
            case float() if not math.isfinite(value):
                return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
            case float():
                return repr(float(value))
            case np.datetime64() | np.timedelta64():
                return f"np.{name}({value.astype(np.int64)}, {np.datetime_data(value.dtype)[0]!r})"
            case np.generic():
                return self.code(value.item()) if not isinstance(value, np.longdouble) else repr(float(value))
            case pd.Timestamp() | pd.Timedelta() | pd.Period() | pd.Interval():
                return f"pd.{value!r}"
            case dt.datetime() if zone := zones.name_of(value.tzinfo):
                return f"{repr(value.replace(tzinfo=None))[:-1]}, tzinfo=ZoneInfo({zone!r}))"
            case dt.date() | dt.time() | dt.timedelta():
                return repr(value)
            case pathlib.PurePath():
                return self.call("Path", value.as_posix())
            case type():
                return value.__name__
        if (fields := fields_of(value)) is not None and id(value) not in self.objects:
            self.objects.add(id(value))
            return self.call(name, **fields)
        if callable(value) and isinstance(called := getattr(value, "__name__", None), str):
            return f"<the function {called.strip('<>')}>"
        return f"<a {name} object>"
