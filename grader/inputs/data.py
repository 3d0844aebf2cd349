"""Data whose own pickle would differ from run to run, or would not open under another version."""

import datetime as dt
import pathlib
import types
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from grader.inputs import rebuilding
from grader.wire import building, is_sparse, other_tables, zones
from grader.wire.encoding import in_order

Recipe = tuple[
    Any, ...
]  # as `__reduce__` gives it: a function, its arguments, and perhaps a state to set later

_VIEWS: dict[type, str] = {type(getattr({}, method)()): method for method in ("keys", "values", "items")}


def filled(
    make: Callable[..., Any], arguments: tuple[Any, ...], fill: Callable[..., None], state: Any
) -> Recipe:
    """`make(*arguments)`, then `fill(made, state)`. The state may refer to the object itself."""
    return make, arguments, state, None, None, fill


def recipe_for(value: Any) -> Recipe | None:
    library = type(value).__module__.partition(".")[0]
    if library == "numpy":
        return _numpy(value)
    if library == "pandas":
        return _pandas_table(value) or _pandas_cells(value)
    if library == "babypandas" and (other := other_tables.converted(value)):
        return rebuilding.babypandas, (type(value).__name__, other[1])
    if is_sparse(value):
        return _sparse(value)
    match value:
        case set():
            state = (in_order(value), getattr(value, "__dict__", {}))
            return filled(type(value), (), rebuilding.fill_set, state)
        case frozenset():
            return type(value), (in_order(value),)
        case pathlib.Path():
            return rebuilding.call, ("pathlib", "Path", value.as_posix())
        case pathlib.PurePath():
            return rebuilding.call, ("pathlib", type(value).__name__, str(value))
        case types.MappingProxyType():
            return rebuilding.mapping_proxy, (dict(value),)
        case dt.tzinfo() if library == "dateutil" and zones.name_of(value):
            return rebuilding.call, ("dateutil.tz", "gettz", zones.name_of(value))
    for kind, method in _VIEWS.items():
        if isinstance(value, kind):
            return rebuilding.view, (dict(value.mapping), method)  # type: ignore[attr-defined]
    return None


def _numpy(value: Any) -> Recipe | None:
    if type(value) is np.ndarray and value.dtype.kind in "biufcSUmM" and value.size and value.itemsize:
        order: Any = "F" if np.isfortran(value) else "C"
        return rebuilding.array, (value.tobytes(order), value.dtype.str, value.shape, order)
    if isinstance(value, np.random.Generator):
        seed: Any = value.bit_generator.seed_seq
        return rebuilding.generator, (value.bit_generator.state, seed.state)
    return None


def _pandas_table(value: Any) -> Recipe | None:
    recipe: Recipe
    match value:
        case pd.Series():
            recipe = building.series_of, (_cells(value), value.index, value.name)
        case pd.DataFrame():
            recipe = (
                building.frame_of,
                ([_cells(column) for _, column in value.items()], value.index, value.columns),
            )
        case pd.RangeIndex():
            return rebuilding.range_index, (value.start, value.stop, value.step, value.name)
        case pd.MultiIndex():
            return rebuilding.multi_index, (
                list(value.levels),
                list(map(np.asarray, value.codes)),
                list(value.names),
            )
        case pd.DatetimeIndex() | pd.TimedeltaIndex() if value.freq is not None:
            return rebuilding.regular_index, (_cells(value), value.name, value.freq)
        case pd.Index():
            return building.index_of, (_cells(value), value.name)
        case _:
            return None
    return filled(recipe[0], recipe[1], rebuilding.set_attrs, value.attrs) if value.attrs else recipe


def _cells(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _pandas_cells(value: Any) -> Recipe | None:
    match value:
        case pd.Categorical():
            return rebuilding.categorical, (value.codes, value.dtype)
        case pd.CategoricalDtype():
            return rebuilding.call, ("pandas", "CategoricalDtype", value.categories, value.ordered)
        case pd.arrays.IntegerArray() | pd.arrays.FloatingArray() | pd.arrays.BooleanArray():
            return building.nullable_of, building.nullable_parts(value)
        case pd.arrays.DatetimeArray() if value.tz is not None:
            return rebuilding.zoned, (value.tz_convert(None).to_numpy(), _zone(value.tz))
        case pd.Timestamp() if value.tz is not None:
            return rebuilding.timestamp, (np.array([value.asm8]), _zone(value.tz))
        case pd.arrays.PeriodArray():
            return rebuilding.periods, (value.asi8, value.freq)
        case pd.arrays.IntervalArray():
            return rebuilding.intervals, (value.left, value.right, value.closed)
        case pd.api.extensions.ExtensionArray() if isinstance(value.dtype, pd.StringDtype):
            return rebuilding.text, (value.to_numpy(object, na_value=None).tolist(), value.dtype.name)
    return None


def _zone(zone: dt.tzinfo) -> Any:
    """A zone that pandas made from a name travels as that name, since pandas 2 uses pytz and 3 does not."""
    name = zones.name_of(zone)
    return name if name and type(pd.DatetimeTZDtype(tz=name).tz).__module__ == type(zone).__module__ else zone


def _sparse(matrix: Any) -> Recipe:
    family = type(matrix).__name__.rpartition("_")[2]
    parts: Any
    if matrix.format in ("csr", "csc", "bsr"):
        layout, parts = matrix.format, (matrix.data, matrix.indices, matrix.indptr)
    elif matrix.format == "dia":
        layout, parts = "dia", (matrix.data, matrix.offsets)
    else:
        entries = matrix.tocoo()
        layout, parts = "coo", (entries.data, getattr(entries, "coords", None) or (entries.row, entries.col))
    return rebuilding.sparse, (f"{layout}_{family}", parts, matrix.shape, matrix.format)
