"""The files that students get: those that a problem lists, and those that the notebook uses."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from grader.assignment.notebook import handout
from grader.assignment.notebook.cells import Cell
from grader.assignment.notebook.markers import blank_code
from grader.assignment.notebook.solved import SolvedNotebook
from grader.assignment.shared_solution import imported_by
from grader.kinds import code
from grader.kinds.base import Spec
from grader.text import decode

if TYPE_CHECKING:
    from grader.assignment.loading import Assignment

_STAFF_FILES = [
    *("marks.csv", "marks-history.jsonl", "rubric.yaml", "roster.csv", "printed.json"),
    *("results", "submissions", "problems", "private"),
]
# A file like this is handed out only if a problem lists it under `data`.
_LOOKS_SECRET = re.compile(
    r"(^|/)(\.[^./]|(secrets?|credentials?|api_?keys?|token|kaggle)\.(json|ya?ml|toml|txt|py)$)"
    r"|\.(ipynb|pem|key|env)$",
    re.IGNORECASE,
)


@dataclass
class Data:
    """Contents are by the name under which code finds the file."""

    public: dict[str, bytes] = field(default_factory=dict)  # for the reference and for students
    private: dict[str, bytes] = field(default_factory=dict)  # modules for the notebook's reference alone
    with_handout: dict[str, bytes] = field(default_factory=dict)  # its images, and modules to fill in
    paths: list[Path] = field(default_factory=list)  # of all that the notebook uses
    outside: dict[str, int] = field(default_factory=dict)  # paths that leave its folder, with their cells


def gather_data(assignment: Assignment) -> Data:
    data = Data()
    if assignment.notebook:
        _add_notebook_files(assignment, assignment.notebook, data)
    for id in assignment.specs:
        _add_listed_files(assignment, id, data)
    return data


def stand_ins(spec: Spec, hidden_only: bool = False) -> list[str]:
    """The files that a problem's cases put in place of the data."""
    cases = spec.cases if isinstance(spec, code.Spec) else []
    return [name for case in cases if case.hidden or not hidden_only for name in case.data.values()]


def _never_handed_out(assignment: Assignment) -> set[Path]:
    paths = [assignment.config_file.path, *(file.path for file in assignment.files.values())]
    for id, spec in assignment.specs.items():
        names = ["solution.py", *stand_ins(spec, hidden_only=True)]
        paths += [assignment.folder_of(id) / name for name in names]
    return {path.resolve() for path in paths}


def _add_listed_files(assignment: Assignment, id: str, data: Data) -> None:
    file, folder = assignment.files[id], assignment.folder_of(id)
    for position, listed in enumerate(assignment.specs[id].data_files()):
        path = file.path.parent / listed
        if not path.is_file():
            raise file.error(f"the data file {path} is missing. Put it there.", "data", position)
        is_staffs = path.name in ("solution.py", "problem.yaml", "config.yaml")
        if is_staffs or path.resolve() in _never_handed_out(assignment):
            raise file.error(f"students could read {path.name}. Remove it.", "data", position)
        name = (
            _inside(Path(os.path.relpath(path, folder)).as_posix())
            if assignment.in_notebook(id)
            else path.name
        )
        if data.public.setdefault(name, content := path.read_bytes()) != content:
            raise file.error(f"another data file is also named {name}. Rename one.", "data", position)


def _add_notebook_files(assignment: Assignment, notebook: SolvedNotebook, data: Data) -> None:
    secrets = _never_handed_out(assignment) | {(notebook.folder / "compare.py").resolve()}
    staff_files = filter(None, [*_STAFF_FILES, assignment.config.roster])
    secrets |= {(assignment.folder / name).resolve() for name in staff_files}

    def may_go_out(name: str) -> bool:
        path = (notebook.folder / name).resolve()
        return path.is_file() and not _LOOKS_SECRET.search(name) and secrets.isdisjoint([path, *path.parents])

    cells = handout.handout_cells(notebook, assignment.specs, {})
    read = assignment.files_read
    modules = {name: (notebook.folder / name).read_bytes() for name in read if name.endswith(".py")}
    wanted = _modules_for_students(modules, cells)
    for name, cell in read.items():
        if name in modules and not (may_go_out(name) and name in wanted):
            data.private[_inside(name)] = modules[name]
        elif not may_go_out(name):
            continue
        elif name in modules and (blanked := blank_code(decode(modules[name]))).solution:
            data.private[_inside(name)], data.with_handout[_inside(name)] = (
                modules[name],
                blanked.text.encode(),
            )
        else:
            data.public[_inside(name)] = (notebook.folder / name).read_bytes()
            if name != _inside(name):
                data.outside[name] = cell
        data.paths.append(notebook.folder / name)
    for linking, link in handout.links(cells):
        name = Path(os.path.normpath(link)).as_posix()
        if name not in modules and os.path.isfile(notebook.folder / name) and may_go_out(name):
            if name != _inside(name):
                data.outside[name] = linking.number
            else:
                data.with_handout[name] = (notebook.folder / name).read_bytes()


def _modules_for_students(modules: dict[str, bytes], cells: list[Cell]) -> set[str]:
    """Those that the handout imports or names. One that only a solution imports may hold the answer."""
    wanted: set[str] = set()
    unread = ["\n".join(cell.text for cell in cells)]
    while unread:
        text = unread.pop()
        named = imported_by(text.replace("`", "\n")) | set(re.findall(r"(\w+)\.py\b", text))
        for name in modules.keys() - wanted:
            if named.intersection(PurePosixPath(name).with_suffix("").parts):
                wanted.add(name)
                unread.append(blank_code(decode(modules[name])).text)
    return wanted


def _inside(name: str) -> str:
    """Code is graded in a folder of its own, where ../data/rides.csv is found as data/rides.csv."""
    return re.sub(r"^(\.\./)+", "", name)
