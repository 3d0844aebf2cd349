"""The reports in the results folder."""

import contextlib
import csv
import io
import os
import zlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from grader.assignment.software import pages_hash
from grader.gradebook.student_view import student_view
from grader.records import Result, Reveal
from grader.reports import dashboard, pages
from grader.submissions.submission import Files
from grader.submissions.work import Work
from grader.text import digest, file_name, number, printable, write_atomically

_OWN_FILES = ("students/{}.json", "students/{}.html", "staff/{}.html", "staff/{}.json")


class ReportsFolder:
    def __init__(self, out: Path, title: str) -> None:
        self.out, self.title = out, title
        self.seals: dict[str, str] = {}  # by student: of what their reports were written from, and now hold

    def write_student(self, result: Result, reveal: Reveal) -> None:
        """Reports that are intact and up to date are left alone."""
        for_staff = msgspec.json.encode(result)
        source = digest(for_staff, reveal, self.title, pages_hash())
        paths = self._paths(result.student)
        with contextlib.suppress(OSError):
            known = self.seals.get(result.student, "")
            if known.startswith(source) and known == _seal(source, map(Path.read_bytes, paths)):
                return
        theirs = student_view(result, reveal)
        contents = [
            msgspec.json.format(msgspec.json.encode(theirs), indent=1),
            pages.student_page(theirs, self.title).encode(),
            pages.staff_page(result, self.title).encode(),
            for_staff,
        ]
        for path, content in zip(paths, contents, strict=True):
            write_atomically(path, content)
        self.seals[result.student] = _seal(source, contents)

    def write_grades(self, results: list[Result]) -> None:
        text = io.StringIO()
        csv.writer(text).writerows([map(_cell, row) for row in grade_rows(results)])
        write_atomically(self.out / "grades.csv", text.getvalue())

    def index_page(self, results: list[Result], starter: Files) -> str:
        given = "\n".join(each.text for source in Work("", starter, []).sources for each in source.statements)
        return dashboard.index_page(results, self.title, given)

    def write_index(self, page: str) -> None:
        write_atomically(self.out / "index.html", page)

    def remove(self, student: str) -> None:
        for path in self._paths(student):
            path.unlink(missing_ok=True)
        self.seals.pop(student, None)

    def remove_all_but(self, students: Iterable[str]) -> None:
        """The others have left the roster with nothing handed in, or staff have dropped them."""
        stems = set(map(file_name, students))
        for folder in ("students", "staff"):
            for name in os.listdir(self.out / folder):
                stem, suffix = os.path.splitext(name)
                if suffix in (".json", ".html") and stem not in stems:
                    (self.out / folder / name).unlink()
        for student in self.seals.keys() - set(students):
            del self.seals[student]

    def published_marks(self) -> dict[str, dict[str, float | None]]:
        """The marks in grades.csv, by student and column. They serve only to tell staff which ones moved."""
        with contextlib.suppress(OSError, ValueError, csv.Error):
            with open(self.out / "grades.csv", encoding="utf-8", newline="") as file:
                header, *rows = csv.reader(file)
            columns = header[1 : header.index("total") + 1]
            return {
                row[0].removeprefix("'"): {
                    name: float(cell) if cell else None for name, cell in zip(columns, row[1:], strict=False)
                }
                for row in rows
                if row
            }
        return {}

    def _paths(self, student: str) -> list[Path]:
        return [self.out / pattern.format(file_name(student)) for pattern in _OWN_FILES]


def _seal(source: str, contents: Iterable[bytes]) -> str:
    return source + "".join(f"{zlib.crc32(content):08x}" for content in contents)


def grade_rows(results: list[Result]) -> list[list[str | float | None]]:
    """The header, then a row for each student. None is no mark, which is not zero."""
    ids = [problem.id for problem in results[0].problems]
    # Only a class that has sections or groups gets their columns.
    extra = [name for name in ("section", "group") if any(getattr(result, name) for result in results)]
    headings = [f"roster {name}" if name in ids else name for name in extra]
    rows: list[list[str | float | None]] = [
        ["student", *ids, "total", "possible", "penalty", "status", "name", "flags", *headings]
    ]
    for result in results:
        scores = [problem.score for problem in result.problems]
        sums = [result.total, result.possible, result.penalty]
        flags = "; ".join(dict.fromkeys(flag.kind for flag in result.flags))
        words = [result.status, result.name, flags, *(getattr(result, name) for name in extra)]
        rows.append([result.student, *scores, *sums, *words])
    return rows


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else number(value)
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return ("'" if is_formula else "") + printable(value)
