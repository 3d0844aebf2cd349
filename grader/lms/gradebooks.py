"""Where each LMS's gradebook export keeps its students, and its marks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from grader.lms.spreadsheets import Row, Spreadsheet, parse_number, squash
from grader.lms.systems import Lms, LmsNumber
from grader.lms.times import lms_time

# Headings, squashed. Of those that a table has, the first gives the id and the rest give aliases.
_IDS = (
    *("id", "studentid", "sid", "studentnumber", "idnumber", "userid", "username", "login", "netid"),
    *("identifier", "githubusername", "github", "sisloginid", "sisuserid", "orgdefinedid"),
    *("email", "emailaddress", "studentemail"),
)
_NAMES = ("name", "fullname", "studentname", "student")
_FIRST_NAMES = ("firstname", "givenname", "first", "forename")
_LAST_NAMES = ("lastname", "surname", "familyname", "last")
_SECTIONS = ("section", "sections", "sectionname")
_GROUPS = ("group", "groupname")
_KNOWN = {*_IDS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_SECTIONS, *_GROUPS, "students", "endoflineindicator"}
_MOODLE_GROUPS = (*_GROUPS, "groupe", "gruppe", "grupo", "groep", "gruppo", "grupp", "grupa", "skupina")
_EXTENSION = re.compile(r"^extension|(?<!\d)20\d\d(?!\d)", re.I)
_MOODLE_STATUSES = ("status", "statut", "estado", "estatus", "stato", "stav")
# What staff and Moodle write for a student who is in no group. Such students are not each other's team.
_NO_GROUP = re.compile(
    r"[-–—?.]*|0|n/?a|none|no group|tb[ad]|solo|alone|individual|unassigned"
    r"|(not a )?member of (any|more than one) group.*",
    re.I,
)
# How Blackboard and Moodle's course gradebook head a column that shows something other than points.
_NOT_POINTS = re.compile(r"%|(per|por|pour|pro)[cz]ent\w*|letter|complete/incomplete|text", re.I)


@dataclass
class Person:
    row: Row
    ids: list[str]  # the best first
    name: str
    section: str = ""
    group: str = ""
    # Only Moodle's worksheet has the rest.
    submitted_at: datetime | None = None
    extension: datetime | None = None
    has_unread_extension: bool = False
    is_draft: bool = False
    locked: bool = False


@dataclass
class Column:
    """A column that takes marks."""

    index: int
    title: str
    maximum: str = ""  # as written
    shows: str = ""  # what the column holds in place of points, such as "Percentage"


@dataclass
class Gradebook:
    lms: Lms
    table: Spreadsheet
    people: list[Person]
    columns: list[Column]


def read_gradebook(path: Path) -> Gradebook:
    """Read an LMS's export, or any other table or list of students."""
    table = Spreadsheet(path, _KNOWN)
    return next(filter(None, (reader(table) for reader in _READERS)), None) or _plain(table)


def _canvas(table: Spreadsheet) -> Gradebook | None:
    number = table.column("id")
    assignments = _matching(table, r"(?P<title>.*) \(\d+\)")
    if (
        number is None
        or table.column("section") is None
        or not (assignments or "sisloginid" in table.headings)
    ):
        return None
    rows = [row for row in table.rows if row.cell(number)]
    people = _people(table, rows, _columns(table, "sisloginid", "id", "sisuserid", "integrationid"))
    for person in people:
        person.ids.append(LmsNumber(Lms.CANVAS, person.row.cell(number).removesuffix(".0")).alias)
    # The row of maximums is the last one above the students. Its label may be translated.
    above = list(takewhile(lambda row: not row.cell(number), table.rows))
    columns = [Column(i, match["title"], above[-1].cell(i) if above else "") for i, match in assignments]
    people = [person for person in people if person.name not in ("Student, Test", "Test Student")]
    return Gradebook(Lms.CANVAS, table, people, columns)


def _moodle(table: Spreadsheet) -> Gradebook | None:
    """The grading worksheet. In another language it is known by its shape."""
    # "Last modified (submission)" and "Last modified (grade)" start alike in any language.
    bracketed = _matching(table, r"(.+)\(\D+\)")
    dates = [i for i, match in bracketed if match[1] == bracketed[-1][1][1]]
    identifier = table.column("identifier") or 0
    rows = [(row, m[1]) for row in table.rows if (m := re.fullmatch(r"\D{3,}(\d+)", row.cell(identifier)))]
    if not rows:
        return None
    first = rows[0][0]
    grade, maximum = table.column("grade"), table.column("maximumgrade", "scale")
    if grade is None or not first.cell(identifier).lower().startswith("participant"):
        # The maximum is the last number before the dates, and the grade stands just before it.
        numbers = [i for i in range(3, dates[0] if dates else 0) if parse_number(first.cell(i)) is not None]
        if len(dates) != 2 or not numbers or len(rows) < len(table.rows):
            return None
        grade, maximum = numbers[-1] - 1, numbers[-1]
    people = [_participant(table, row, digits) for row, digits in rows]
    column = Column(grade, table.header.cells[grade], first.cell(maximum))
    return Gradebook(Lms.MOODLE, table, people, [column])


