"""Who is in the class, and in which section and group."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from grader.config import Config
from grader.errors import UsageError
from grader.lms.gradebooks import Gradebook, Person, read_gradebook
from grader.lms.spreadsheets import squash
from grader.lms.systems import LmsNumber, lms_numbers
from grader.records import Flag
from grader.text import digest, shorten

_Item = TypeVar("_Item")
SIMILAR_ID = Flag("similar id", "Another submission has this id but for leading zeros.")


class Student(Struct):
    id: str
    name: str = ""
    aliases: list[str] = []
    submitted_at: datetime | None = None  # Moodle's worksheet has it, and its download does not
    section: str = ""
    group: str = ""
    # The rest is from Moodle's worksheet too.
    extension: datetime | None = None
    has_unread_extension: bool = False
    is_draft: bool = False


class Group(Struct):
    name: str
    members: list[Student]


class Roster:
    def __init__(self, students: list[Student]) -> None:
        self.students = students
        self._by_id = {student.id: student for student in students}
        self._by_alias = _index(students, lambda student: student.aliases)
        self._by_loose_id = _index(students, _loose_ids)
        self._by_name = _index(students, lambda student: name_forms(student.name))
        members = _index(students, lambda student: [_group_key(student.group)])
        self._groups = {key: Group(each[0].group, each) for key, each in members.items()}
        self.groups = list(self._groups.values())
        self._groups_by_letters = _index(self.groups, lambda group: [squash(group.name)])

    def with_id(self, typed: str) -> list[Student]:
        """Those whom an id may mean. An exact match rules out the looser ones."""
        if typed in self._by_id:
            return [self._by_id[typed]]
        return self._by_alias.get(typed) or self._by_loose_id.get(loose_id(typed), [])

    def with_number(self, number: LmsNumber) -> list[Student]:
        return self._by_alias.get(number.alias, [])

    def with_name(self, name: str) -> list[Student]:
        return self._by_name.get(squash(name), [])

    def group_called(self, name: str) -> Group | None:
        """File names lose spaces and punctuation, so those count only where they tell groups apart."""
        alike = self._groups_by_letters.get(squash(name), [])
        return self._groups.get(_group_key(name)) or (alike[0] if len(alike) == 1 else None)

    def knows(self, typed: str) -> bool:
        """Whether this is a student's id or a group's name."""
        return bool(self.with_id(typed) or self.group_called(typed))


def read_roster(path: Path) -> Roster:
    """Read a list of ids, a CSV file, or an LMS's gradebook export."""
    return roster_of(read_gradebook(path))


def roster_of(gradebook: Gradebook) -> Roster:
    """One student for each id. A row that is repeated, as for a second section, counts once."""
    students: dict[str, Student] = {}
    for person in gradebook.people:
        student = students.setdefault(person.ids[0], _student(person))
        if squash(student.name) != squash(person.name):
            names = f"{shorten(student.name, 60)} and {shorten(person.name, 60)}"
            message = f"`{shorten(student.id, 60)}` is the id of both {names}. Give each their own."
            raise gradebook.table.error(person.row, message)
        if person.group and student.group and _group_key(student.group) != _group_key(person.group):
            groups = f"{shorten(student.group, 60)} and {shorten(person.group, 60)}"
            message = f"`{shorten(student.id, 60)}` is in both {groups}. Keep one group."
            raise gradebook.table.error(person.row, message)
        student.group = student.group or person.group
        if person.section and person.section not in (student.section, *student.section.split(", ")):
            student.section = ", ".join(filter(None, [student.section, person.section]))
    if not students:
        raise UsageError(f"{gradebook.table.path} lists no students. Give each one a row, with their id.")
    keep_apart(list(students.values()))
    roster = Roster(list(students.values()))
    for group in roster.groups:
        for member in group.members:
            member.group = group.name  # `team a` and `Team A` are one group
    return roster


def _student(person: Person) -> Student:
    return Student(
        person.ids[0],
        person.name,
        person.ids[1:],
        person.submitted_at,
        person.section,
        person.group,
        person.extension,
        person.has_unread_extension,
        person.is_draft,
    )


def course_roster(folder: Path, config: Config) -> Roster | None:
    """The roster that the config names, or else roster.csv beside it, if there is one."""
    path = folder / config.roster if config.roster else staff_file(folder, "roster")
    return read_roster(path) if path else None


def staff_file(folder: Path, stem: str) -> Path | None:
    """STEM.csv in any letter case. A workbook in its place would otherwise go unnoticed."""
    files = {path.name.lower(): path for path in sorted(folder.iterdir())}
    if f"{stem}.csv" in files:
        return files[f"{stem}.csv"]
    for suffix in (".xlsx", ".xls", ".ods", ".numbers", ".csv.txt", ".csv.csv"):
        if stem + suffix in files:
            raise UsageError(f'{files[stem + suffix]} is not read. Save it as {stem}.csv ("CSV UTF-8").')
    return None


def keep_apart(students: list[Student], reserved: Iterable[str] = ()) -> None:
    """Add a suffix to each id that would share its result files with another, on any disk."""
    uses = Counter(map(_on_disk, [*reserved, *(student.id for student in students)]))
    for student in students:
        if uses[_on_disk(student.id)] > 1 or len(student.id.encode(errors="replace")) > 70:
            suffix = digest(student.id, *(number.alias for number in lms_numbers(student.aliases)))[:6]
            student.aliases = [student.id, *student.aliases]
            student.id = f"{student.id.encode(errors='replace')[:60].decode(errors='ignore')}~{suffix}"


def loose_id(typed: str) -> str:
    """An id without what spreadsheets and hurried people change: letter case and leading zeros."""
    folded = _on_disk(typed).strip().lstrip("'#")
    return number[1] if (number := re.fullmatch(r"0*(\d{1,40})(\.0)?", folded)) else folded


def _on_disk(student: str) -> str:
    return unicodedata.normalize("NFC", student).casefold()


def _group_key(name: str) -> str:
    """Moodle writes an underscore in a group's name as a space."""
    return loose_id(" ".join(name.replace("_", " ").split()))


def _loose_ids(student: Student) -> list[str]:
    ids = [student.id, *student.aliases]
    return [loose_id(form) for typed in ids for form in (typed, typed.partition("@")[0])]


def name_words(name: str) -> list[str]:
    return list(filter(None, map(squash, name[:200].replace(",", " ").split())))


def name_forms(name: str) -> list[str]:
    """The forms by which "Doe, Jane", "Jane Doe" and Canvas's "doejane" are one name."""
    words = name_words(name)
    return ["".join(words[turn:] + words[:turn]) for turn in range(len(words))]


def _index(items: list[_Item], keys: Callable[[_Item], list[str]]) -> dict[str, list[_Item]]:
    index = defaultdict(list)
    for item in items:
        for key in set(keys(item)) - {""}:
            index[key].append(item)
    return dict(index)
