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
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from grader.execution.program import Look, Program, Run
from grader.sandbox.child import attempts, calls, watch
from grader.sandbox.protocol import Attempt, Call, Outcome
from grader.submissions.sources import Cell

_KERNEL = ("IPython", "ipykernel", "ipywidgets", "grader")  # packages whose objects must never be copied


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
                if look.then:
                    look.then(lambda asked: [self._answer(attempt, run) for attempt, _ in asked])
        return run

    def _answer(self, call: Any, run: Run) -> Outcome:
        outcome = (attempts if isinstance(call, Attempt) else calls).perform(call, self.namespace)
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
        names, definitions = self._reached({name for call in asked for name in call.names})
        places = [(self.namespace, name) for name in names]
        places += [place for each in definitions for place in _state_of(each)]
        with contextlib.ExitStack() as stack:
            stack.callback(self._put_back, before)
            for owner, name in places:
                is_name = owner is self.namespace
                value = before[name] if is_name else getattr(owner, name)
                if not is_name:
                    stack.callback(setattr, owner, name, value)
                if type(value).__module__.partition(".")[0] not in _KERNEL:
                    with contextlib.suppress(Exception):  # such as a module, a generator or an open file
                        value = copy.deepcopy(value, copied)
                owner.update({name: value}) if is_name else setattr(owner, name, value)
            yield

    def _put_back(self, before: dict[str, Any]) -> None:
        for name in self.namespace.keys() - before.keys():
            del self.namespace[name]
        self.namespace.update(before)

    def _reached(self, names: set[str]) -> tuple[set[str], list[Any]]:
        """The names that calls of these may look up, and the student's functions and classes among them."""
        found, definitions, pending = set[str](), dict[int, Any](), list(names)
        while pending:
            if (name := pending.pop()) in found or name not in self.namespace:
                continue
            found.add(name)
            value = self.namespace[name]
            owner = value if isinstance(value, type) else type(value)
            members = [owner, *vars(owner).values()] if owner.__module__ == "__main__" else [value]
            members += [
                each.__wrapped__ for each in members if callable(each) and hasattr(each, "__wrapped__")
            ]
            for each in members:
                if isinstance(each, (FunctionType, type)) and each.__module__ == "__main__":
                    definitions[id(each)] = each
                    pending += _names_in(each.__code__) if isinstance(each, FunctionType) else []
        return found, list(definitions.values())


def _state_of(definition: Any) -> list[tuple[Any, str]]:
    """Where a function or a class keeps values from one call to the next."""
    if isinstance(definition, FunctionType):
        cells = [(cell, "cell_contents") for cell in definition.__closure__ or () if _is_filled(cell)]
        return [(definition, name) for name in ("__defaults__", "__kwdefaults__", "__dict__")] + cells
    plain = (list, dict, set, int, float, str)
    return [(definition, n) for n, value in vars(definition).items() if n[0] != "_" and type(value) in plain]


def _is_filled(cell: CellType) -> bool:
    with contextlib.suppress(ValueError):
        return cell.cell_contents is not cell
    return False


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


@contextlib.contextmanager
def _settings_kept() -> Iterator[None]:
    """Random generators, the libraries' options, the open figures, the environment and the working folder."""
    generator = np.random.mtrand._rand
    states = random.getstate(), generator.get_state()
    pandas_options = {name: pd.get_option(name) for name in _option_names()}
    environment = dict(os.environ)
    with contextlib.ExitStack() as stack:
        for context in (np.printoptions(), warnings.catch_warnings(), contextlib.chdir(".")):
            stack.enter_context(context)
        stack.callback(np.seterr, **np.geterr())
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            stack.enter_context(pyplot.rc_context())
        stack.enter_context(_figures_set_aside())
        try:
            yield
        finally:
            random.setstate(states[0])
            generator.set_state(states[1])
            for name, value in pandas_options.items():
                if pd.get_option(name) != value:
                    pd.set_option(name, value)
            if os.environ != environment:
                os.environ.clear()
                os.environ.update(environment)


def _option_names() -> list[str]:
    config = pd._config.config
    return [name for name in config._registered_options if name not in config._deprecated_options]


@contextlib.contextmanager
def _figures_set_aside() -> Iterator[None]:
    """A call draws on figures of its own, which are closed afterwards."""
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    figures = {} if helpers is None else dict(helpers.Gcf.figs)
    if helpers:
        helpers.Gcf.figs.clear()
    try:
        yield
    finally:
        if helpers := sys.modules.get("matplotlib._pylab_helpers"):
            helpers.Gcf.destroy_all()
            helpers.Gcf.figs.update(figures)
