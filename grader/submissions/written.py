"""Finding a written answer by its cell, in our handout, in Otter's or in nbgrader's."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import msgspec

from grader.submissions.entries import Answer, letters
from grader.text import decode, digest

# Our handout marks its cells three times over: in the metadata, in the id and, for an answer, in the text.
# An editor may drop either of the first two, and a student the third.
METADATA = "grader"
HANDED_OUT = "handout-"  # starts the id of each of its cells

_WRITE_HERE = "*Write your answer here.*"
_EXPLAIN_HERE = "*Staff will read your code above. Write any explanation here.*"
OTTERS_PLACEHOLDER = "_Type your answer here, replacing this text._"
_PLACEHOLDERS = (_WRITE_HERE, _EXPLAIN_HERE, OTTERS_PLACEHOLDER)
_PLACEHOLDER_LINE = re.compile(
    r"^(\.\.\.|(# )?YOUR \w+ HERE|raise NotImplementedError\(\))[ \t]*$", re.MULTILINE
)
_OUR_COMMENT = re.compile(r"<!-- answer: (\S+) -->")
_OTTER_EDGE = re.compile(r"<!--\s*(BEGIN|END) QUESTION\b.*?-->", re.DOTALL)


class _Cell(msgspec.Struct):
    cell_type: Any = "code"
    source: Any = ""
    id: Any = ""
    metadata: Any = None
    number: int = 0

    @property
    def text(self) -> str:
        return decode("".join(map(str, self.source or "")).encode(errors="replace"))

    def field(self, *path: str) -> Any:
        found = self.metadata
        for name in path:
            found = found.get(name) if isinstance(found, dict) else None
        return found

    def has_id(self, start: str) -> bool:
        """Colab keeps a cell's id in its metadata."""
        return any(str(id).startswith(start) for id in (self.id, self.field("id")))


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def blank_answer(problem: str, has_code: bool) -> str:
    return f"<!-- answer: {problem} -->\n\n{_EXPLAIN_HERE if has_code else _WRITE_HERE}"


def answer_cell_id(problem: str) -> str:
    """A cell's id may hold fewer characters than a problem's, so it is a hash."""
    return f"{HANDED_OUT}answer-{digest(problem)[:8]}"


def question_cell_id(problem: str) -> str:
    return f"{HANDED_OUT}question-{digest(problem)[:8]}"


def read_notebook(data: bytes) -> list[_Cell]:
    try:
        cells = msgspec.convert(json.loads(decode(data)), _Notebook).cells
    except (ValueError, RecursionError):
        return []
    for number, cell in enumerate(cells, 1):
        cell.number = number
    return cells


def in_cells(name: str, cells: list[_Cell], problem: str, prompt: str) -> list[Answer] | None:
    """None if the notebook has no place for this answer. A place that was left blank gives empty text."""
    if ours := _in_our_handout(cells, problem, prompt) or _in_nbgrader_handout(cells, problem):
        return [_answer(name, ours)]
    return [_answer(name, stretch) for stretch in _in_otter_handout(cells, prompt)] or None


def _answer(name: str, cells: list[_Cell]) -> Answer:
    parts = []
    for cell in cells:
        text = _PLACEHOLDER_LINE.sub("", _OUR_COMMENT.sub("", cell.text))
        for placeholder in _PLACEHOLDERS:
            text = text.replace(placeholder, "")
        if text.strip():
            text = text.strip("\n")
            parts.append(f"```python\n{text}\n```" if cell.cell_type == "code" else text)
    return Answer(f"{name}, cell {cells[0].number}", "\n" + "\n\n".join(parts))


def _in_our_handout(cells: list[_Cell], problem: str, prompt: str) -> list[_Cell]:
    """The answer's cells, any that the student added beside them, and what they typed into the question."""

    def is_marked(cell: _Cell) -> bool:
        return cell.field(METADATA) is not None or cell.has_id(HANDED_OUT)

    def is_answer(cell: _Cell) -> bool:
        if named := _OUR_COMMENT.findall(cell.text):
            return problem in named
        return cell.field(METADATA, "answer") == problem or cell.has_id(answer_cell_id(problem))

    # With no marks left on the other cells, the student's own cannot be told from the next question's.
    can_tell = any(map(is_marked, cells))
    found: list[_Cell] = []
    follows = False
    for cell in cells:
        if is_answer(cell) or (follows and not is_marked(cell) and not _OUR_COMMENT.search(cell.text)):
            found.append(cell)
            follows = can_tell
        else:
            follows = cell.field(METADATA, "question") == problem or cell.has_id(question_cell_id(problem))
            if follows and _lines(cell.text) & _lines(prompt) and _lines(cell.text) - _lines(prompt):
                found.append(_without_prompt(cell, prompt))
    return found


def _in_nbgrader_handout(cells: list[_Cell], problem: str) -> list[_Cell]:
    named = [(str(cell.field("nbgrader", "grade_id") or ""), at) for at, cell in enumerate(cells)]
    exact = [at for id, at in named if id == problem]
    found: list[_Cell] = []
    for at in exact or [at for id, at in named if letters(id) == letters(problem)]:
        if cells[at].field("nbgrader", "task"):  # it holds the question, and is answered below
            found += takewhile(lambda cell: not cell.field("nbgrader"), cells[at + 1 :])
        else:
            found.append(cells[at])
    return found


def _in_otter_handout(cells: list[_Cell], prompt: str) -> list[list[_Cell]]:
    """Otter's markers do not name their question, so the stretch that has most of the prompt is taken."""

    def shared(stretch: list[_Cell]) -> int:
        return sum(map(len, _lines(prompt) & _lines("\n".join(cell.text for cell in stretch))))

    stretches = list(_otter_stretches(cells))
    most = max(map(shared, stretches), default=0)
    best = [stretch for stretch in stretches if shared(stretch) == most > 0]
    return [[_without_prompt(cell, prompt) for cell in stretch] for stretch in best]


def _lines(text: str) -> set[str]:
    """Each as its letters and digits, so that a change of layout does not matter."""
    return set(filter(None, map(letters, text.split("\n"))))


def _without_prompt(cell: _Cell, prompt: str) -> _Cell:
    asked = _lines(prompt)
    own = "\n".join(line for line in cell.text.split("\n") if letters(line) not in asked)
    return cell if cell.cell_type == "code" else msgspec.structs.replace(cell, source=own)


def _otter_stretches(cells: list[_Cell]) -> Iterator[list[_Cell]]:
    """A marker may stand anywhere in a cell: one question's end often shares a cell with the next's start."""
    stretch: list[_Cell] | None = None
    for cell in cells:
        pieces = [cell.text] if cell.cell_type == "code" else _OTTER_EDGE.split(cell.text)
        for edge, text in zip(["", *pieces[1::2]], pieces[::2], strict=True):
            if edge:
                if stretch:
                    yield stretch
                stretch = [] if edge == "BEGIN" else None
            if stretch is not None:
                stretch.append(msgspec.structs.replace(cell, source=text))
    if stretch:
        yield stretch
