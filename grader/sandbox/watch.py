"""Noticing calls of required and forbidden library functions, under whatever name they were imported.

A target is "module:qualified.name". A function counts when the student's code calls it directly, since
libraries use their own functions inside. A class or a whole module counts however it is reached.
"""

import functools
import importlib.machinery
import inspect
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

STUDENT = "__student__"  # set in the globals of the student's modules
_IMMUTABLE = 1 << 8  # the flag of a class written in C
seen: set[str] = set()
_targets: set[str] = set()


def watch(targets: Iterable[str]) -> None:
    """Modules are not imported for this. One that is imported later is patched then."""
    if _AfterImport not in sys.meta_path:
        sys.meta_path.insert(0, _AfterImport)
    for target in sorted(set(targets) - _targets):
        _targets.add(target)
        for name in [name for name in sys.modules if _covers(target, name)]:
            _patch(sys.modules[name], target)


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
                    setattr(member, method, _noting(getattr(member, method), target, direct=False))
        elif inspect.isroutine(member) or hasattr(member, "nin") or (last and callable(member)):
            wrapper: Any = _noting(getattr(owner, name), target, direct=bool(last))
            for extra in ("reduce", "accumulate", "outer", "at"):  # of numpy's ufuncs
                if hasattr(member, extra):
                    setattr(wrapper, extra, _noting(getattr(member, extra), target, direct=True))
            unbound = isinstance(inspect.getattr_static(owner, name, None), (classmethod, staticmethod))
            setattr(owner, name, staticmethod(wrapper) if unbound else wrapper)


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
        if not direct or STUDENT in caller.f_globals:
            seen.add(target)
        return function(*arguments, **keywords)

    return noted
