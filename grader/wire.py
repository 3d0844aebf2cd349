"""Python, numpy and pandas values as bytes: a JSON tree, then the raw arrays.

Decoding trusts nothing. It builds only the types listed here, and no larger than the bytes received.
"""

import datetime as dt
import json
import math
import re
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

MAX_DEPTH = 50
MAX_ITEMS = 100_000_000  # that a shape or a range may declare

_TEXT = pd.Series([""]).dtype
_PLAIN = {type(None), bool, float, str}
_DTYPE = re.compile(r"[<>|][biufcSU][1-9]\d{0,6}|[<>][mM]8(\[\w{1,3}\])?")
_EXTENSION = re.compile(r"U?Int\d+|Float\d+|boolean|string|period\[[\w-]+\]|interval")
_TIME_ZONE = re.compile(r"(?!dateutil)[A-Za-z][\w+:-]*(/[\w+-]+){0,2}")
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_FROM_TEXT: dict[str, Any] = {
    "int": lambda text: int(text, 16),
    "bytes": bytes.fromhex,
    "complex": complex,
    "float32": np.float32,
    "decimal": Decimal,
    "datetime": dt.datetime.fromisoformat,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
}


class WireError(Exception):
    pass


@dataclass(frozen=True)
class Opaque:
    """An object that is not data. It equals nothing that a reference returns."""

    type_name: str


def encode(value: Any, strict: bool = False) -> bytes:
    """With `strict`, what is not data is an error and not an Opaque."""
    encoder = _Encoder(strict)
    tree = _dumps(encoder.value(value, 0)).encode()
    return b"".join([len(tree).to_bytes(4), tree, *encoder.arrays])


def decode(data: bytes) -> Any:
    try:
        end = 4 + int.from_bytes(data[:4])
        return _Decoder(data, end).value(_loads(data[4:end].decode()), 0)
    except MemoryError:
        raise
    except Exception as error:
        raise WireError(f"malformed value ({type(error).__name__})") from error


def _no_objects(_: Any) -> None:
    raise WireError("the tree has no JSON objects")


_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder(object_hook=_no_objects).decode


