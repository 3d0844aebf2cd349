"""Quiz sheets to fill in on screen or on paper, blank answers files, and the worked solutions for staff."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from grader.kinds.base import Key
from grader.kinds.questions import Box, Question
from grader.lms.roster import Student
from grader.reports.html import render
from grader.text import file_name, printable, write_files


def write_sheets(
    out: Path, title: str, keys: Sequence[Key], students: Sequence[Student], hand_in: str
) -> None:
    """Everything under `students` is safe to hand to that student. Nothing under `staff` is."""
    sheets = []
    for student in students:
        worked = [(key, question) for key in keys if (question := _question(key, student.id))]
        asked = [(key, replace(question, worked=None)) for key, question in worked]
        name, header = file_name(student.id), _answers_header(student.id)
        shared = {"title": title, "student": student}
        sheet = render("sheet_body.html", **shared, questions=asked, header=header, hand_in=hand_in)
        solutions = render("sheet_solutions.html", **shared, questions=worked)
        files = {
            f"students/{name}/sheet.html": _page(f"{title}: {student.id}", [sheet]),
            f"students/{name}/answers.yaml": "\n".join([header, *(question.blank for _, question in asked)]),
            f"staff/solutions/{name}.html": _page(f"Solutions: {student.id}", [solutions]),
        }
        write_files(out, files)
        sheets.append(sheet)
    write_files(out, {"staff/all-sheets.html": _page(title, sheets)})


def _question(key: Key, student: str) -> Question | None:
    question = key.question(student)
    if question is None or isinstance(question, Question):
        return question
    # The other questions are written ones, which get three lines for each point.
    lines = max(5, min(round(3 * key.points), 24))
    return Question(**asdict(question), prompt=key.prompt, entry=Box("Write your answer.", lines))


def _page(title: str, bodies: list[str]) -> str:
    return render("sheet.html", title=title, bodies=bodies)


def _answers_header(student: str) -> str:
    """The first lines of an answers file, which say whose quiz it answers."""
    needs_no_quotes = re.fullmatch(r"[^\W\d][\w.@-]*", student)
    spelt = student if needs_no_quotes else printable(json.dumps(student, ensure_ascii=False))
    advice = "Type each answer after its name, and hand this file in. Leave the next line as it is."
    return f"# {advice}\nstudent: {spelt}\n"
