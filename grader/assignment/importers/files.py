"""The files that go with a source: those that its tool lists, and those that its cells and tests name."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.importers.original import Original, OriginalQuestion
from grader.assignment.notebook.cells import Cell
from grader.assignment.notebook.handout import links
from grader.text import decode

_QUOTED = re.compile(r"""(?=["']([^"'\n{*]{1,200})["'{*])""")
_IMPORTED = re.compile(r"^[ \t]*(?:from|import|%run)[ \t]+(\w+)", re.MULTILINE)
_THE_TOOLS_OWN = {"autotests.yml", "nbgrader_config.py", "gradebook.db", "otter_config.json"}


@dataclass
class Files:
    contents: dict[str, bytes] = field(default_factory=dict)  # by path from the notebook's folder
    outside: dict[str, str] = field(default_factory=dict)  # a path that leaves the folder, to its new one
    missing: list[str] = field(default_factory=list)


def files_for(original: Original) -> Files:
    folder, files = original.path.absolute().parent, Files()
    listed = list(map(str, [*original.files, *original.secret_files]))
    files.missing = [name for name in listed if not (folder / name).exists()]
    cells = [part for part in original.parts if isinstance(part, Cell)]
    wanted = [*listed, *(link for _, link in links(cells)), *named_in("\n".join(_code_of(original)))]
    while wanted:
        named = wanted.pop()
        for name, path in _files_at(folder, named):
            new_name = re.sub(r"^(\.\./)+", "", name)
            if new_name != name:
                files.outside[named] = re.sub(r"^(\./)?(\.\./)+", "", named)
            if new_name not in files.contents:
                files.contents[new_name] = path.read_bytes()
                wanted += named_in(decode(files.contents[new_name])) if name.endswith(".py") else []
    return files


def files_in(paths: Iterable[str], names: Iterable[str]) -> set[str]:
    """Those of the names that are one of the paths, or lie under one."""
    named = {os.path.normpath(str(path)) for path in paths}
    return {name for name in names if not named.isdisjoint([name, *map(str, Path(name).parents[:-1])])}


def _code_of(original: Original) -> Iterator[str]:
    for part in original.parts:
        if isinstance(part, OriginalQuestion):
            yield from (ast.unparse(line.node) for test in part.tests for line in test.lines)
        elif part.kind == "code":
            yield part.text


def named_in(code: str) -> list[str]:
    """Any string may be a path. In f"data/{year}.csv" and "data/*.csv", the folder is named."""
    modules = _IMPORTED.findall(code)
    strings = _QUOTED.findall(code)
    folders = [text.rpartition("/")[0] for text in strings if re.search(rf"{re.escape(text)}[{{*]", code)]
    return [*modules, *(f"{module}.py" for module in modules), *strings, *folders]


def _files_at(folder: Path, name: str) -> Iterator[tuple[str, Path]]:
    """The file, or those in the folder, of that name. Notebooks and hidden files are no data."""
    path = Path(os.path.normpath(folder / name))
    if os.path.isabs(name) or folder.is_relative_to(path) or not os.path.exists(path):
        return
    for each in [path, *sorted(path.rglob("*"))] if path.is_dir() else [path]:
        relative = Path(os.path.relpath(each, folder))
        is_hidden = any(part.startswith((".", "__pycache__")) and part != ".." for part in relative.parts)
        if each.is_file() and not is_hidden and each.suffix != ".ipynb" and each.name not in _THE_TOOLS_OWN:
            yield relative.as_posix(), each


def move_paths_inside(original: Original, moved: dict[str, str]) -> None:
    """A course holds all its files, so ../data/rides.csv becomes data/rides.csv."""
    for part in original.parts:
        for old, new in moved.items():
            if isinstance(part, Cell):
                part.text = part.text.replace(old, new)
                continue
            for node in (node for test in part.tests for line in test.lines for node in ast.walk(line.node)):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    node.value = node.value.replace(old, new)
