"""The functions that packed inputs call to make their objects again. Kits hold these names."""

import ast
import collections
import dataclasses
import enum
import functools
import importlib
import pickle
import sys
import types
from typing import Any

import numpy as np
import pandas as pd

from grader.wire import building


def version_of(library: str) -> str:
    """Its first two numbers."""
    return ".".join(str(getattr(sys.modules[library], "__version__", "")).split(".")[:2])


def named(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def call(module: str, name: str, *arguments: Any) -> Any:
    """By its public name, since the module that defines a class changes between versions."""
    return named(module, name)(*arguments)


def module(name: str, parts: list[str]) -> types.ModuleType:
    for part in parts:
        importlib.import_module(part)
    return importlib.import_module(name)


def flat_list(pickled: bytes, nans: list[int]) -> list[Any]:
    items = pickle.loads(pickled)
    for position in nans:
        items[position] = np.nan
    return items


def array(cells: bytes, dtype: str, shape: tuple[int, ...], order: Any) -> np.ndarray:
    return np.frombuffer(cells, dtype).reshape(shape, order=order).copy(order)


def generator(state: dict[str, Any], seed: dict[str, Any]) -> np.random.Generator:
    bits = getattr(np.random, state["bit_generator"])(np.random.SeedSequence(**seed))
    bits.state = state
    return np.random.Generator(bits)


def text(cells: list[str | None], dtype: str) -> Any:
    return building.text_of(np.fromiter(cells, object, len(cells)), dtype)


def zoned(moments: np.ndarray, zone: Any) -> Any:
    return pd.DatetimeIndex(moments).tz_localize("UTC").tz_convert(zone).array


def timestamp(moment: np.ndarray, zone: Any) -> pd.Timestamp:
    return zoned(moment, zone)[0]


def periods(ordinals: np.ndarray, frequency: Any) -> Any:
    return pd.arrays.PeriodArray(ordinals, pd.PeriodDtype(frequency))


def intervals(left: pd.Index, right: pd.Index, closed: str) -> Any:
    return pd.arrays.IntervalArray.from_arrays(left, right, closed)


def categorical(codes: np.ndarray, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=dtype)


def regular_index(values: Any, name: Any, frequency: Any) -> pd.Index:
    index = building.index_of(values, name)
    index.freq = frequency
    return index


def range_index(start: int, stop: int, step: int, name: Any) -> pd.RangeIndex:
    return pd.RangeIndex(start, stop, step, name=name)


def multi_index(levels: list[pd.Index], codes: list[np.ndarray], names: list[Any]) -> pd.MultiIndex:
    return pd.MultiIndex(levels, codes, names=names, verify_integrity=False)


def set_attrs(table: Any, attrs: dict[Any, Any]) -> None:
    table.attrs = attrs


def sparse(name: str, parts: Any, shape: tuple[int, ...], layout: str) -> Any:
    return call("scipy.sparse", name, parts, shape).asformat(layout)


def babypandas(name: str, table: Any) -> Any:
    return named("babypandas", name)(data=table)


def view(mapping: dict[Any, Any], method: str) -> Any:
    return getattr(mapping, method)()


def mapping_proxy(mapping: dict[Any, Any]) -> Any:
    return types.MappingProxyType(mapping)


def fill_set(empty: set[Any], state: tuple[list[Any], dict[str, Any]]) -> None:
    items, attributes = state
    set.update(empty, items)
    set_attributes(empty, attributes)


def set_attributes(target: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def cell() -> types.CellType:
    return types.CellType()


def cached(function: Any, settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)


def function(source: str, owner: str, scope: dict[str, Any], cells: dict[str, types.CellType]) -> Any:
    code = compiled(source, owner, tuple(cells))
    return types.FunctionType(code, scope, closure=tuple(cells[name] for name in code.co_freevars))


@functools.lru_cache(maxsize=256)
def compiled(source: str, owner: str, shared: tuple[str, ...]) -> types.CodeType:
    """The code of one `def` or `lambda`, without running its decorators or its default values.

    It is compiled inside a function whose parameters are the variables that it shares with its maker,
    and inside a class called `owner`, which decides what a name such as `__secret` stands for.
    """
    tree: Any = ast.parse(f"class {owner}:\n def maker({', '.join(shared)}): pass")
    inner: Any = ast.parse(source).body[-1]
    inner = inner.body[0] if isinstance(inner, ast.If) else inner
    maker = tree.body[0].body[0]
    # Declared global, a recursive function goes on finding itself in its module.
    is_global = not isinstance(inner, ast.Expr) and inner.name not in shared
    maker.body = [ast.Global([inner.name]), inner] if is_global else [inner]
    code = compile(ast.fix_missing_locations(tree), "<given>", "exec", dont_inherit=True)
    for _ in range(3):
        code = [each for each in code.co_consts if isinstance(each, types.CodeType)][-1]
    return code


def fill_function(made: Any, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    used, attributes = state
    made.__globals__.update(used)
    set_attributes(made, attributes)


def plain_class(name: str, bases: tuple[type, ...], metaclass: type, body: dict[str, Any]) -> type:
    def fill(namespace: Any) -> None:
        for key, value in {"__module__": "__main__", **body}.items():
            namespace[key] = value

    return types.new_class(name, bases, {"metaclass": metaclass}, fill)


def named_tuple(name: str, fields: tuple[str, ...], defaults: list[Any]) -> type:
    return collections.namedtuple(name, fields, rename=True, defaults=defaults, module="__main__")


def data_class(plain: tuple[Any, ...], fields: dict[str, tuple[Any, Any]], options: dict[str, bool]) -> type:
    name, bases, metaclass, body = plain
    annotations = {field: kind for field, (kind, _) in fields.items()}
    declared = {field: dataclasses.field(**settings) for field, (_, settings) in fields.items()}
    made = plain_class(name, bases, metaclass, {**body, **declared, "__annotations__": annotations})
    return dataclasses.dataclass(**options)(made)


def students_or(ours: type, name: str) -> type:
    """The notebook's own class of this name, if it has one, so that `isinstance` and `==` hold there."""
    theirs = vars(sys.modules["__main__"]).get(name)
    if not isinstance(theirs, type) or theirs.__module__ != "__main__":
        return ours
    return theirs if _layout(theirs) == _layout(ours) else ours


def _layout(kind: Any) -> object:
    """What has to agree for an instance of one class to be made as an instance of the other."""
    members = set(kind.__members__) if issubclass(kind, enum.Enum) else None
    return members, getattr(kind, "_fields", None), set(getattr(kind, "__slots__", ()))


def fill_class(made: Any, state: tuple[dict[str, Any], dict[str, dict[str, Any]]]) -> None:
    if any(made is value for value in vars(sys.modules["__main__"]).values()):  # it is the notebook's own
        return
    attributes, members = state
    set_attributes(made, attributes)
    for name, value in attributes.items():
        if isinstance(value, functools.cached_property):
            value.__set_name__(made, name)
    for name, its_attributes in members.items():
        vars(made[name]).update(its_attributes)
