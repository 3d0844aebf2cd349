"""Reading an assignment's folder: its config, and its problems from a notebook and from problems/."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.assignment import shared_solution
from grader.assignment.data import Data, gather_data, stand_ins
from grader.assignment.notebook import handout
from grader.assignment.notebook.cells import read_cells, write_cells
from grader.assignment.notebook.files_read import files_read
from grader.assignment.notebook.solved import SolvedNotebook
from grader.config import Config
from grader.errors import UsageError
from grader.execution.layout import libraries_of
from grader.kinds import KINDS, code
from grader.kinds.base import Context, Key, Reference, Spec
from grader.sandbox.host import Sandbox
from grader.specs import SpecFile
from grader.submissions.sources import read_source
from grader.text import closest

CACHE = ".grader-cache"
KIT_KEY = "checks.msgpack"  # takes the place of problem.yaml in a student kit
RESERVED_IDS = {"student", "name", "total", "possible", "penalty", "status", "flags"}


@dataclass
class Assignment:
    folder: Path
    config: Config
    config_file: SpecFile
    specs: dict[str, Spec]
    files: dict[str, SpecFile]
    notebook: SolvedNotebook | None = None

    @property
    def data(self) -> dict[str, bytes]:
        """The files that students' code may read or import, by name. Finding them may run the notebook."""
        return self.gathered.public

    @cached_property
    def gathered(self) -> Data:
        return gather_data(self)

    @cached_property
    def files_read(self) -> dict[str, int]:
        """By the notebook, each with the first cell that reads it."""
        cache = self.folder / CACHE / "files-read.json" if self.config.notebook else None
        return files_read(self.notebook, self.specs, self.config, cache) if self.notebook else {}

    @property
    def libraries(self) -> set[str]:
        """The slow ones that the notebook uses. They can be imported while it is run to find its data."""
        cells = (
            self.notebook.code_down_to(self.notebook.cells[-1])
            if self.notebook and self.notebook.cells
            else []
        )
        return libraries_of(read_source("notebook.ipynb", write_cells(cells)).statements) if cells else set()

    def in_notebook(self, id: str) -> bool:
        return self.notebook is not None and id in self.notebook.questions

    def folder_of(self, id: str) -> Path:
        """Where the paths in a problem start from."""
        return self.files[id].path.absolute().parent

    def starter_files(self, keys: Iterable[Key] = ()) -> dict[str, bytes]:
        """The handout, and what staff put in starter/. These go in the kit, and are no sign of copying.

        With the students' `keys`, the handout also shows the code and the choices of each quiz question.
        """
        by_id = {key.id: key for key in keys}
        if not (self.notebook and by_id):
            return dict(self._starter_files)
        cells = handout.handout_cells(self.notebook, self.specs, by_id)
        return self._starter_files | {self.notebook.path.name: write_cells(cells)}

    @cached_property
    def _starter_files(self) -> dict[str, bytes]:
        folder = self.folder / "starter"
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in _files_in(folder)}
        if self.notebook:
            cells = handout.handout_cells(self.notebook, self.specs, {})
            files = self.gathered.with_handout | files | {self.notebook.path.name: write_cells(cells)}
        return files

    def select(self, only: str | None) -> list[str]:
        """The ids that `--only` names, in the course's order."""
        return select(list(self.specs), only)

    def context(self, id: str, sandbox: Sandbox) -> Context:
        return Context(
            id=id,
            folder=self.folder_of(id),
            file=self.files[id],
            config=self.config,
            data=self.data,
            sandbox=sandbox,
            reference=self.reference(id),
            handout=self.starter_files(),
            graded_names=self._graded_names,
        )

    @cached_property
    def _graded_names(self) -> frozenset[str]:
        return frozenset(name for spec in self.specs.values() for name in spec.graded_names())

    def files_of(self, id: str) -> list[Path]:
        """The files that state the problem, and its data. Its code may read others."""
        stated = [self.files[id].path.absolute(), *self.gathered.paths] if self.in_notebook(id) else []
        listed = [self.folder_of(id) / name for name in self.specs[id].data_files()]
        paths = (Path(os.path.normpath(path)) for path in [*stated, *self._own_files(id), *listed])
        return [path for path in dict.fromkeys(paths) if path.is_file()]

    def _own_files(self, id: str) -> list[Path]:
        folder = self.folder_of(id)
        paths = [folder / "compare.py"] if self.in_notebook(id) else _files_in(folder)
        if not self.in_notebook(id) and (solution := self._solution_path(id)):
            paths += [solution, *shared_solution.modules_for(solution, self.folder).values()]
        paths += [folder / name for name in stand_ins(self.specs[id])]
        return [path for path in dict.fromkeys(paths) if path.is_file()]

    def _solution_path(self, id: str) -> Path | None:
        is_code = isinstance(self.specs[id], code.Spec)
        return shared_solution.solution_for(self.folder_of(id), self.folder) if is_code else None

    def reference(self, id: str) -> Reference | None:
        if self.notebook and self.in_notebook(id):
            return self.notebook.reference(id) if isinstance(self.specs[id], code.Spec) else None
        path = self._solution_path(id)
        if path is None:
            return None
        modules = shared_solution.modules_for(path, self.folder)
        return Reference(
            path.name, path.read_bytes(), {name: each.read_bytes() for name, each in modules.items()}
        )


