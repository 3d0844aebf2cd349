"""Running the author's own Python, which is trusted, in the grader's process."""

import contextlib
import io
import os
import random
import sys
import threading
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from grader.submissions.facts import study
from grader.submissions.slicing import needed
from grader.submissions.sources import compile_statement, parse, read_source
from grader.text import digest

_ALONE = threading.RLock()  # the working folder, stdout and the global generators belong to the process
_running = threading.local()
files_opened: dict[Path, set[str]] = {}  # by problem folder, so that the cache can watch them


def run_given(
    code: str, *, solution: str, seed: object, folder: Path | None, inputs: dict[str, Any] | None = None
) -> dict[str, Any]:
    """The variables after running `code` with np, pd, a seeded rng and the names of `solution` in scope."""
    import numpy as np
    import pandas as pd

    number = int(digest(str(seed)), 16)
    with _inside(folder):
        compiled, mentions = _compiled(code)
        names = {"np": np, "pd": pd, **_solution_names(solution, mentions), **(inputs or {})}
        names["rng"] = np.random.default_rng(number)
        np.random.seed(number % 2**32)
        random.seed(number)
        exec(compiled, names)
    return names


def names_in(code: str) -> tuple[set[str], set[str]]:
    """The names that `code` sets, and those that it mentions. Imports are in neither."""
    every = [study(node) for node in parse(code).body]
    imported = {name for facts in every for name in facts.imports.values()}
    binds = {name for facts in every for name in facts.binds}
    return binds - imported, {name for facts in every for name in facts.mentions} - imported


@lru_cache(maxsize=1024)
def _compiled(code: str) -> tuple[Any, frozenset[str]]:
    return compile(parse(code), "<given>", "exec"), frozenset(names_in(code)[1])


def _solution_names(solution: str, wanted: frozenset[str]) -> dict[str, Any]:
    """Only the statements that `wanted` needs are run, so a generator does not wait for scikit-learn."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for code in _solution_code(solution, wanted):
        exec(code, names)
    return names


@lru_cache(maxsize=1024)
def _solution_code(solution: str, wanted: frozenset[str]) -> list[Any]:
    statements = read_source("solution.py", solution.encode()).statements
    return [compile_statement(statement) for statement in needed(statements, wanted)]


@contextlib.contextmanager
def _inside(folder: Path | None) -> Iterator[None]:
    with (
        _ALONE,
        contextlib.chdir(folder) if folder else contextlib.nullcontext(),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        _watch_files()
        _running.folder = folder
        try:
            yield
        finally:
            _running.folder = None


@cache
def _watch_files() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and getattr(_running, "folder", None) and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if not path.startswith(
                (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev")
            ) and not path.endswith((".py", ".pyc")):
                files_opened.setdefault(_running.folder, set()).add(path)

    sys.addaudithook(note)
