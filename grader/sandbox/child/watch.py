"""Noticing calls of required and forbidden library functions, under whatever name they were imported.

A target is "module:qualified.name". A function counts when the student's code calls it directly, since
libraries use their own functions inside. A class or a whole module counts however it is reached.
"""

import contextlib
import functools
import importlib.machinery
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, ModuleType
from typing import Any

from grader.sandbox.protocol import CELL

_IMMUTABLE = 1 << 8  # the flag of a class written in C
_ABSENT = object()
seen: set[str] = set()
_targets: set[str] = set()
_patches: list[tuple[Any, str, Any]] = []  # owner, name, and what the owner itself held
_folder = CELL
_namespace: dict[str, Any] | None = None


def recognise(folder: str, namespace: dict[str, Any] | None = None) -> None:
    """Say where the student's own modules are and, in a live notebook, which globals are theirs."""
    global _folder, _namespace
    _folder, _namespace = os.path.join(folder, ""), namespace


def is_students(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return frame.f_globals is _namespace or (file.startswith((CELL, _folder)) and "site-packages" not in file)


def file_of(frame: FrameType) -> str:
    return frame.f_code.co_filename.removeprefix(_folder)


def watch(targets: Iterable[str]) -> None:
    """Modules are not imported for this. One that is imported later is patched then."""
    for target in targets:
        if _AfterImport not in sys.meta_path:
            sys.meta_path.insert(0, _AfterImport)
        _targets.add(target)
        for name in [name for name in sys.modules if _covers(target, name)]:
            _patch(sys.modules[name], target)


@contextlib.contextmanager
def watching(targets: Iterable[str], namespace: dict[str, Any]) -> Iterator[None]:
    """For a live notebook, which has already imported what it uses, and must be left as it was."""
    watch(targets)
    wrappers = {id(old): getattr(owner, name) for owner, name, old in _patches if inspect.ismodule(owner)}
    imported = {name: value for name, value in namespace.items() if id(value) in wrappers}
    namespace.update({name: wrappers[id(value)] for name, value in imported.items()})
    try:
        yield
    finally:
        namespace.update(imported)
        while _patches:
            owner, name, old = _patches.pop()
            delattr(owner, name) if old is _ABSENT else setattr(owner, name, old)
        _targets.clear()
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not _AfterImport]


def _covers(target: str, module: str) -> bool:
    """A whole package takes in its public modules."""
    inside = target.endswith(":") and module.startswith(target[:-1] + ".") and "._" not in module
    return inside or target.startswith(module + ":")


class _AfterImport:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        waiting = [target for target in _targets if _covers(target, name)]
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if waiting else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_patch(module: ModuleType) -> None:
                load(module)
                for target in waiting:
                    _patch(module, target)

            spec.loader.exec_module = load_and_patch
        return spec


def _patch(module: ModuleType, target: str) -> None:
    *path, last = target.partition(":")[2].split(".")
    owner: Any = module
    for name in path:
        owner = getattr(owner, name, None)
    for name in (
        [last]
        if last
        else [name for name in vars(module).get("__all__", _public(module)) if name in vars(module)]
    ):
        member: Any = getattr(owner, name, None)
        if inspect.isclass(member):
            for method in dir(member) if not member.__flags__ & _IMMUTABLE else ():
                public = method == "__init__" or not method.startswith("_")
                if public and inspect.isfunction(inspect.getattr_static(member, method, None)):
                    _put(member, method, _noting(getattr(member, method), target, direct=False))
        elif hasattr(member, "nin"):
            _put(owner, name, _Ufunc(member, target))
        elif inspect.isroutine(member) or (last and callable(member)):
            _put(owner, name, _noting(member, target, direct=bool(last)))


def _put(owner: Any, name: str, wrapper: Any) -> None:
    unbound = isinstance(inspect.getattr_static(owner, name, None), (classmethod, staticmethod))
    _patches.append((owner, name, vars(owner).get(name, _ABSENT)))
    setattr(owner, name, staticmethod(wrapper) if unbound else wrapper)


class _Ufunc:
    """One of numpy's ufuncs, with all its attributes. Libraries that compare or look it up see no change."""

    def __init__(self, real: Any, target: str) -> None:
        self._real, self._target = real, target
        self._call = _noting(real, target, direct=True)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._call(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._real, name)
        return _noting(found, self._target, direct=True) if inspect.isroutine(found) else found

    def __eq__(self, other: object) -> bool:
        return self._real == getattr(other, "_real", other)

    def __hash__(self) -> int:
        return hash(self._real)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._real.__class__


def _public(module: Any) -> list[str]:
    """What a module without `__all__` defines itself."""
    return [
        name
        for name, member in vars(module).items()
        if name[0] != "_" and getattr(member, "__module__", None) == module.__name__
    ]


def _noting(function: Callable[..., Any], target: str, direct: bool) -> Callable[..., Any]:
    @functools.wraps(function)
    def noted(*arguments: Any, **keywords: Any) -> Any:
        caller: Any = sys._getframe(1)
        while caller.f_globals is globals():  # two targets may wrap one function
            caller = caller.f_back
        if not direct or is_students(caller):
            seen.add(target)
        return function(*arguments, **keywords)

    return noted