def read_config(path: Path) -> tuple[Config, SpecFile]:
    if not path.is_file():
        raise UsageError(
            f"{path} was not found. Run this in the course's folder, pass --config FILE, "
            "or start a course with `grader init DIR`."
        )
    file = SpecFile(path)
    return file.read(Config), file


def load_assignment(config_path: Path) -> Assignment:
    config, config_file = read_config(config_path)
    notebook = read_notebook(config, config_file)
    files = notebook_problems(notebook) if notebook else {}
    problems = config_path.parent / "problems"
    for folder in sorted(problems.glob("[!._]*/"), key=_by_name):
        if (folder / KIT_KEY).exists():
            raise UsageError(f"{config_path} belongs to a student kit. Use `grader check` here.")
        if not (folder / "problem.yaml").is_file():
            raise UsageError(f"{folder} has no problem.yaml. Add one, or start the folder's name with `_`.")
        check_id(folder.name)
        if folder.name in files:
            raise UsageError(f"{folder} and {files[folder.name].place} have the same id. Change one.")
        files[folder.name] = SpecFile(folder / "problem.yaml")
    if not files:
        raise UsageError(f"{problems} holds no problem. Add one with `grader new ID`.")
    specs = {id: read_spec(file) for id, file in files.items()}
    specs = dict(sorted(specs.items(), key=lambda item: item[1].order))
    return Assignment(config_path.absolute().parent, config, config_file, specs, files, notebook)


def _by_name(folder: Path) -> str:
    """q2 comes before q10, since follow-through needs to know which is earlier."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), folder.name) + f" {folder.name}"


def read_spec(file: SpecFile) -> Spec:
    return file.read_tagged({name: kind.Spec for name, kind in KINDS.items()}, "kind")


def read_notebook(config: Config, config_file: SpecFile) -> SolvedNotebook | None:
    if not config.notebook:
        return None
    path = config_file.path.parent / config.notebook
    if not path.is_file():
        guess = closest(config.notebook, [each.name for each in config_file.path.parent.glob("*.ipynb")])
        fix = f"Did you mean {guess}?" if guess else "Give its path from this file's folder."
        raise config_file.error(f"the notebook {path} was not found. {fix}", "notebook")
    if path.resolve().is_relative_to((config_file.path.parent / "starter").resolve()):
        raise config_file.error("students get all that is in starter/. Move the notebook out.", "notebook")
    return SolvedNotebook(path, read_cells(path))


def notebook_problems(notebook: SolvedNotebook) -> dict[str, SpecFile]:
    if not notebook.questions:
        raise UsageError(
            f"{notebook.path} has no `%%problem ID` cell. Add one after each question, and save the "
            "notebook. To convert an Otter or nbgrader notebook, use `grader import`."
        )
    for id, question in notebook.questions.items():
        try:
            check_id(id)
        except UsageError as error:
            raise notebook.error(question.end, str(error), 1) from None
    return {id: notebook.spec_file(id) for id in notebook.questions}


def check_id(id: str) -> None:
    if id.lower() in RESERVED_IDS or not re.fullmatch(r"[^\W_][\w.-]*", id):
        taken = ", ".join(sorted(RESERVED_IDS))
        raise UsageError(f"`{id}` cannot be a problem's id. Use letters, digits and _, and none of {taken}.")


def select(ids: list[str], only: str | None) -> list[str]:
    chosen = re.findall(r"[^,\s]+", only or "") or ids
    for id in sorted(set(chosen) - set(ids)):
        guess = closest(id, ids)
        fix = f"Did you mean `{guess}`?" if guess else f"The problems are {', '.join(ids)}."
        raise UsageError(f"There is no problem `{id}`. {fix}")
    return [id for id in ids if id in chosen]


def _files_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    ]
