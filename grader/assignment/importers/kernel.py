"""The solved notebook, run cell by cell in this process, so that each test can be tried at its place."""

import ast
import builtins
import contextlib
import io
import linecache
import numbers
import os
import pickle
import sys
import time
import types
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import MagicMock

import numpy as np
import pandas as pd

from grader import wire
from grader.assignment.notebook.cells import Cell, write_cells
from grader.assignment.notebook.rehearsal import NOT_IN_THE_SANDBOX
from grader.submissions.sources import compile_statement, parse, read_source
from grader.text import shorten

_PLAIN_NUMBERS: Any = False if np.__version__.startswith("1.") else "1.25"  # np.float64(1.5) is shown as 1.5
_LARGEST_VALUE = 5_000_000  # bytes that are worth bringing back for each student
_SCALARS = (numbers.Number, np.generic, str, bytes, type(None), pd.Timestamp, pd.Timedelta)
_TABLES = (np.ndarray, pd.DataFrame, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


@dataclass
class Answer:
    """What some code did. Its value is that of its last line."""

    error: str = ""
    error_classes: list[str] = field(default_factory=list)
    printed: str = ""
    shown: str = ""  # the value's repr
    data: bytes = b""  # empty if the value cannot leave its process as it is


class Kernel:
    """Takes over the process: its `__main__`, its built-in names and its network."""

    def __init__(self, before_each_cell: str) -> None:
        self.before_each_cell = before_each_cell
        sys.modules["__main__"] = types.ModuleType("__main__")
        self.names = vars(sys.modules["__main__"])
        self.names["grader"] = MagicMock()  # the new notebook starts with `import grader`
        self.slowest = 0.0  # seconds, of any cell or test
        vars(builtins).update(get_ipython=MagicMock(), display=MagicMock())
        sys.addaudithook(_refuse_what_the_sandbox_would)

    def run(self, cell: Cell) -> list[BaseException]:
        """Gives what was raised. As in grading, the statements after a failing one still run."""
        source = read_source(f"cell-{len(linecache.cache)}.ipynb", write_cells([cell]))
        for each in source.cells:  # some tests read a function's source with `inspect`
            linecache.cache[each.place] = (0, None, [f"{line}\n" for line in each.lines], each.place)
        errors: list[BaseException] = [SyntaxError(broken.message) for broken in source.broken]
        started = time.process_time()
        exec(self.before_each_cell, self.names)
        for statement in source.statements:
            try:
                exec(compile_statement(statement), self.names)
            except (Exception, SystemExit) as error:
                errors.append(error)
        self.slowest = max(self.slowest, time.process_time() - started)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        return errors

    def ask(self, code: str) -> Answer:
        """Runs `code` in a fork, so that it leaves no trace. It is the author's code, so it is trusted."""
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            try:
                with open(writer, "wb") as pipe:
                    pickle.dump(self._answer(code), pipe)
            finally:
                os._exit(0)
        os.close(writer)
        with open(reader, "rb") as pipe:
            pickled = pipe.read()
        self.slowest = max(self.slowest, os.wait4(child, 0)[2].ru_utime)
        return pickle.loads(pickled) if pickled else Answer("Python ended")

    def _answer(self, code: str) -> Answer:
        printed = io.StringIO()
        try:
            exec(self.before_each_cell, self.names)
            self.names.update({"np": np, "pd": pd} | self.names)
            with contextlib.redirect_stdout(printed):
                value = evaluate(code, self.names)
            with np.printoptions(legacy=_PLAIN_NUMBERS):
                shown = repr(value) if isinstance(value, np.generic) else ""
            return Answer(printed=printed.getvalue(), shown=shown or repr(value), data=_as_data(value))
        except (Exception, SystemExit) as error:
            return Answer(described(error), [each.__name__ for each in type(error).__mro__])


def evaluate(code: str, names: dict[str, Any]) -> Any:
    """The value of the last line, if that is an expression."""
    module = parse(code)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, "<test>", "exec"), names)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "<test>", "eval"), names)
    return None


def described(error: BaseException) -> str:
    return shorten(" ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":"), 90)


def _as_data(value: Any) -> bytes:
    try:
        data = wire.encode(value, strict=True) if _is_plain(value) else b""
    except (wire.WireError, RecursionError):
        return b""
    return data if len(data) <= _LARGEST_VALUE else b""


def _is_plain(value: Any) -> bool:
    """Whether a condition would find the same in the copy that comes back."""
    if isinstance(value, dict):
        return _is_plain(list(value.items()))
    if isinstance(value, (list, tuple, set, frozenset)):
        return all(map(_is_plain, value))
    return isinstance(value, _SCALARS + _TABLES) or type(value).__module__ == "datetime"


def _refuse_what_the_sandbox_would(event: str, _: tuple[Any, ...]) -> None:
    if event in NOT_IN_THE_SANDBOX:
        raise PermissionError(f"{event} is not available to graded code")
