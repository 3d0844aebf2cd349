"""An assignment as the other tool states it, in terms that both tools share."""

import ast
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from grader.assignment.notebook.cells import Cell, read_cells
from grader.errors import UsageError
from grader.submissions.sources import parse
from grader.text import decode


@dataclass
class Line:
    """One top-level statement of a test."""

    node: ast.stmt
    hidden: bool = False
    output: str = ""  # what a doctest expects it to show
    was_shown: bool = False  # it is an assert made from such an output, where array([True]) is not True


@dataclass
class Test:
    """What passes or fails as a whole."""

    lines: list[Line]
    weight: float = 1
    hint: str = ""
    is_doctest: bool = False  # then a bare expression is a check


@dataclass
class OriginalQuestion:
    """Stands among the cells at the place where the question ends."""

    id: str
    points: float
    tests: list[Test] = field(default_factory=list)  # with none, staff mark it
    all_or_nothing: bool = False
    rubric: str = ""
    remark: str = ""  # what its test says about itself
    notes: list[str] = field(default_factory=list)  # for the author


@dataclass
class Original:
    tool: str
    path: Path
    parts: list[Cell | OriginalQuestion]
    files: list[str] = field(default_factory=list)  # that the tool would copy, by path from the notebook
    secret_files: list[str] = field(default_factory=list)  # that it would keep from students
    before_each_cell: str = ""
    tests_are_cells: bool = False  # then later code sees what a test sets, and its last value is its mark
    imports_nose: bool = False
    autotests: dict[str, Any] = field(default_factory=dict)  # nbgrader's templates
    notes: list[str] = field(default_factory=list)


@dataclass
class SavedNotebook:
    path: Path
    cells: list[Cell]
    outputs: dict[int, str]  # the text that each cell showed, by its number
    metadata: dict[str, Any]

    def error(self, cell: Cell, message: str) -> UsageError:
        return UsageError(f"{self.path}, cell {cell.number}: {message}")

    def statements(self, cell: Cell, code: str) -> list[ast.stmt]:
        """Of a test in that cell."""
        try:
            return parse(code).body
        except SyntaxError as error:
            raise self.error(cell, f"this test is not Python ({error.msg}). Fix it.") from None


class _Output(msgspec.Struct):
    output_type: str
    name: str = ""
    text: str | list[str] = ""
    data: dict[str, Any] = {}

    def as_a_doctest_sees_it(self) -> str:
        if self.output_type == "execute_result":
            return "".join(self.data.get("text/plain") or "")
        return "".join(self.text) if self.name == "stdout" else ""


class _RunCell(msgspec.Struct):
    outputs: list[_Output] = []


class _RunNotebook(msgspec.Struct):
    cells: list[_RunCell]
    metadata: dict[str, Any] = {}


def read_saved(path: Path) -> SavedNotebook:
    cells = read_cells(path)
    try:
        saved = msgspec.convert(json.loads(decode(path.read_bytes())), _RunNotebook)
    except ValueError as error:
        raise UsageError(f"{path} is damaged ({error}). Open it in Jupyter and save it again.") from None
    language = saved.metadata.get("kernelspec", {}).get("language") or "python"
    if not language.lower().startswith("python"):
        raise UsageError(f"{path} is in {language}. Only Python notebooks can be imported.")
    outputs = {
        number: "".join(output.as_a_doctest_sees_it() for output in cell.outputs)
        for number, cell in enumerate(saved.cells, 1)
    }
    return SavedNotebook(path, cells, outputs, saved.metadata)


def as_model_answer(text: str) -> str:
    """Markdown that stays out of the handout."""
    return f"<!-- BEGIN SOLUTION -->\n{text.strip()}\n<!-- END SOLUTION -->"


def without_regions(text: str, begin: str, end: str) -> tuple[str, str]:
    """The text outside the lines that hold these two markers, and the text between them."""
    outside: list[str] = []
    inside: list[str] = []
    lines = outside
    for line in text.split("\n"):
        if begin in line:
            lines = inside
        elif end in line:
            lines = outside
        else:
            lines.append(line)
    return "\n".join(outside), "\n".join(inside)
