"""What an object holds, read without changing it."""

import dataclasses
import enum
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from grader.wire.forms import Opaque, Record


def fields_of(value: Any) -> dict[str, Any] | None:
    """The fields that make up its value, or None if its class does not say which those are."""
    if type(value) is Record:
        return value._values
    if isinstance(value, enum.Enum):
        return {"name": value.name}
    if isinstance(value, SimpleNamespace):
        return vars(value)
    if dataclasses.is_dataclass(value) and type(value) is not Opaque:
        return {
            field.name: getattr(value, field.name, None)
            for field in dataclasses.fields(value)
            if field.compare
        }
    return None


def attributes_of(value: Any) -> dict[str, Any]:
    """Those of a notebook's own object, or of a model. Other objects hold caches that come and go."""
    kind = type(value)
    if (fields := fields_of(value)) is not None:
        return fields
    if hasattr(kind, "get_params"):
        return {
            name: item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")
        }
    if kind.__module__ != "__main__":
        return {}
    state: Any = object.__getstate__(value) or {}
    parts = state if isinstance(state, tuple) else (state,)  # with __slots__, there are two
    found = {name: item for part in parts for name, item in (part or {}).items()}
    return {
        name: item
        for name, item in found.items()
        if not isinstance(getattr(kind, name, None), cached_property)
    }
