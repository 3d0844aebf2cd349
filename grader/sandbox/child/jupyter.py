"""What a notebook expects to find around it: IPython's built-in names, `grader` and Otter.

Magics that hold code, such as `%%time` and `%run`, were turned into statements as the file was read.
"""

import builtins
import contextlib
import importlib
import importlib.util
import inspect
import os
import re
import shlex
import sys
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from grader.sandbox.child import calls, data_paths, no_ipython

# A kernel has imported these, so `import urllib` is enough there for `urllib.request`.
_IN_EVERY_KERNEL = "urllib.request urllib.parse collections.abc importlib.util concurrent.futures logging"
_NEED_A_LOOP = {"create_task", "ensure_future", "gather", "get_running_loop"}
_shown: list[Any] = ["", "", ""]


class Harmless:
    """Can be called and asked for anything, and does nothing."""

    def __getattr__(self, name: str) -> "Harmless":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **keywords: Any) -> "Harmless":
        return self


class _Shell(Harmless):
    """What `get_ipython()` gives. Shell lines and most magics do nothing."""

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name == "time":  # inside a function or a loop
            try:
                code = compile(line.strip(), "<timed>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<timed>", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if name in ("env", "set_env") and "=" in line:
            variable, _, value = line.partition("=")
            os.environ[variable.strip()] = value.strip()
        elif name == "mkdir":
            for folder in shlex.split(re.split("[;&|]", line)[0]):
                if not folder.startswith("-"):
                    with contextlib.suppress(OSError):  # a shell would only complain
                        os.makedirs(folder)
        elif name == "matplotlib" and "matplotlib" in sys.modules:
            sys.modules["matplotlib"].use(os.environ["MPLBACKEND"])
        return None

    def system(self, line: str) -> None:
        if line.startswith("mkdir "):
            self.run_line_magic("mkdir", line.removeprefix("mkdir "))

    def write_file(self, name: str, text: str, mode: str) -> None:
        """What `%%writefile` was turned into."""
        with open(name, mode, encoding="utf-8") as file:
            file.write(text)
        importlib.invalidate_caches()


def imitate() -> None:
    """Called once, in the fork server."""
    for module in _IN_EVERY_KERNEL.split():
        importlib.import_module(module)
    vars(builtins).update(get_ipython=_get_ipython, display=lambda *_, **__: None)
    vars(sys.modules["grader"]).update(__getattr__=_harmless_grader, __all__=["check"])
    sys.modules["otter"] = Harmless()  # type: ignore[assignment]
    sys.meta_path.append(no_ipython.StandIn(Harmless()))
    sys.argv[:] = [""]
    sys.setrecursionlimit(3000)  # some versions of jedi raise it to this in a kernel
    np.random.bit_generator.randbits = calls.entropy.getrandbits  # type: ignore[attr-defined]
    data_paths.redirect()


def _get_ipython() -> _Shell:
    """A library that finds a shell expects a real one, so it is told that there is none."""
    if "-packages" in sys._getframe(1).f_code.co_filename:
        raise NameError("name 'get_ipython' is not defined")
    return _Shell()


def _harmless_grader(name: str) -> Harmless:
    if name.startswith("__") or importlib.util.find_spec(f"grader.{name}"):
        raise AttributeError(name)  # our own modules must still be imported
    return Harmless()


def show(value: Any, namespace: dict[str, Any]) -> None:
    """A cell's last value becomes `_`, unless the student has used that name for something else."""
    if value is None:
        return
    names = ("_", "__", "___")
    is_ours = all(namespace.get(name, old) is old for name, old in zip(names, _shown, strict=True))
    _shown[:] = value, *_shown[:2]
    if is_ours:
        namespace.update(zip(names, _shown, strict=True))


def close_figures() -> None:
    """As the inline back end does after each cell, so that the next plot starts afresh."""
    if helpers := sys.modules.get("matplotlib._pylab_helpers"):
        helpers.Gcf.destroy_all()


def evaluate(code: CodeType, namespace: dict[str, Any]) -> Any:
    """A kernel's event loop is always running. Ours runs for the statements that need it."""
    if code.co_flags & inspect.CO_COROUTINE:
        return _event_loop().run_until_complete(eval(code, namespace))
    names = set(code.co_names)
    if "asyncio" not in names or not names & _NEED_A_LOOP or names & {"run", "run_until_complete"}:
        return eval(code, namespace)

    async def in_the_loop() -> Any:
        return eval(code, namespace)

    return _event_loop().run_until_complete(in_the_loop())


@cache
def _event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()
