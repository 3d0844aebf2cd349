"""Encoding runs beside the student's code. It only reads a value, and never runs through an iterator."""

import datetime as dt
import json
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from grader.text import digest
from grader.wire import building, other_tables, zones
from grader.wire.attributes import attributes_of, fields_of
from grader.wire.forms import (
    LIBRARY,
    MAX_DEPTH,
    ClassName,
    DType,
    NamedTuple,
    Opaque,
    Record,
    WireError,
    is_sparse,
)

_PLAIN = {type(None), bool, float, str}
_LONGEST_RANGE = 10_000_000
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def encode(value: Any, strict: bool = False) -> bytes:
    """With `strict`, what is not data is an error and not an Opaque."""
    encoder = _Encoder(strict)
    return encoder.framed(encoder.value(value, 0))


class _TooDeep(WireError):
    pass


class _Encoder:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.arrays: list[bytes] = []
        self.in_record = False

    def framed(self, node: Any) -> bytes:
        tree = _dumps(node).encode()
        return b"".join([len(tree).to_bytes(4), tree, *self.arrays])

    def value(self, value: Any, depth: int) -> Any:
        if type(value) in _PLAIN:
            return value
        if depth > MAX_DEPTH:
            raise _TooDeep(f"the value is nested more than {MAX_DEPTH} deep")
        depth += 1
        match value:
            case int():
                return value if int.bit_length(value) < 1000 else ["int", hex(value)]
            case np.ndarray():
                return self.array(value, depth)
            case tuple() if isinstance(value, NamedTuple):
                return ["named", value._class, self.items(value._fields, depth), self.items(value, depth)]
            case tuple() if len(fields := getattr(type(value), "_fields", ())) == len(value) > 0:
                return ["named", type(value).__name__, self.items(fields, depth), self.items(value, depth)]
            case list() | tuple():
                return ["list" if isinstance(value, list) else "tuple", self.items(value, depth)]
            case set() | frozenset():
                return ["set" if isinstance(value, set) else "frozenset", self.items(in_order(value), depth)]
            case np.floating() if isinstance(value, np.float32):  # it is compared less strictly
                return ["float32", repr(float(value))]
            case np.number() | np.bool_() if not isinstance(value, np.timedelta64):
                return float(value) if isinstance(value, np.floating) else self.value(value.item(), depth)
            case pd.Series() | pd.DataFrame():
                return self.table(value, value.attrs.get(LIBRARY), depth)
            case pd.Index():
                return self.index(value, depth)
            case pd.api.extensions.ExtensionArray():
                return self.column(pd.Series(value), depth)
        if (node := self.scalar(value, depth)) is not None:
            return node
        # These come before mappings, which a datascience Table and a dok matrix claim to be.
        if is_sparse(value):
            return self.sparse(value, depth)
        if other := other_tables.converted(value):
            return self.table(other[1], other[0], depth)
        if isinstance(value, Mapping):
            return ["dict", self.items(value.keys(), depth), self.items(value.values(), depth)]
        if isinstance(value, range) and value[_LONGEST_RANGE:]:
            return self.opaque(Opaque("range", digest(repr(value))))
        if isinstance(value, (range, deque, KeysView, ValuesView, ItemsView)):
            return ["list", self.items(value, depth)]
        return self.record(value, depth)

    def items(self, items: Any, depth: int) -> list[Any]:
        items = list(items)
        if _PLAIN.issuperset(map(type, items)):  # far faster, for a long column of text
            return items
        return [item if type(item) in _PLAIN else self.value(item, depth) for item in items]

    def scalar(self, value: Any, depth: int) -> Any:
        if isinstance(value, (np.datetime64, np.timedelta64)):
            value = pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value)
        if value is pd.NaT or value is pd.NA:
            return ["missing", value is pd.NaT]
        match value:
            case np.dtype() | pd.api.extensions.ExtensionDtype() | DType():
                return ["dtype", str(value)]
            case type() | ClassName():
                return ["class", f"<class {value.__name__}>" if isinstance(value, type) else value]
            case str() | float():
                return value
            case pd.Timestamp():
                return [
                    "timestamp",
                    self.array(np.array(value.asm8), depth),
                    zones.described(value.tz, value),
                ]
            case pd.Timedelta():
                return ["timedelta", self.array(np.array(value.asm8), depth)]
            case dt.timedelta():
                return ["duration", value.days, value.seconds, value.microseconds]
            case dt.datetime():
                return ["datetime", value.isoformat(), zones.name_of(value.tzinfo)]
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
            case PurePath():
                return ["path", value.as_posix()]
        return None

    def record(self, value: Any, depth: int) -> Any:
        if (fields := fields_of(value)) is None:
            return self.opaque(value)
        name = value._class if type(value) is Record else type(value).__name__
        outermost, sent = not self.in_record, len(self.arrays)
        self.in_record = True
        try:
            return ["record", name, self.items(fields, depth), self.items(fields.values(), depth)]
        except _TooDeep:  # a long linked list, or a graph with a cycle
            if not outermost or self.strict:
                raise
            del self.arrays[sent:]
            return self.opaque(value)
        finally:
            self.in_record = not outermost

    def opaque(self, value: Any) -> Any:
        name = value.type_name if type(value) is Opaque else type(value).__name__
        if self.strict:
            raise WireError(f"the {name} object is not data")
        return ["opaque", name, value.state if type(value) is Opaque else _State().of(value)]

    def array(self, array: np.ndarray, depth: int) -> Any:
        if type(array) is not np.ndarray:
            masked = isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array)
            kind = float if array.dtype.kind in "biuf" else object
            array = np.ma.filled(array.astype(kind), np.nan) if masked else np.asarray(array)
        if array.dtype.kind not in "biufcSUmM" or not array.itemsize:
            return ["objects", array.shape, self.items(array.ravel().tolist(), depth)]
        self.arrays.append(array.tobytes())
        return ["array", array.shape, array.dtype.str]

    def sparse(self, matrix: Any, depth: int) -> Any:
        if len(matrix.shape) != 2:
            return self.array(matrix.toarray(), depth)
        layout = matrix.format if matrix.format in ("csr", "csc") else "coo"
        # SciPy sorts and merges entries in place whenever it likes, so a copy is put in one standard order.
        tidy = matrix.asformat(layout, copy=True)
        tidy.sum_duplicates()
        places = (tidy.row, tidy.col) if layout == "coo" else (tidy.indices, tidy.indptr)
        name = f"{layout}_{'matrix' if hasattr(matrix, 'getformat') else 'array'}"
        return [
            "sparse",
            name,
            getattr(matrix, "returned_as", matrix.format),
            [int(n) for n in matrix.shape],
            self.items([tidy.data, *places], depth),
        ]

    def table(self, table: Any, library: str | None, depth: int) -> Any:
        index = self.index(table.index, depth)
        if isinstance(table, pd.Series):
            node = ["series", index, self.column(table, depth), self.value(table.name, depth)]
        else:
            labels = self.index(table.columns, depth)
            node = ["frame", index, labels, [self.column(column, depth) for _, column in table.items()]]
        return ["converted", library, node] if library else node

    def column(self, column: Any, depth: int) -> Any:
        """The values of a Series or an Index."""
        dtype = column.dtype
        if isinstance(dtype, np.dtype):
            return self.array(column.values, depth)
        if isinstance(dtype, pd.CategoricalDtype):
            codes = self.array(column.array.codes, depth)
            return ["categorical", codes, self.index(dtype.categories, depth), bool(dtype.ordered)]
        if isinstance(dtype, pd.DatetimeTZDtype):
            zone = zones.described(dtype.tz, next(iter(column.dropna()[:1].tolist()), None))
            return ["zoned", self.array(column.array.tz_convert(None).to_numpy(), depth), zone]
        if isinstance(
            column.array, (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
        ):
            return ["nullable", *self.items(building.nullable_parts(column.array), depth)]
        if isinstance(dtype, pd.StringDtype):
            return [
                "extension",
                dtype.name,
                self.items(column.to_numpy(object, na_value=None).tolist(), depth),
            ]
        name = "interval" if isinstance(dtype, pd.IntervalDtype) else dtype.name
        return ["extension", name, self.items(column.tolist(), depth)]

    def index(self, index: pd.Index, depth: int) -> Any:
        if isinstance(index, pd.RangeIndex):
            return ["range", index.start, index.stop, index.step, self.value(index.name, depth)]
        if isinstance(index, pd.MultiIndex):
            return ["multi", [self.index(index.get_level_values(n), depth) for n in range(index.nlevels)]]
        frequency = index.freqstr if isinstance(index, (pd.DatetimeIndex, pd.TimedeltaIndex)) else None
        return ["index", self.column(index, depth), self.value(index.name, depth), frequency]


class _State(_Encoder):
    """Digests an object's attributes. Other objects wait in a queue, so cycles and long chains end."""

    def __init__(self) -> None:
        super().__init__(strict=False)
        self.queue: list[Any] = []
        self.numbers: dict[int, int] = {}

    def of(self, value: Any) -> str:
        self.record(value, 0)
        try:
            return digest(self.framed([self.value(attributes_of(each), 0) for each in self.queue]))
        except _TooDeep:
            return ""

    def record(self, value: Any, depth: int) -> Any:
        if id(value) not in self.numbers:
            self.numbers[id(value)] = len(self.queue)
            self.queue.append(value)
        return ["object", type(value).__name__, self.numbers[id(value)]]


def in_order(items: Any) -> list[Any]:
    """The items of a set, in an order that is the same in every process."""
    if len(kinds := set(map(type, items))) == 1 and kinds <= {int, str}:
        return sorted(items)
    return sorted(items, key=_outline)


def _outline(item: Any) -> bytes:
    """An object counts by its simple attributes only, since the others may lead back to the set."""
    state = _State()
    simple = [each for each in attributes_of(item).values() if isinstance(each, (int, float, str, tuple))]
    return state.framed(state.value([item, simple], 0))