def _participant(table: Spreadsheet, row: Row, digits: str) -> Person:
    def cell(*headings: str) -> str:
        return row.cell(table.column(*headings))

    emails = [text for text in row.cells if re.fullmatch(r"[\w.+'-]+@[\w.-]+", text)]
    ids = [*emails[:1], digits, cell("idnumber"), LmsNumber(Lms.MOODLE, digits).alias]
    # A status reads "Draft (not submitted) - Extension granted until: DATE". In any language, only
    # a draft starts with a remark in brackets, and only an extension has a date.
    status = re.split(r"\s+-\s+|\n", cell(*_MOODLE_STATUSES)[:1000])
    granted = [part.partition(":")[2] for part in status if _EXTENSION.search(part)]
    times = [lms_time(text) for text in granted]
    # Overrides give a student or a group a due date of their own.
    extensions = list(filter(None, [*times, lms_time(cell("duedate"))]))
    return Person(
        row,
        list(filter(None, ids)),
        cell("fullname") or (row.cell(1) if emails and row.cell(1) not in emails else ""),
        cell(*_SECTIONS),
        _group(cell(*_MOODLE_GROUPS)),
        submitted_at=lms_time(cell("lastmodifiedsubmission")),
        extension=max(extensions, key=lambda time: time.replace(tzinfo=None), default=None),
        has_unread_extension=None in times,
        is_draft="(" in status[0] or status[0].lower().startswith("draft"),
        locked=cell("gradecanbechanged").lower() == "no",
    )


def _blackboard(table: Spreadsheet) -> Gradebook | None:
    found = _matching(table, r"(?P<title>.*) \[(?P<kind>[^][]*)\] ?\|\d+")
    if not found:
        return None
    columns = [
        Column(
            i, match["title"], _first(r"\d[\d.,]*", match["kind"]), _shown(match["kind"].rpartition(" ")[2])
        )
        for i, match in found
    ]
    ids = _columns(table, "username", "studentid") or [2, 3]  # translated headings keep their places
    return Gradebook(Lms.BLACKBOARD, table, _people(table, table.rows, ids), columns)


def _brightspace(table: Spreadsheet) -> Gradebook | None:
    if table.column("endoflineindicator", "orgdefinedid") is None:
        return None
    found = _matching(table, r"(?P<title>.*) Points Grade(?P<kind> <[^<>]*>)?")
    columns = [Column(i, m["title"], _first(r"(?<=Points:)[\d.,]+", m["kind"] or "")) for i, m in found]
    people = _people(table, table.rows, _columns(table, "username", "orgdefinedid", "email"))
    return Gradebook(Lms.BRIGHTSPACE, table, people, columns)


def _plain(table: Spreadsheet) -> Gradebook:
    if not table.has_header:
        rows = [
            row for row in [table.header, *table.rows] if row.cell(0) and not row.cell(0).startswith("# ")
        ]
        people = [Person(row, [row.cell(0)], " ".join(filter(None, row.cells[1:]))) for row in rows]
        return Gradebook(Lms.OTHER, table, people, [])
    ids = _columns(table, *_IDS)
    names = _columns(table, *_NAMES[:-1], *_FIRST_NAMES, *_LAST_NAMES)
    # `student` is the id, as in grades.csv, unless it is the only column that can be the name.
    if names or not ids:
        ids = _columns(table, "student", "students") + ids
    ids = ids or [0]
    columns = [
        _plain_column(i, heading)
        for i, heading in enumerate(table.header.cells)
        if heading and i not in ids and squash(heading) not in _KNOWN
    ]
    return Gradebook(Lms.OTHER, table, _people(table, table.rows, ids), columns)


def _plain_column(index: int, heading: str) -> Column:
    """Moodle's course gradebook has `Assignment: HW4 (Real)`, and may have `(Percentage)` beside it."""
    without_weight = re.sub(r"\b[\d.,]+ ?%", "", heading[:500])
    unit = _first(r"(?<=\()\D+(?=\)$)|%$|percent(age)?$", without_weight)
    return Column(index, re.sub(r"^Assignment: | \(Real\)$", "", heading), shows=_shown(unit))


def _shown(unit: str) -> str:
    return unit if _NOT_POINTS.fullmatch(unit) else ""


_READERS: list[Callable[[Spreadsheet], Gradebook | None]] = [_canvas, _blackboard, _brightspace, _moodle]


def _people(table: Spreadsheet, rows: list[Row], id_columns: list[int]) -> list[Person]:
    first, last, whole = table.column(*_FIRST_NAMES), table.column(*_LAST_NAMES), table.column(*_NAMES)
    if whole in id_columns and table.headings[whole] == "student":
        whole = None
    section, group = table.column(*_SECTIONS), table.column(*_GROUPS)
    people = []
    for row in rows:
        if len(row.cells) > len(table.headings) and any(row.cells[len(table.headings) :]):
            message = (
                f"there are more cells than headings. Put quotes around text with a `{table.separator}`."
            )
            raise table.error(row, message)
        ids = list(dict.fromkeys(filter(None, (row.cell(i).lstrip("#") for i in id_columns))))
        name = f"{row.cell(first)} {row.cell(last)}".strip() if first is not None else row.cell(whole)
        if ids and re.fullmatch(r"\d[.,]\d+E\+\d+", ids[0]):
            raise table.error(row, f"a spreadsheet has rounded the id {ids[0]}. Use the file as exported.")
        if ids:
            people.append(Person(row, ids, name, row.cell(section), _group(row.cell(group))))
        elif name:
            raise table.error(row, "this student has no id. Add one, or remove the row.")
    return people


def _group(cell: str) -> str:
    return "" if _NO_GROUP.fullmatch(cell) else cell


def _columns(table: Spreadsheet, *headings: str) -> list[int]:
    return [table.headings.index(name) for name in headings if name in table.headings]


def _matching(table: Spreadsheet, pattern: str) -> list[tuple[int, re.Match[str]]]:
    matches = ((i, re.fullmatch(pattern, cell[:500], re.I)) for i, cell in enumerate(table.header.cells))
    return [(i, match) for i, match in matches if match]


def _first(pattern: str, text: str) -> str:
    return match[0] if (match := re.search(pattern, text, re.I)) else ""