class _Encoder:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.arrays: list[bytes] = []

    def value(self, value: Any, depth: int) -> Any:
        if type(value) in _PLAIN:
            return value
        if depth > MAX_DEPTH:
            raise WireError(f"the value is nested more than {MAX_DEPTH} deep")
        depth += 1
        if isinstance(value, int):
            return value if int.bit_length(value) < 1000 else ["int", hex(value)]
        if isinstance(value, np.ndarray):
            return self.array(value, depth)
        for tag, container in _CONTAINERS.items():
            if isinstance(value, container):
                return [tag, self.items(value, depth)]
        if isinstance(value, (np.number, np.bool_)) and not isinstance(value, np.timedelta64):
            if isinstance(value, np.float32):  # it is compared less strictly
                return ["float32", repr(float(value))]
            return float(value) if isinstance(value, np.floating) else self.value(value.item(), depth)
        if isinstance(value, (dict, Mapping)):
            return ["dict", self.items(value.keys(), depth), self.items(value.values(), depth)]
        if isinstance(value, pd.Series):
            index = self.index(value.index, depth)
            return ["series", index, self.column(value, depth), self.value(value.name, depth)]
        if isinstance(value, pd.DataFrame):
            labels = [self.index(value.index, depth), self.index(value.columns, depth)]
            return ["frame", *labels, [self.column(column, depth) for _, column in value.items()]]
        if isinstance(value, pd.Index):
            return self.index(value, depth)
        if isinstance(value, pd.api.extensions.ExtensionArray):
            return self.column(pd.Series(value), depth)
        if isinstance(value, (range, deque, KeysView, ValuesView, ItemsView)):
            return ["list", self.items(value, depth)]
        if type(value).__module__.startswith("scipy.sparse"):
            return self.array(value.toarray(), depth)
        return self.scalar(value, depth)

    def items(self, items: Any, depth: int) -> list[Any]:
        return [item if type(item) in _PLAIN else self.value(item, depth) for item in items]

    def scalar(self, value: Any, depth: int) -> Any:
        if isinstance(value, (np.datetime64, np.timedelta64)):
            value = pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value)
        if value is pd.NaT or value is pd.NA:
            return ["missing", value is pd.NaT]
        match value:
            case str() | float():
                return value
            case pd.Timestamp():
                return ["timestamp", self.array(np.array(value.asm8), depth), _zone(value.tz)]
            case pd.Timedelta():
                return ["timedelta", self.array(np.array(value.asm8), depth)]
            case dt.timedelta():
                return ["duration", value.days, value.seconds, value.microseconds]
            case dt.datetime():
                return ["datetime", value.isoformat()]
            case dt.date() | dt.time():
                return ["date" if isinstance(value, dt.date) else "time", value.isoformat()]
            case pd.Period():
                return ["period", value.ordinal, value.freqstr]
            case pd.Interval():
                return ["interval", self.items([value.left, value.right, value.closed], depth)]
            case Fraction():
                return ["fraction", self.items(value.as_integer_ratio(), depth)]
            case Decimal() | complex():
                return ["decimal" if isinstance(value, Decimal) else "complex", str(value)]
            case bytes() | bytearray():
                return ["bytes", value.hex()]
            case np.dtype() | pd.api.extensions.ExtensionDtype():
                return str(value)
            case type():
                return f"<class {value.__name__}>"
        name = value.type_name if type(value) is Opaque else type(value).__name__
        if self.strict:
            raise WireError(f"a {name} is not data")
        return ["opaque", name]

    def array(self, array: np.ndarray, depth: int) -> Any:
        if type(array) is not np.ndarray:
            masked = isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array)
            array = np.ma.filled(array.astype(float), np.nan) if masked else np.asarray(array)
        if array.dtype.kind not in "biufcSUmM" or not array.itemsize:
            return ["objects", array.shape, self.items(array.ravel().tolist(), depth)]
        self.arrays.append(array.tobytes())
        return ["array", array.shape, array.dtype.str]

    def column(self, column: Any, depth: int) -> Any:
        """The values of a Series or an Index."""
        dtype = column.dtype
        if isinstance(dtype, np.dtype):
            return self.array(column.values, depth)
        if isinstance(dtype, pd.CategoricalDtype):
            codes = self.array(column.array.codes, depth)
            return ["categorical", codes, self.index(dtype.categories, depth), bool(dtype.ordered)]
        if isinstance(dtype, pd.DatetimeTZDtype):
            return ["zoned", self.array(column.array.tz_convert(None).to_numpy(), depth), _zone(dtype.tz)]
        name = "interval" if isinstance(dtype, pd.IntervalDtype) else dtype.name
        return ["extension", name, self.items(column.tolist(), depth)]

    def index(self, index: pd.Index, depth: int) -> Any:
        if isinstance(index, pd.RangeIndex):
            return ["range", index.start, index.stop, index.step, self.value(index.name, depth)]
        if isinstance(index, pd.MultiIndex):
            return ["multi", [self.index(index.get_level_values(n), depth) for n in range(index.nlevels)]]
        regular = isinstance(index, pd.DatetimeIndex) and index.freq is not None
        return ["index", self.column(index, depth), self.value(index.name, depth), regular]


def _zone(zone: Any) -> str:
    return "" if zone is None else str(zone) if _TIME_ZONE.fullmatch(str(zone)) else "UTC"


