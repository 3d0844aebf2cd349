"""Functions and classes that the author wrote, taken apart into source text and data."""

import abc
import dataclasses
import dis
import enum
import functools
import types
import typing
from collections.abc import Iterator
from typing import Any

from grader.inputs import rebuilding
from grader.inputs.data import Recipe, filled
from grader.inputs.sources import Refused, Sources

_CACHED = type(functools.cache(print))
_READS_A_GLOBAL = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_DATACLASS_OPTIONS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")
_FIELD_SETTINGS = ("default", "default_factory", "init", "repr", "hash", "compare", "kw_only")
# Python adds these to a class by itself, and differently in each version.
_NOT_THE_AUTHORS = {
    *(
        "__annotations__",
        "__annotate_func__",
        "__annotations_cache__",
        "__firstlineno__",
        "__static_attributes__",
    ),
    *("__orig_bases__", "__parameters__", "__type_params__", "__slotnames__", "__dict__", "__weakref__"),
}


class CodeRecipes:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.scopes: dict[int, dict[str, Any]] = {}  # functions that shared their globals go on doing so

    def of(self, value: Any) -> Recipe | None:
        match value:
            case types.FunctionType() if self.sources.wrote(value):
                return self._function(value)
            case type() if value.__module__ in ("__main__", "types") and not hasattr(types, value.__name__):
                return self._class(value)
            case enum.Enum() if value.name in type(value).__members__:
                return getattr, (type(value), value.name)
            case types.ModuleType():
                return rebuilding.module, (value.__name__, self.sources.submodules(value.__name__))
            case types.MethodType() if self.sources.wrote(value):
                return getattr, (value.__self__, value.__name__)
            case types.CellType():
                return _cell(value)
            case property():
                return type(value), (value.fget, value.fset, value.fdel, value.__doc__)
            case staticmethod() | classmethod():
                return type(value), (value.__func__,)
            case functools.cached_property():
                return functools.cached_property, (value.func,)
        if isinstance(value, _CACHED) and self.sources.wrote(value.__wrapped__):
            return rebuilding.cached, (value.__wrapped__, value.cache_parameters())
        return None

    def _function(self, function: types.FunctionType) -> Recipe:
        code = function.__code__
        source, owner = self.sources.text_of(code)
        again = rebuilding.compiled(source, owner, code.co_freevars)
        if (again.co_varnames, set(again.co_names)) != (code.co_varnames, set(code.co_names)):
            raise Refused(
                f"holds the function `{code.co_name}`, whose text was not found. Define it in `given`"
            )
        used = {
            name: function.__globals__[name] for name in _globals_read(code) if name in function.__globals__
        }
        for name in used:
            self.sources.refuse_if_graded(name)
        scope = self.scopes.setdefault(id(function.__globals__), {"__name__": "__main__"})
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        kept = ("__name__", "__qualname__", "__doc__", "__defaults__", "__kwdefaults__")
        attributes = {name: getattr(function, name) for name in kept} | vars(function)
        return filled(
            rebuilding.function, (source, owner, scope, cells), rebuilding.fill_function, (used, attributes)
        )

    def _class(self, kind: Any) -> Recipe:
        """An empty class comes first and its methods later, since they may refer to the class."""
        self.sources.refuse_if_graded(kind.__qualname__.partition(".")[0])
        make, arguments = _empty_class(kind)
        made_anyway = {*vars(make(*arguments)), *_NOT_THE_AUTHORS}
        attributes = {
            name: value
            for name, value in vars(kind).items()
            if name not in made_anyway or self.sources.wrote(getattr(value, "__func__", value))
        }
        attributes["__qualname__"] = kind.__qualname__
        members = {
            name: {key: value for key, value in vars(member).items() if not key.startswith("_")}
            for name, member in (kind.__members__ if issubclass(kind, enum.Enum) else {}).items()
        }
        if self.sources.from_solution(kind.__qualname__):
            make, arguments = rebuilding.students_or, (_Made((make, arguments)), kind.__qualname__)
        return filled(make, arguments, rebuilding.fill_class, (attributes, members))


@dataclasses.dataclass
class _Made:
    """Unpickles as what its recipe makes."""

    recipe: Recipe

    def __reduce__(self) -> Recipe:
        return self.recipe


def _cell(cell: types.CellType) -> Recipe:
    try:
        return filled(rebuilding.cell, (), rebuilding.set_attributes, {"cell_contents": cell.cell_contents})
    except ValueError:  # the variable has no value yet
        return rebuilding.cell, ()


def _globals_read(code: types.CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in _READS_A_GLOBAL)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _globals_read(inner)


def _empty_class(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    own = vars(kind)
    if issubclass(kind, tuple) and "_field_defaults" in own:
        return rebuilding.named_tuple, (kind.__name__, kind._fields, list(kind._field_defaults.values()))
    bases = tuple(base for base in kind.__bases__ if base not in (typing.Generic, typing.Protocol))
    metaclass = abc.ABCMeta if type(kind) is type(typing.Protocol) else type(kind)
    body = {name: own[name] for name in ("__slots__", "__doc__") if own.get(name) is not None}
    if issubclass(kind, enum.Enum):
        body |= {name: member.value for name, member in kind.__members__.items()}
    plain = (kind.__name__, bases, metaclass, body)
    if "__dataclass_fields__" not in own:
        return rebuilding.plain_class, plain
    options = {name: getattr(kind.__dataclass_params__, name) for name in _DATACLASS_OPTIONS}
    options["slots"] = body.pop("__slots__", None) is not None
    if "__post_init__" in own:
        body["__post_init__"] = None  # `__init__` calls it only if the class had one from the start
    real = dataclasses.fields(kind)
    fields = {
        name: (_type_of(field), _settings_of(field))
        for name, field in kind.__dataclass_fields__.items()
        if field in real or isinstance(field.type, dataclasses.InitVar)
    }
    return rebuilding.data_class, (plain, fields, options)


def _type_of(field: dataclasses.Field[Any]) -> Any:
    if isinstance(field.type, dataclasses.InitVar):
        return dataclasses.InitVar
    if isinstance(field.type, type):
        return field.type if field.type.__module__ == "builtins" else field.type.__name__
    return str(field.type)


def _settings_of(field: dataclasses.Field[Any]) -> dict[str, Any]:
    settings = {name: getattr(field, name) for name in _FIELD_SETTINGS} | {"metadata": dict(field.metadata)}
    return {name: value for name, value in settings.items() if value is not dataclasses.MISSING}
