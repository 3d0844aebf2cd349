"""Marks into an LMS's own gradebook export, and feedback into a zip that it takes back."""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import UsageError
from grader.lms.feedback_paths import moodle_path, reaches_nobody, shared_place
from grader.lms.gradebooks import Column, Gradebook, Person
from grader.lms.layouts import ANONYMOUS, is_anonymous
from grader.lms.matching import Nobody, match
from grader.lms.roster import Group, Student, roster_of
from grader.lms.spreadsheets import Row, parse_number, squash
from grader.lms.systems import Lms, number_in
from grader.records import FlagKind, Result
from grader.text import file_name, number, shorten

_NO_TOTAL = {
    "absent": "absent",
    "unreadable": "nothing that could be graded",
    "fault": "not graded, through a fault of the grader",
    "partial": "partly marked",
}
_EXCUSED = {"ex", "excused", "exempt", "na"}
_TO_CHECK: set[FlagKind] = {
    "ambiguous",
    "changed under override",
    "draft",
    "no time",
    "not in this download",
    "not on roster",
    "outdated",
}


@dataclass
class Filled:
    content: bytes = b""
    count: int = 0
    left_alone: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by the reason
    to_check: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    feedback: dict[str, str] = field(default_factory=dict)  # whose page goes at each path in the zip


def choose_column(gradebook: Gradebook, title: str, asked: str | None) -> Column:
    """The column that was asked for, or else the one with the course's title. A near miss is not taken."""
    columns, headings = gradebook.columns, gradebook.table.header.cells
    if gradebook.lms is Lms.MOODLE and not asked:
        return columns[0]
    wanted = asked or title
    found = (
        [column for column in columns if wanted in (headings[column.index], column.title)]
        or [column for column in columns if squash(column.title) == squash(wanted) != ""]
        or [column for column in columns if [wanted] == re.findall(r"(\d+)\)?$", headings[column.index])]
    )
    if len(found) == 1:
        return found[0]
    path = gradebook.table.path
    if not columns:
        raise UsageError(f"{path} has no column for marks. Create the assignment, then export it again.")
    choices = "".join(f'\n  --column "{shorten(headings[column.index])}"' for column in found or columns)
    cause = "several columns are" if found else "no column is"
    raise UsageError(f"{path}: {cause} called `{shorten(wanted)}`. Choose one:{choices}")


def scale_factor(column: Column, possible: float, scale: bool | None) -> float:
    """A different maximum may be another scale, or room for other work. Only staff know which."""
    maximum = parse_number(column.maximum)
    name = shorten(column.title)
    if column.shows:
        raise UsageError(
            f"`{name}` shows `{shorten(column.shows)}` and not points, so a mark there could be misread. "
            'In the LMS, make the column show points (in Blackboard, "Score"), and export it again.'
        )
    if column.maximum and maximum is None:
        raise UsageError(f"`{name}` does not take points. In the LMS, set it to {number(possible)} points.")
    if scale and not (maximum and possible):
        raise UsageError(f"`{name}` has no maximum to scale to. Leave out --scale.")
    if maximum is None or abs(maximum - possible) < 0.005 or scale is False:
        return 1
    if not scale:
        raise UsageError(
            f"`{name}` is out of {number(maximum)}, and the assignment is out of {number(possible)}. "
            "Add --scale to convert the marks, or --no-scale to enter them as they are."
        )
    return maximum / possible


def fill(gradebook: Gradebook, column: Column, results: list[Result], factor: float) -> Filled:
    _check_takes_marks(gradebook, column, results)
    filled = Filled()
    pages: list[tuple[Person, Result]] = []
    by_id, strangers = _results_by_id(gradebook, results)
    comma = _uses_decimal_commas(gradebook, column)
    values: list[tuple[Row, str]] = []
    for person in gradebook.people:
        found, old = by_id.get(person.ids[0], []), person.row.cell(column.index)
        who = _who(person.ids[0], person.name)
        if len(found) == 1 and found[0].submission_hash:
            pages.append((person, found[0]))
        if reason := _reason_to_leave(person, found, old):
            filled.left_alone[reason].append(who)
            continue
        mark = number((found[0].total or 0) * factor)
        before = parse_number(old)
        if before is None or abs(before - float(mark)) > 1e-9:
            values.append((person.row, mark.replace(".", ",") if comma else mark))
        if before is not None and abs(before - float(mark)) > 0.005:
            filled.to_check["replaces an earlier mark"].append(f"{who}, {old} to {mark}")
        kinds = {flag.kind for flag in found[0].flags}
        if person.is_draft:
            kinds.add("draft")
        for kind in sorted(kinds & _TO_CHECK):
            filled.to_check[kind].append(who)
        filled.count += 1
    for result in strangers:
        why = "anonymous in Canvas" if is_anonymous(result.student) else "graded, but not matched to a row"
        filled.left_alone[why].append(_who(result.student, result.name))
    _place_pages(filled, pages)
    filled.content = gradebook.table.with_cells(column.index, values)
    return filled


