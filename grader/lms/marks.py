"""Reading marks.csv, where staff write marks, comments, extensions and times."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from grader.lms.deadlines import Deadline
from grader.lms.spreadsheets import Row, Spreadsheet, parse_number, squash
from grader.text import closest, number, shorten

WHOLE = ""  # in place of a problem's id: the assignment as a whole
Field = Literal["score", "comment", "due", "submitted"]

_HEADINGS = {
    "student": ("student", "studentid", "id"),
    "problem": ("problem", "problemid", "question"),
    "score": ("score", "mark", "points", "grade"),
    "comment": ("comment", "comments", "feedback"),
    "due": ("due", "duedate", "extension"),
    "submitted": ("submitted", "submittedat"),
}
_KNOWN = {heading for headings in _HEADINGS.values() for heading in headings}
_FOR_STAFF = {"name", "note", "notes", "marker", "answer"}


class Mark(NamedTuple):
    """One filled-in cell."""

    line: int
    student: str  # as typed
    problem: str
    field: Field
    value: float | str | datetime


def read_marks(path: Path, points: dict[str, float], deadline: Deadline) -> list[Mark]:
    table = Spreadsheet(path, _KNOWN)
    if not table.header.cells:
        return []
    columns = {name: table.column(*headings) for name, headings in _HEADINGS.items()}
    if columns["student"] is None:
        raise table.error(table.header, f"the header is missing. Start with `{','.join(_HEADINGS)}`.")
    read = {*columns.values(), *(i for i, heading in enumerate(table.headings) if heading in _FOR_STAFF)}
    marks: list[Mark] = []
    for row in table.rows:
        if unread := [i for i, cell in enumerate(row.cells) if cell and i not in read]:
            raise table.error(row, _unread_cell(table, row, unread[0]))
        try:
            marks += _marks(row, {name: row.cell(i) for name, i in columns.items()}, points, deadline)
        except ValueError as error:
            raise table.error(row, str(error)) from None
    return marks


def _unread_cell(table: Spreadsheet, row: Row, column: int) -> str:
    cell, heading = shorten(row.cells[column], 40), shorten(table.header.cell(column), 40)
    if not heading:
        return f"`{cell}` is under no heading. Put quotes around text with a `{table.separator}` in it."
    return (
        f"`{cell}` is under `{heading}`, which would not be read. "
        f"The columns are {', '.join(_HEADINGS)} and notes, once each."
    )


def _marks(row: Row, cells: dict[str, str], points: dict[str, float], deadline: Deadline) -> Iterator[Mark]:
    student, typed = cells.pop("student"), cells.pop("problem")
    if not any(cells.values()):
        return
    if not student:
        raise ValueError("the student is missing. Give their id on every row.")
    problem = _problem(typed, points)
    if cells["score"]:
        if not typed:
            raise ValueError("this score has no problem. Give its id, or `total` for the whole assignment.")
        if cells["comment"].isdigit():
            raise ValueError(f"the comment is only `{cells['comment'][:20]}`. Write decimals with a point.")
        most = points[problem] if problem else sum(points.values())
        yield Mark(row.line, student, problem, "score", _score(cells["score"], round(most, 4)))
    if cells["comment"]:
        yield Mark(row.line, student, problem, "comment", cells["comment"].replace("\r\n", "\n"))
    times: tuple[Field, ...] = ("due", "submitted")
    for field in times:
        try:
            if cells[field]:
                yield Mark(row.line, student, WHOLE, field, deadline.read_time(cells[field]))
        except ValueError as error:
            raise ValueError(f"`{shorten(cells[field], 40)}` under `{field}` {error}") from None


def _problem(typed: str, points: dict[str, float]) -> str:
    if typed in points:
        return typed
    alike = [problem for problem in points if squash(problem) == squash(typed)]
    if len(alike) == 1:
        return alike[0]
    if typed.lower() in ("", "total"):
        return WHOLE
    guess = closest(typed[:100], points)
    fix = f"Did you mean `{guess}`?" if guess else f"The problems are {', '.join(points)}."
    raise ValueError(f"there is no problem `{shorten(typed, 40)}`. {fix}")


def _score(typed: str, most: float) -> float:
    mark, slash, out_of = typed.partition("/")
    score = parse_number(mark.strip())
    if score is None or not 0 <= score <= most or (slash and parse_number(out_of.strip()) != most):
        raise ValueError(f"the score `{shorten(typed, 40)}` must be a number from 0 to {number(most)}.")
    return round(score, 4)
