"""Quizzes on paper: each student's sheet and blank answers file, and the worked solutions for staff."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.kinds.base import Key, Question
from grader.lms.roster import Student
from grader.reports.html import render
from grader.text import file_name, printable, write_atomically


def write_sheets(out: Path, title: str, keys: Sequence[Key], students: Sequence[Student]) -> None:
    """Everything under `students` is safe to hand to that student. Nothing under `staff` is."""
    (out / "staff" / "solutions").mkdir(parents=True, exist_ok=True)
    sheets = []
    for student in students:
        worked = [(key, question) for key in keys if (question := key.question(student.id))]
        asked = [(key, replace(question, worked=None)) for key, question in worked]
        sheets.append(render("sheet_body.html", title=title, student=student, questions=asked, staff=False))
        solution = render("sheet_body.html", title=title, student=student, questions=worked, staff=True)
        name = file_name(student.id)
        folder = out / "students" / name
        folder.mkdir(parents=True, exist_ok=True)
        _write_page(folder / "sheet.html", f"{title}: {student.id}", sheets[-1:])
        write_atomically(folder / "answers.yaml", _blank(student.id, [question for _, question in asked]))
        _write_page(out / "staff" / "solutions" / f"{name}.html", f"Solutions: {student.id}", [solution])
    _write_page(out / "staff" / "all-sheets.html", title, sheets)


def _write_page(path: Path, title: str, bodies: list[str]) -> None:
    write_atomically(path, render("sheet.html", title=title, bodies=bodies))


def _blank(student: str, questions: list[Question]) -> str:
    plain = re.fullmatch(r"[^\W\d][\w.@-]*", student)
    spelt = student if plain else printable(json.dumps(student, ensure_ascii=False))
    header = "# Type each answer after its name, and hand this file in. Leave the next line as it is."
    return "\n".join([header, f"student: {spelt}\n", *(question.blank for question in questions)])