def pack_feedback(paths: dict[str, str], pages: Path) -> bytes:
    """Zip the students' own pages, which are already redacted."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, student in paths.items():
            page = pages / f"{file_name(student)}.html"
            if not page.is_file():
                raise UsageError(f"{page} is missing. Grade the class again, then export.")
            archive.writestr(path, page.read_bytes(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _check_takes_marks(gradebook: Gradebook, column: Column, results: list[Result]) -> None:
    cells = [person.row.cell(column.index) for person in gradebook.people]
    students = [result.student for result in results if result.submission_hash]
    where = f"{gradebook.table.path}: `{shorten(column.title)}`"
    if students and all(map(is_anonymous, students)):
        raise UsageError(f"These marks cannot be exported. {ANONYMOUS}")
    if gradebook.lms is Lms.CANVAS and set(cells) == {"N/A"}:
        raise UsageError(f"{where} is N/A for everybody, as it is for anonymous work. {ANONYMOUS}")
    if any(cell.endswith("%") for cell in cells):
        raise UsageError(f"{where} holds percentages, and marks are points. Choose a column of points.")


def _who(id: str, name: str) -> str:
    return id if name in ("", id) else f"{id} ({name})"


def _results_by_id(
    gradebook: Gradebook, results: list[Result]
) -> tuple[dict[str, list[Result]], list[Result]]:
    """The results for each of the gradebook's ids, and those that belong to none of them."""
    people = [Student(result.student, result.name, result.aliases) for result in results]
    listed = {person.ids[0] for person in gradebook.people}
    by_id = defaultdict(list)
    strangers = []
    for result, owner in zip(results, match(roster_of(gradebook), people), strict=True):
        if isinstance(owner, Nobody):
            if result.status != "absent":
                strangers.append(result)
            continue
        for student in owner.members if isinstance(owner, Group) else [owner]:
            # An id that was given a suffix has its original as the first alias.
            by_id[student.id if student.id in listed else student.aliases[0]].append(result)
    present = {id: [r for r in found if r.status != "absent"] or found[:1] for id, found in by_id.items()}
    return present, strangers


def _reason_to_leave(person: Person, found: list[Result], old: str) -> str | None:
    if squash(old) in _EXCUSED or person.locked:
        return "excused or locked in the gradebook"
    if not found:
        return "no submission matched"
    if len(found) > 1:
        return "several submissions matched"
    if found[0].status == "partial" and any(flag.kind == "no time" for flag in found[0].flags):
        return "late, with no time in marks.csv"
    return _NO_TOTAL.get(found[0].status)


def _uses_decimal_commas(gradebook: Gradebook, column: Column) -> bool:
    others = (row.cell(other.index) for row in gradebook.table.rows for other in gradebook.columns)
    return any(re.fullmatch(r"\d+,\d+", cell) for cell in [column.maximum, *others])


def _place_pages(filled: Filled, pages: list[tuple[Person, Result]]) -> None:
    """An LMS shows a group's feedback to all its members, so pages that differ are kept out of that place."""
    paths = [_feedback_path(result, person) for person, result in pages]
    outcomes = defaultdict(set)
    for path, (_, result) in zip(paths, pages, strict=True):
        outcomes[shared_place(path)].add(_outcome(result))
    for path, (person, result) in zip(paths, pages, strict=True):
        who = _who(person.ids[0], person.name)
        if shared_place(path) and len(outcomes[shared_place(path)]) > 1:
            filled.left_alone["feedback pages that differ within a group, to send by hand"].append(who)
            path = ""
        elif reaches_nobody(path) and (person.group or path):
            filled.left_alone["feedback pages that the LMS has no place for, to send by hand"].append(who)
            path = ""
        filled.feedback[path or f"{file_name(result.student)}.html"] = result.student


def _outcome(result: Result) -> tuple[object, ...]:
    """What may set one member's page apart from the others'."""
    problems = ((problem.score, problem.comment) for problem in result.problems)
    return result.total, result.penalty, result.comment, *problems


def _feedback_path(result: Result, person: Person) -> str:
    # For group work, Moodle would read a participant's number as some group's.
    if not (result.feedback_path or person.group) and (number := number_in(Lms.MOODLE, person.ids)):
        return moodle_path("Participant", number.digits)
    return result.feedback_path
