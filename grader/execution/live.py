"""Running a program in the student's own notebook, whose cells have already run."""

import contextlib
import copy
import linecache
import os
import random
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from grader.execution.program import Look, Program, Run
from grader.sandbox.child import calls, watch
from grader.sandbox.protocol import Call, Outcome
from grader.submissions.sources import Cell

_CHANGEABLE = (
    list,
    dict,
    set,
    bytearray,
    np.ndarray,
    pd.Series,
    pd.DataFrame,
    np.random.Generator,
    random.Random,
)


class NotebookRunner:
    """Every look sees the notebook as it is now, and leaves it so. There are no limits."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def run(self, program: Program) -> Run:
        run = Run()
        watch.recognise(os.getcwd(), self.namespace)
        for look in program.looks:
            with _settings_kept(), self._on_copies(look), watch.watching(program.setup.watch, self.namespace):
                run.answers.append([self._answer(each.call, run) for each in look.questions])
        return run

    def _answer(self, call: Any, run: Run) -> Outcome:
        outcome = calls.perform(call, self.namespace)
        if outcome.error[:1] == ["KeyboardInterrupt"]:
            raise KeyboardInterrupt
        shell = self.namespace["get_ipython"]() if "get_ipython" in self.namespace else None
        for file, _ in outcome.frames:
            place = " ".join((shell and shell.compile.format_code_name(file)) or [Path(file).name])
            run.cells[file] = Cell(place, "".join(linecache.getlines(file)))
        return outcome

    @contextlib.contextmanager
    def _on_copies(self, look: Look) -> Iterator[None]:
        """The calls get copies of the values that they can reach, and every name is put back afterwards."""
        before, copied = dict(self.namespace), dict[int, Any]()
        asked = [
            each.call for each in look.questions if isinstance(each.call, Call) and not each.call.only_reads
        ]
        for name in self._reached({name for call in asked for name in call.names}):
            if isinstance(value := before[name], _CHANGEABLE) or _is_students_object(value):
                with contextlib.suppress(Exception):  # such as a list that holds an open file
                    self.namespace[name] = copy.deepcopy(value, copied)
        try:
            yield
        finally:
            for name in self.namespace.keys() - before.keys():
                del self.namespace[name]
            self.namespace.update(before)

    def _reached(self, names: set[str]) -> set[str]:
        found, pending = set[str](), list(names)
        while pending:
            if (name := pending.pop()) in found or name not in self.namespace:
                continue
            found.add(name)
            value = self.namespace[name]
            owner = value if isinstance(value, type) else type(value)
            members = (
                vars(owner).values()
                if owner.__module__ == "__main__"
                else [getattr(value, "__wrapped__", value)]
            )
            pending += [
                n for each in members if isinstance(each, FunctionType) for n in _names_in(each.__code__)
            ]
        return found


def _is_students_object(value: Any) -> bool:
    """An instance of their own class, or a model that a call may fit."""
    return type(value).__module__.partition(".")[0] in ("__main__", "sklearn", "collections")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


@contextlib.contextmanager
def _settings_kept() -> Iterator[None]:
    """Random generators, the libraries' options, the open figures and the working folder."""
    generator = np.random.mtrand._rand
    states = random.getstate(), generator.get_state()
    pandas_options = {name: pd.get_option(name) for name in _option_names()}
    figures = set(_figure_numbers())
    with contextlib.ExitStack() as stack:
        for context in (np.printoptions(), warnings.catch_warnings(), contextlib.chdir(".")):
            stack.enter_context(context)
        stack.callback(np.seterr, **np.geterr())
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            stack.enter_context(pyplot.rc_context())
        try:
            yield
        finally:
            random.setstate(states[0])
            generator.set_state(states[1])
            for name, value in pandas_options.items():
                if pd.get_option(name) != value:
                    pd.set_option(name, value)
            for number in set(_figure_numbers()) - figures:
                sys.modules["matplotlib.pyplot"].close(number)


def _option_names() -> list[str]:
    config = pd._config.config
    return [name for name in config._registered_options if name not in config._deprecated_options]


def _figure_numbers() -> list[int]:
    return sys.modules["matplotlib.pyplot"].get_fignums() if "matplotlib.pyplot" in sys.modules else []
