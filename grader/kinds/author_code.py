"""Running the author's own Python, which is trusted, in the grader's process."""

import ast
import builtins
import contextlib
import io
import random
import sys
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from grader.execution.slicing import needed
from grader.submissions.facts import study
from grader.submissions.sources import Source, compile_statement, parse, read_source
from grader.text import digest

_ALONE = threading.RLock()  # the working folder, stdout and the global generators belong to the process
_ALWAYS_THERE = {"np", "pd", "rng", *vars(builtins)}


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


def needs_and_sets(call: str) -> tuple[set[str], set[str]]:
    """The names that the call reads before it has set them, and those that it sets or deletes."""
    needs, sets, imported = set[str](), set[str](), set[str]()
    for node in parse(call).body:
        facts = study(node)
        is_simple = isinstance(node, (ast.Assign, ast.AugAssign, ast.Expr))
        needs |= facts.mentions - sets - imported - (set() if is_simple else facts.binds)
        imported |= set(facts.imports.values())
        sets |= facts.binds - imported
        if isinstance(node, ast.Expr):  # as in `(total := f(x)) + total`
            needs -= facts.binds
    return needs, sets


@lru_cache(maxsize=1024)
def _compiled(code: str) -> tuple[Any, frozenset[str]]:
    return compile(parse(code), "<given>", "exec"), frozenset(names_in(code)[1])


def _solution_names(solution: str, wanted: frozenset[str]) -> dict[str, Any]:
    """Only the statements that `wanted` needs are run, so a generator does not wait for scikit-learn."""
    names: dict[str, Any] = {"__name__": "__main__"}
    failures = []
    for code in _solution_code(solution, wanted):
        try:
            exec(code, names)
        except Exception as error:  # a notebook may have cells that fail on purpose
            failures.append(error)
    if failures and not _read(solution).defined & wanted <= names.keys():
        raise failures[0]
    return names


@lru_cache(maxsize=1024)
def _solution_code(solution: str, wanted: frozenset[str]) -> list[Any]:
    statements = _read(solution).statements
    bound = {name for statement in statements for name in statement.facts.binds} - {"np", "pd"}
    if not (wanted & bound or ("*" in bound and wanted - _ALWAYS_THERE)):
        return []
    return [compile_statement(statement) for statement in needed(statements, wanted)]


@lru_cache(maxsize=16)
def _read(solution: str) -> Source:
    return read_source("solution.py", solution.encode())


@contextlib.contextmanager
def _inside(folder: Path | None) -> Iterator[None]:
    with (
        _ALONE,
        contextlib.chdir(folder) if folder else contextlib.nullcontext(),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        # The problem's own modules can be imported, and so can those that the course's problems share.
        folders = [str(each) for each in (Path.cwd(), *Path.cwd().parents[:2])] if folder else []
        known, path = set(sys.modules), list(sys.path)
        sys.path += folders
        try:
            yield
        finally:
            sys.path[:] = path
            for name in sys.modules.keys() - known:  # another problem may have a module of that name
                if str(Path(getattr(sys.modules[name], "__file__", None) or "").parent) in folders:
                    del sys.modules[name]