class _Decoder:
    def __init__(self, data: bytes, position: int) -> None:
        self.data = data
        self.position = position

    def value(self, node: Any, depth: int) -> Any:
        if type(node) is not list:
            return node
        _require(depth <= 2 * MAX_DEPTH)
        depth += 1
        match node:
            case ["array", shape, dtype]:
                _require(_DTYPE.fullmatch(dtype))
                array = np.frombuffer(self.data, dtype, _size(shape), self.position)
                self.position += array.nbytes
                _require(array.dtype.kind != "U" or array.view(dtype[0] + "u4").max(initial=0) < 0x110000)
                return array.reshape(shape).copy()
            case ["dict", keys, values]:
                return dict(zip(_hashable(self.items(keys, depth)), self.items(values, depth), strict=True))
            case [tag, items] if tag in _CONTAINERS:
                items = self.items(items, depth)
                return _CONTAINERS[tag](_hashable(items) if tag.endswith("set") else items)
            case ["series", index, values, name]:
                index, values = self.index(index, depth), self.column(values, depth)
                _require(len(values) == len(index))
                return pd.Series(values, index, _kept(values), self.value(name, depth), copy=False)
            case ["frame", index, labels, columns]:
                return self.frame(self.index(index, depth), self.index(labels, depth), columns, depth)
            case ["range", start, stop, step, name]:
                _require(len(range(start, stop, step)) <= MAX_ITEMS)
                return pd.RangeIndex(start, stop, step, name=self.value(name, depth))
            case ["index", values, name, regular]:
                values = self.column(values, depth)
                index = pd.Index(values, _kept(values), name=self.value(name, depth), tupleize_cols=False)
                return pd.DatetimeIndex(index, freq="infer") if regular else index
            case ["multi", levels]:
                _require(all(level[0] == "index" for level in levels))
                return pd.MultiIndex.from_arrays(self.items(levels, depth))
            case ["objects", shape, items]:
                _require(_size(shape) == len(items))
                return np.fromiter(self.items(items, depth), object, len(items)).reshape(shape)
            case ["extension", name, items]:
                objects = np.fromiter(self.items(items, depth), object, len(items))
                if name == "str":  # whatever this version of pandas keeps text in
                    return pd.array(objects, _TEXT) if _TEXT.name == "str" else objects
                return pd.array(objects, dtype=name) if _EXTENSION.fullmatch(name) else objects
            case ["categorical", codes, categories, ordered]:
                _require(categories[0] != "range" or len(range(*categories[1:4])) <= len(self.data) + 10_000)
                codes, categories = self.column(codes, depth), self.index(categories, depth)
                return pd.Categorical.from_codes(codes, categories, bool(ordered))
            case ["zoned", values, zone]:
                return _in_zone(pd.DatetimeIndex(self.column(values, depth)), zone).array
        return self.scalar(node, depth)

    def scalar(self, node: Any, depth: int) -> Any:
        match node:
            case [tag, str(text)] if tag in _FROM_TEXT:
                return _FROM_TEXT[tag](text)
            case ["missing", is_time]:
                return pd.NaT if is_time else pd.NA
            case ["timestamp", ["array", [], _] as moment, zone]:
                return _in_zone(pd.Timestamp(self.value(moment, depth)[()]), zone)
            case ["timedelta", ["array", [], _] as length]:
                return pd.Timedelta(self.value(length, depth)[()])
            case ["duration", days, seconds, microseconds]:
                return dt.timedelta(days, seconds, microseconds)
            case ["period", int(ordinal), str(frequency)]:
                return pd.Period(ordinal=ordinal, freq=frequency)
            case ["interval", parts]:
                return pd.Interval(*self.items(parts, depth))
            case ["fraction", parts]:
                top, bottom = self.items(parts, depth)
                _require(top.bit_length() + bottom.bit_length() < 100_000)
                return Fraction(top, bottom)
            case ["opaque", str(name)]:
                return Opaque(name[:80])
        raise WireError("unknown tag")

    def items(self, items: Any, depth: int) -> list[Any]:
        _require(type(items) is list)
        return [self.value(item, depth) if type(item) is list else item for item in items]

    def index(self, node: Any, depth: int) -> pd.Index:
        _require(node[0] in ("range", "index", "multi"))
        return self.value(node, depth)

    def column(self, node: Any, depth: int) -> Any:
        _require(node[0] in ("array", "objects", "extension", "categorical", "zoned"))
        values = self.value(node, depth)
        _require(values.ndim == 1)
        return values

    def frame(self, index: pd.Index, labels: pd.Index, nodes: Any, depth: int) -> pd.DataFrame:
        columns = [self.column(node, depth) for node in nodes]
        _require(len(columns) == len(labels) and all(len(column) == len(index) for column in columns))
        if len({column.dtype for column in columns}) == 1 and isinstance(columns[0], np.ndarray):
            return pd.DataFrame(np.array(columns).T, index, labels, _kept(columns[0]), copy=False)
        kept = [pd.Series(column, dtype=object) if _kept(column) else column for column in columns]
        frame = pd.DataFrame(dict(enumerate(kept)), pd.RangeIndex(len(index)))
        frame.index, frame.columns = index, labels
        return frame


def _kept(values: Any) -> Any:
    """The dtype to insist on: pandas would otherwise infer another for objects."""
    return object if values.dtype == object else None


def _in_zone(moment: Any, zone: str) -> Any:
    _require(not zone or _TIME_ZONE.fullmatch(zone))
    if not zone:
        return moment
    _require(not np.any((moment.year < 2) | (moment.year > 9998)))  # pandas cannot show these in a zone
    return moment.tz_localize("UTC").tz_convert(zone)


def _size(shape: list[int]) -> int:
    _require(len(shape) <= 32 and all(type(length) is int and length >= 0 for length in shape))
    _require(math.prod(length or 1 for length in shape) <= (MAX_ITEMS if all(shape) else 1_000_000))
    return math.prod(shape)


def _hashable(keys: list[Any]) -> list[Any]:
    """Keys made to collide would take quadratic time to insert."""
    _require(len(keys) <= 1000 + 20 * len(set(map(hash, keys))))
    return keys


def _require(condition: object) -> None:
    if not condition:
        raise WireError("out of bounds")
