"""The reports in the results folder."""

import csv
import io
from pathlib import Path

import msgspec

from grader.records import Result, Reveal, redact
from grader.reports import dashboard, pages
from grader.submissions.submission import Files
from grader.submissions.work import Work
from grader.text import file_name, number, printable, write_atomically


def write_student(out: Path, title: str, result: Result, reveal: Reveal) -> None:
    theirs, stem = redact(result, reveal), file_name(result.student)
    write_atomically(
        out / "students" / f"{stem}.json", msgspec.json.format(msgspec.json.encode(theirs), indent=1)
    )
    write_atomically(out / "students" / f"{stem}.html", pages.student_page(theirs, title))
    write_atomically(out / "staff" / f"{stem}.html", pages.staff_page(result, title))


def write_class(out: Path, title: str, results: list[Result], starter: Files) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([map(_cell, row) for row in grade_rows(results)])
    write_atomically(out / "grades.csv", text.getvalue())
    given = "\n".join(each.text for source in Work("", starter, []).sources for each in source.statements)
    write_atomically(out / "index.html", dashboard.index_page(results, title, given))


def grade_rows(results: list[Result]) -> list[list[str | float | None]]:
    """The header, then a row for each student. None is no mark, which is not zero."""
    ids = [problem.id for problem in results[0].problems]
    rows: list[list[str | float | None]] = [
        ["student", *ids, "total", "possible", "penalty", "status", "name", "flags"]
    ]
    for result in results:
        flags = "; ".join(dict.fromkeys(flag.kind for flag in result.flags))
        marks = [
            *(problem.score for problem in result.problems),
            result.total,
            result.possible,
            result.penalty,
        ]
        rows.append([result.student, *marks, result.status, result.name, flags])
    return rows


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else number(value)
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)  # never a formula
