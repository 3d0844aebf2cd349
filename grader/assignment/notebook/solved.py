"""The instructor's solved notebook, cut into questions at its `%%problem` cells."""

import keyword
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.assignment.notebook.cells import Cell, write_cells
from grader.assignment.notebook.markers import blank_markdown
from grader.errors import UsageError
from grader.kinds.base import Reference
from grader.specs import SpecCell, SpecFile

PROBLEM_LINE = re.compile(r"\s*%%problem(?![^\s])(?P<id>.*)")
_NEARLY_A_PROBLEM_LINE = re.compile(r"^[ \t#]*(%%[ \t]*|%)problems?\b", re.IGNORECASE | re.MULTILINE)


@dataclass
class NotebookQuestion:
    id: str
    cells: list[Cell]  # since the previous question
    end: Cell  # the `%%problem` cell

    @property
    def prompt(self) -> str:
        return _paragraphs([blank_markdown(cell.text).text for cell in self._markdown()])

    @property
    def model_answer(self) -> str:
        return _paragraphs([blank_markdown(cell.text).solution for cell in self._markdown()])

    def _markdown(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "markdown"]


@dataclass
class SolvedNotebook:
    path: Path
    cells: list[Cell]

    @cached_property
    def folder(self) -> Path:
        return Path(os.path.abspath(self.path)).parent

    @cached_property
    def questions(self) -> dict[str, NotebookQuestion]:
        questions: dict[str, NotebookQuestion] = {}
        since: list[Cell] = []
        for cell in self.cells:
            id = self._problem_ended_by(cell)
            if id is None:
                since.append(cell)
                continue
            if id in questions:
                earlier = questions[id].end.number
                raise self.error(cell, f"cell {earlier} is also `%%problem {id}`. Give one another id.")
            questions[id], since = NotebookQuestion(id, since, cell), []
        return questions

    def error(self, cell: Cell, message: str, line: int | None = None) -> UsageError:
        place = f"{self.path}, cell {cell.number}"
        return UsageError(f"{place}, line {line}: {message}" if line else f"{place}: {message}")

    def spec_file(self, id: str) -> SpecFile:
        """The YAML of a problem's cell, with the defaults that a notebook gives it."""
        question = self.questions[id]
        # The first line is emptied, not removed, so that errors give the line as Jupyter numbers it.
        body = re.sub(r"%%problem.*", "", question.end.text, count=1)
        file = SpecFile(self.path, SpecCell(question.end.number, body))
        if question.prompt:
            file.set_default("prompt", question.prompt)
        kind = file.set_default("kind", "code").lower()
        if kind == "code" and id.isidentifier() and not keyword.iskeyword(id):
            file.set_default("call", id)
        if kind == "manual":
            file.set_default("rubric", question.model_answer)
        return file

    def code_down_to(self, last: Cell) -> list[Cell]:
        """The code, at its own cell numbers. An edit to prose or to a problem's YAML does not change it."""
        ends = {question.end.number: f"%%problem {id}" for id, question in self.questions.items()}
        return [
            Cell("code", ends.get(cell.number, cell.text)) if cell.kind == "code" else Cell("markdown", "")
            for cell in self.cells[: last.number]
        ]

    def reference(self, id: str) -> Reference:
        cells = self.code_down_to(self.questions[id].end)
        return Reference(self.path.name, write_cells(cells))

    def _problem_ended_by(self, cell: Cell) -> str | None:
        """A problem's cell that went unnoticed would be handed out, hidden cases and all."""
        line = PROBLEM_LINE.match(cell.text) if cell.kind == "code" else None
        if stray := _NEARLY_A_PROBLEM_LINE.search(cell.text, line.end() if line else 0):
            message = "`%%problem ID` must be the first line of a code cell of its own, spelt just so."
            raise self.error(cell, message, cell.text.count("\n", 0, stray.start()) + 1)
        if line is None:
            return None
        words = line["id"].partition("#")[0].split()
        if len(words) != 1:
            raise self.error(cell, "write one id after `%%problem`, and its keys on the lines below.", 1)
        return words[0]


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(text.strip("\n") for text in texts if text.strip())
