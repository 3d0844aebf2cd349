"""Decoding trusts nothing. It builds only the types listed here, and no larger than the bytes received."""

import contextlib
import datetime as dt
import json
import math
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from grader.wire import other_tables, zones
from grader.wire.building import frame_of, index_of, nullable_of, series_of, text_of
from grader.wire.forms import LIBRARY, MAX_DEPTH, ClassName, DType, NamedTuple, Opaque, Record, WireError

MAX_ITEMS = 100_000_000  # that a shape or a range may declare

_DTYPE = re.compile(r"[<>|][biufcSU][1-9]\d{0,6}|[<>][mM]8(\[\w{1,3}\])?")
_EXTENSION = re.compile(r"period\[[\w-]+\]|interval")
_FREQUENCY = re.compile(r"-?\d{0,3}[A-Za-z]{1,4}(-[A-Z]{3})?")
_SPARSE = re.compile(r"(csr|csc|coo)_(matrix|array)")
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_FROM_TEXT: dict[str, Any] = {
    "int": lambda text: int(text, 16),
    "bytes": bytes.fromhex,
    "complex": complex,
    "float32": np.float32,
    "decimal": Decimal,
    "path": PurePosixPath,
    "class": ClassName,
    "dtype": lambda name: DType(text_of(np.array([], object), name).dtype if name == "str" else name),
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
}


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


_loads = json.JSONDecoder(object_hook=_no_objects).decode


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
            case ["named" | "record" as tag, str(name), fields, values]:
                _require(all(type(field) is str for field in fields))
                named = dict(zip(fields, self.items(values, depth), strict=True))
                return NamedTuple.of(name[:80], named) if tag == "named" else Record(name[:80], named)
            case ["sparse", name, str(layout), [int(rows), int(columns)], parts]:
                matrix = _sparse(name, (rows, columns), *(self.column(part, depth) for part in parts))
                matrix.returned_as = layout[:3]  # formats other than csr and csc arrive as coo
                return matrix
            case ["series", index, values, name]:
                index, values = self.index(index, depth), self.column(values, depth)
                _require(len(values) == len(index))
                return series_of(values, index, self.value(name, depth))
            case ["frame", index, labels, columns]:
                index, labels = self.index(index, depth), self.index(labels, depth)
                columns = [self.column(column, depth) for column in columns]
                _require(len(columns) == len(labels) and all(len(column) == len(index) for column in columns))
                return frame_of(columns, index, labels)
            case ["converted", library, ["series" | "frame", *_] as table]:
                _require(library in other_tables.LIBRARIES)
                table = self.value(table, depth)
                table.attrs[LIBRARY] = library
                return table
            case ["range", start, stop, step, name]:
                _require(len(range(start, stop, step)) <= MAX_ITEMS)
                return pd.RangeIndex(start, stop, step, name=self.value(name, depth))
            case ["index", values, name, frequency]:
                index = index_of(self.column(values, depth), self.value(name, depth))
                if isinstance(frequency, str) and _FREQUENCY.fullmatch(frequency):
                    with contextlib.suppress(ValueError):  # one with its own holidays has no full name
                        index.freq = frequency
                return index
            case ["multi", levels]:
                _require(all(level[0] == "index" for level in levels))
                return pd.MultiIndex.from_arrays(self.items(levels, depth))
            case ["objects", shape, items]:
                _require(_size(shape) == len(items))
                return np.fromiter(self.items(items, depth), object, len(items)).reshape(shape)
            case ["extension", name, items]:
                objects = np.fromiter(self.items(items, depth), object, len(items))
                if name in ("str", "string"):
                    _require({str, type(None)}.issuperset(map(type, items)))
                    return text_of(objects, name)
                return pd.array(objects, dtype=name) if _EXTENSION.fullmatch(name) else objects
            case ["categorical", codes, categories, ordered]:
                _require(categories[0] != "range" or len(range(*categories[1:4])) <= len(self.data) + 10_000)
                codes, categories = self.column(codes, depth), self.index(categories, depth)
                return pd.Categorical.from_codes(codes, categories, bool(ordered))
            case ["nullable", cells, missing]:
                return nullable_of(self.column(cells, depth), self.column(missing, depth))
            case ["zoned", values, zone]:
                return _in_zone(pd.DatetimeIndex(self.column(values, depth)), zone).array
        return self.scalar(node, depth)

    def scalar(self, node: Any, depth: int) -> Any:
        match node:
            case [tag, str(text)] if tag in _FROM_TEXT:
                return _FROM_TEXT[tag](text)
            case ["datetime", str(text), str(zone)]:
                return _with_zone(dt.datetime.fromisoformat(text), zone)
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
            case ["opaque", str(name), str(state)]:
                return Opaque(name[:80], state)
        raise WireError("unknown tag")

    def items(self, items: Any, depth: int) -> list[Any]:
        _require(type(items) is list)
        if list not in set(map(type, items)):
            return items
        return [self.value(item, depth) if type(item) is list else item for item in items]

    def index(self, node: Any, depth: int) -> pd.Index:
        _require(node[0] in ("range", "index", "multi"))
        return self.value(node, depth)

    def column(self, node: Any, depth: int) -> Any:
        _require(node[0] in ("array", "objects", "extension", "categorical", "nullable", "zoned"))
        values = self.value(node, depth)
        _require(values.ndim == 1)
        return values


def _sparse(name: str, shape: tuple[int, int], cells: Any, first: Any, second: Any) -> Any:
    """SciPy's compiled code trusts the positions, so they are checked before it sees them."""
    import scipy.sparse

    _require(_SPARSE.fullmatch(name) and 0 <= min(shape) <= max(shape) < 2**31)
    _require(all(type(part) is np.ndarray and part.dtype.isnative for part in (cells, first, second)))
    _require(cells.dtype.kind in "biufc" and cells.dtype != np.float16)
    _require(first.dtype.kind == second.dtype.kind == "i" and len(cells) == len(first))
    rows, columns = shape[::-1] if name.startswith("csc") else shape
    if name.startswith("coo"):
        _require(_all_below(first, rows) and _all_below(second, columns) and len(second) == len(cells))
        return getattr(scipy.sparse, name)((cells, (first, second)), shape)
    _require(_all_below(first, columns) and len(second) == rows + 1)
    _require(second[0] == 0 and second[-1] == len(cells) and (second[:-1] <= second[1:]).all())
    return getattr(scipy.sparse, name)((cells, first, second), shape)


def _all_below(positions: np.ndarray, length: int) -> bool:
    return not len(positions) or 0 <= int(positions.min()) <= int(positions.max()) < length


def _in_zone(moment: Any, zone: str | int) -> Any:
    if zone == "":
        return moment
    _require(isinstance(zone, int) or zones.NAME.fullmatch(zone))
    _require(not np.any((moment.year < 2) | (moment.year > 9998)))  # pandas cannot show these in a zone
    known = dt.timezone(dt.timedelta(seconds=zone)) if isinstance(zone, int) else zone
    return moment.tz_localize("UTC").tz_convert(known)


def _with_zone(moment: dt.datetime, zone: str) -> dt.datetime:
    """`moment` has a fixed offset. It keeps that if the zone has another at that time of day."""
    if not zone:
        return moment
    _require(zones.NAME.fullmatch(zone))
    readings = (moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    return next((each for each in readings if each.utcoffset() == moment.utcoffset()), moment)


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
