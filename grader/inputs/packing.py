"""Pickling inputs, to the same bytes every time, and proving that they open as they were."""

import contextlib
import io
import pickle
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader import wire
from grader.inputs import CannotOpen, data, rebuilding, unpack
from grader.inputs.code import CodeRecipes
from grader.inputs.sources import Refused, Sources

_PROTOCOL = 4  # numpy's pickles in protocol 5 do not open under numpy 1
_FLAT = {type(None), bool, int, float, str}
_LONG_LIST = 100
_DEEP_ENOUGH = 20_000  # frames, which is a linked list of some 3,000 nodes
# What these libraries pickle for themselves opens under all their versions that the grader supports.
_STEADY_LIBRARIES = {*sys.stdlib_module_names, "grader", "numpy", "pytz", "dateutil"}
_STEADY_CLASSES = (
    pd.Timestamp,
    pd.Timedelta,
    pd.Period,
    pd.Interval,
    pd.offsets.BaseOffset,
    type(pd.NA),
    type(pd.NaT),
)
_BY_NAME = (type, types.FunctionType, types.BuiltinFunctionType, np.ufunc)


def packed(inputs: dict[str, Any], sources: Sources) -> bytes:
    try:
        return _checked(inputs, sources)
    except Refused as together:
        for name, value in inputs.items():
            try:
                _checked({name: value}, sources)
            except Refused as reason:
                raise ValueError(f"the input `{name}` {reason}.") from None
        raise ValueError(f"an input {together}.") from None


def _checked(inputs: dict[str, Any], sources: Sources) -> bytes:
    body = io.BytesIO()
    pickler = _Pickler(body, sources)
    try:
        with _room_to_recurse():
            pickler.dump(inputs)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise Refused(f"cannot be sent to the student's code ({reason}). Make it in `call` instead") from None
    libraries = " ".join(f"{module}={version}" for module, version in sorted(pickler.libraries.items()))
    result = f"{libraries}\n".encode() + body.getvalue()
    try:
        arrived = unpack(result)
    except CannotOpen as error:
        raise Refused(f"cannot be made again ({error.__cause__!r}). Make it in `call` instead") from None
    if _summary(arrived) != _summary(inputs):
        raise Refused("would change on its way to the student's code. Make it in `call` instead")
    return result


def _summary(inputs: dict[str, Any]) -> object:
    names = [type(value).__name__ for value in inputs.values()]
    try:
        return names, wire.encode(inputs)
    except wire.WireError:  # a list that holds itself, say
        return names


@contextlib.contextmanager
def _room_to_recurse() -> Iterator[None]:
    """The limit is the whole process's, and the author's code runs in one thread at a time."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _DEEP_ENOUGH))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


class _Pickler(pickle._Pickler):
    """The pickler written in Python, because the one in C offers no say over sets, lists and strings."""

    def __init__(self, file: io.BytesIO, sources: Sources) -> None:
        super().__init__(file, _PROTOCOL)
        self.code = CodeRecipes(sources)
        self.libraries: dict[str, str] = {}

    def memoize(self, value: Any) -> None:
        # Whether equal strings are one object is an accident, which must not show in the bytes.
        if type(value) not in (str, bytes):
            super().memoize(value)  # type: ignore[misc]

    def reducer_override(self, value: Any) -> Any:
        if value is np.nan:  # `x is np.nan` and `np.nan in values` go on working
            return rebuilding.named, ("numpy", "nan")
        if type(value) is list and len(value) >= _LONG_LIST and _FLAT.issuperset(map(type, value)):
            return _flat_list(value)
        if type(value) in _FLAT or type(value) in (list, tuple, dict, bytes):
            return NotImplemented
        if isinstance(value, types.GeneratorType):
            raise Refused(
                "is or holds a generator, which cannot be copied. Use `iter([...])`, or make it in `call`"
            )
        recipe = self.code.of(value) or data.recipe_for(value)
        self._note_library(value, pickles_itself=recipe is None)
        return recipe or NotImplemented

    def _note_library(self, value: Any, pickles_itself: bool) -> None:
        by_name = isinstance(value, _BY_NAME) or type(value).__name__ == "cython_function_or_method"
        module = getattr(value, "__module__", None) if by_name else type(value).__module__
        module = value.__name__ if isinstance(value, types.ModuleType) else module or "builtins"
        library = module.partition(".")[0]
        if library == "__main__" or library in _STEADY_LIBRARIES or library not in sys.modules:
            return
        public = module.partition("._")[0]
        if pickles_itself and not by_name and not isinstance(value, _STEADY_CLASSES):
            self.libraries[public] = rebuilding.version_of(library)
        elif library != "pandas":
            self.libraries.setdefault(public, "")


def _flat_list(items: list[Any]) -> data.Recipe:
    """The pickler in C is a hundred times faster, and with `fast` it does not look for shared strings."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file, _PROTOCOL)
    pickler.fast = True
    pickler.dump(items)
    return rebuilding.flat_list, (file.getvalue(), [n for n, item in enumerate(items) if item is np.nan])
