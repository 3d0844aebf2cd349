"""From a source's path to everything that the new course holds. Nothing is written here."""

import multiprocessing
import os
import re
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.importers import nbgrader, otter
from grader.assignment.importers.converting import Converted, Converter
from grader.assignment.importers.files import files_for, files_in, move_paths_inside, named_in
from grader.assignment.importers.names import unused_name
from grader.assignment.importers.original import Original, OriginalQuestion, read_saved
from grader.assignment.loading import RESERVED_IDS
from grader.assignment.notebook.cells import Cell
from grader.errors import UsageError
from grader.text import plural, write_files

_OUR_NAMES = {"config.yaml", "compare.py", "marks.csv", "problems", "results", "starter", "submissions"}


@dataclass
class Imported:
    original: Original
    converted: Converted
    data: dict[str, bytes]


def import_source(path: Path) -> Imported:
    if not hasattr(os, "fork"):
        raise UsageError("Importing needs Linux or macOS. On Windows, run it in WSL.")
    original = _read(path)
    _settle_ids([part for part in original.parts if isinstance(part, OriginalQuestion)])
    files = files_for(original)
    for name in {name.partition("/")[0] for name in files.contents} & _OUR_NAMES:
        raise UsageError(f"{path.with_name(name)} has a name that a course needs for itself. Rename it.")
    move_paths_inside(original, files.outside)
    original.notes += [f"{old} is now {new}, inside the course" for old, new in files.outside.items()]
    original.notes += [f"{name} is listed in the source, but was not found" for name in files.missing]
    if secret := [name for name in original.secret_files if name not in files.missing]:
        original.notes.append(
            f"Otter kept {plural(len(secret), 'file')} from students ({', '.join(secret)}); "
            "here a file is handed out if a cell or a visible case reads it, "
            "and a hidden case must read it in `given`"
        )
    converted = _convert_apart(original, files.contents)
    _list_data(converted, files.contents.keys() - files_in(original.secret_files, files.contents))
    for problem in converted.problems:
        for position, case in enumerate(problem.cases, 1):
            case.name = f"test {position}"
    return Imported(original, converted, files.contents)


def _list_data(converted: Converted, files: set[str]) -> None:
    """The grader finds the files that cells use by itself. A problem must list those that only it uses."""
    cells = [part.text for part in converted.parts if isinstance(part, Cell) and part.kind == "code"]
    files = files - files_in(named_in("\n".join(cells)), files)
    for problem in converted.problems:
        problem.data = sorted(files_in(named_in("\n".join(case.call for case in problem.cases)), files))
        problem.notes += [f"its tests use {name}, so students get that file" for name in problem.data]


def _read(path: Path) -> Original:
    saved = read_saved(path)
    for tool in (otter, nbgrader):
        if tool.recognises(saved):
            return tool.read(saved)
    raise UsageError(
        f"{path} has neither Otter's questions nor nbgrader's graded cells. Name the solved notebook "
        "that `otter assign` or `nbgrader generate_assignment` reads. A notebook with solutions and no tests "
        "needs no import: add a `%%problem` cell after each answer, as in `grader init --notebook`."
    )


def _settle_ids(questions: list[OriginalQuestion]) -> None:
    """An id stays as it is wherever it can, since the old handouts have it."""
    taken = set(RESERVED_IDS)
    for question in questions:
        id = re.sub(r"[^\w.-]+", "_", question.id).lstrip("_.-") or "question"
        id = unused_name(id.lower(), taken) if id.lower() in taken else id
        taken.add(id.lower())
        if id != question.id:
            question.notes.append(
                f"it was `{question.id}`, which is taken or cannot be an id here, "
                "so work on the old handout is judged as it stands at the end of the notebook"
            )
            question.id = id


def _convert_apart(original: Original, data: dict[str, bytes]) -> Converted:
    """The notebook runs in another process and folder, where it changes none of the author's files."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_files(Path(folder), data)
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            try:
                return pool.submit(_convert_in, folder, original).result()
            except BrokenProcessPool:
                raise UsageError(
                    f"{original.path} ended Python when it was run. "
                    "Use Restart and Run All in Jupyter to see which cell does it."
                ) from None


def _convert_in(folder: str, original: Original) -> Converted:
    os.chdir(folder)
    sys.path.insert(0, folder)
    os.environ["MPLBACKEND"] = "Agg"
    warnings.simplefilter("ignore")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    return Converter(original).convert()
