"""What stands in, on the grader's side, for objects whose classes stay in the student's process."""

import sys
from dataclasses import dataclass
from typing import Any

MAX_DEPTH = 50
LIBRARY = "converted from"  # in a table's `attrs`


class WireError(Exception):
    pass


@dataclass(frozen=True)
class Opaque:
    """An object that is not data. No reference may return one."""

    type_name: str
    state: str = ""  # a digest of its attributes, which shows whether a call changed it


@dataclass(frozen=True)
class Record:
    """A dataclass, a SimpleNamespace or a member of an Enum. Its fields can be read as attributes."""

    _class: str
    _values: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        return _field(vars(self).get("_values", {}), name)

    def __hash__(self) -> int:
        return hash((self._class, *map(_hash_or_zero, self._values.values())))

    def __repr__(self) -> str:
        return _as_call(self._class, self._values)


class NamedTuple(tuple):
    _class: str
    _fields: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, values: dict[str, Any]) -> "NamedTuple":
        made = cls(values.values())
        made._class, made._fields = name, tuple(values)
        return made

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=False))

    def __getattribute__(self, name: str) -> Any:
        # A field called `count` or `index` comes before the tuple's method.
        if not name.startswith("_") and name in self._fields:
            return self[self._fields.index(name)]
        return super().__getattribute__(name)

    def __repr__(self) -> str:
        return _as_call(self._class, self._asdict())


class DType(str):
    """A dtype, by its name: "float64"."""


class ClassName(str):
    """A class, by its name: "<class int>"."""


def is_sparse(value: Any) -> bool:
    """This never imports SciPy: without it, there are no sparse matrices."""
    return "scipy.sparse" in sys.modules and _imported_sparse().issparse(value)


def _imported_sparse() -> Any:
    import scipy.sparse  # waits, if another thread is still importing it

    return scipy.sparse


def library_of(table: Any) -> str:
    """The library whose table a Series or a DataFrame stands for."""
    return table.attrs.get(LIBRARY, "pandas")


def _field(values: dict[str, Any], name: str) -> Any:
    if name.startswith("__") or name not in values:
        raise AttributeError(f"there is no field `{name}`")
    return values[name]


def _hash_or_zero(value: Any) -> int:
    try:
        return hash(value)
    except TypeError:
        return 0


def _as_call(name: str, values: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{field}={value!r}' for field, value in values.items())})"
