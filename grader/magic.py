"""The `%%problem` cell in a running notebook: it builds the problem's key, and shows what the cases give.

The reference is the cells that this kernel has run, so the notebook need not have been saved.
"""

import atexit
import contextlib
import copy
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError as CellError
from msgspec.structs import replace

from grader import wire
from grader.assignment.loading import Assignment, notebook_problems, read_config, read_spec
from grader.assignment.notebook.cells import Cell
from grader.assignment.notebook.solved import PROBLEM_LINE, SolvedNotebook
from grader.compare.describe import as_code
from grader.config import Config
from grader.errors import GraderError, UsageError
from grader.kinds import code, quiz
from grader.kinds.base import Key
from grader.sandbox.host import Sandbox
from grader.specs import SpecCell, SpecFile
from grader.submissions.sources import read_source
from grader.text import number, plural, printable, shorten

_SESSION = Path("this session")  # errors number its cells as Jupyter's In [n] does
_files_read: dict[str, int] = {}  # by this kernel's cells, as far as is known


def try_problem(shell: Any, line: str, body: str) -> None:
    try:
        assignment = _assignment(shell.history_manager.input_hist_raw[1:], f"%%problem {line}\n{body}")
        id = line.split()[0]
        key = _build(assignment, id)
        print(printable("\n".join(_report(key))))
    except GraderError as error:
        raise CellError(str(error)) from None  # shown without a traceback, and it stops Run All


def _assignment(history: list[str], problem: str) -> Assignment:
    """The cells that were run, with each earlier problem at the place where it was first tried."""
    this = problem.split()[1:2]
    cells, seen, is_earlier = [], set(), True
    for position, text in enumerate(history[:-1], 1):
        if line := PROBLEM_LINE.match(text):
            id = line["id"].strip()
            is_earlier = is_earlier and [id] != this
            usable = is_earlier and id not in seen and _is_valid_problem(text)
            if usable:
                seen.add(id)
        else:
            usable = _is_valid_code(text)
        cells.append(Cell("code", text if usable else "", position))
    notebook = SolvedNotebook(_SESSION, [*cells, Cell("code", problem, len(cells) + 1)])
    files = notebook_problems(notebook)
    # A kernel is never sent the Markdown, which a word problem needs in order to state its `$names`.
    files[[*files][-1]].set_default("prompt", " ".join(["The question:", *re.findall(r"\$\w+", problem)]))
    specs = {id: read_spec(file) for id, file in files.items()}
    config, config_file = _config()
    return Assignment(Path.cwd(), replace(config, notebook=""), config_file, specs, files, notebook)


@functools.cache
def _is_valid_problem(text: str) -> bool:
    with contextlib.suppress(UsageError):
        return all(
            map(read_spec, notebook_problems(SolvedNotebook(_SESSION, [Cell("code", text, 1)])).values())
        )
    return False


@functools.cache
def _is_valid_code(text: str) -> bool:
    """A cell with a syntax error did nothing in the kernel."""
    with contextlib.suppress(Exception):
        SolvedNotebook(_SESSION, [Cell("code", text, 1)]).questions  # noqa: B018
        return not read_source("cell.py", text.encode()).broken
    return False


def _config() -> tuple[Config, SpecFile]:
    """The course's, for its seed and limits. An author may begin the notebook before there is a course."""
    for path in (Path("config.yaml"), Path("..", "config.yaml")):
        if path.is_file():
            return read_config(path)
    return Config(title=""), SpecFile(_SESSION, SpecCell(0, ""))


def _build(assignment: Assignment, id: str) -> Key:
    """Finding the data files runs every cell again, so it is done only if the known ones are not enough."""
    spec, hasty = assignment.specs[id], copy.copy(assignment)
    hasty.files_read = {name: cell for name, cell in _files_read.items() if Path(name).is_file()}
    with contextlib.suppress(UsageError):
        return spec.build(hasty.context(id, _sandbox()))
    _files_read.update(assignment.files_read)
    return spec.build(assignment.context(id, _sandbox()))


@functools.cache
def _sandbox() -> Sandbox:
    """One for the kernel's life, since starting it takes longer than trying a problem."""
    sandbox = Sandbox()
    atexit.register(sandbox.close)
    return sandbox


def _report(key: Key) -> Iterator[str]:
    yield f"{key.id}: {number(key.points)} {'point' if key.points == 1 else 'points'}"
    if isinstance(key, code.Key):
        yield from _cases(key)
        yield from (f"? {warning}" for warning in key.warnings)
        return
    if not isinstance(key, quiz.Key):
        yield "Staff mark this one."
        return
    yield f"The answer{' for a sample student' if key.varies else ''}: {key.solve('sample').typed}"


def _cases(key: code.Key) -> Iterator[str]:
    for position, case in enumerate(key.cases):
        trials = [trial for trial in key.trials if trial.case == position]
        notes = ["hidden" if case.hidden else "", plural(len(trials), "input") if len(trials) > 1 else ""]
        label = f"{case.name} ({', '.join(filter(None, notes))})" if any(notes) else case.name
        result = (
            f"raises {case.raises}" if case.raises else f"gives {as_code(wire.decode(trials[0].expected))}"
        )
        yield f"✓ {label}: {case.call.splitlines()[-1]} {shorten(' '.join(result.split()), 160)}"
