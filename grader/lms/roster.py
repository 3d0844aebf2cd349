"""Who is in the class, and which of them a file, a mark or a result belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from grader.config import Config
from grader.errors import UsageError
from grader.lms.gradebooks import Gradebook, read_gradebook
from grader.lms.spreadsheets import squash
from grader.records import Flag
from grader.text import digest, shorten

# An LMS's internal number is kept as an alias such as "canvas:4821", since the bare number
# may well be another student's id.
_INTERNAL = re.compile(r"(canvas|moodle|brightspace):(\d+)")
SIMILAR_ID = Flag("similar id", "Another submission has this id but for leading zeros.")


class Student(Struct):
    id: str
    name: str = ""
    aliases: list[str] = []
    submitted_at: datetime | None = None  # Moodle's worksheet has it, and its download does not
    section: str = ""
    group: str = ""
    extension: datetime | None = None  # from Moodle's worksheet


class Roster:
    def __init__(self, students: list[Student]) -> None:
        self.students = students
        self._by_id = {student.id: student for student in students}
        self._by_alias = _index(students, lambda student: student.aliases)
        self._by_loose_id = _index(students, _loose_ids)
        self._by_name = _index(students, lambda student: _name_orders(student.name))

    def with_id(self, typed: str) -> list[Student]:
        """Those whom an id may mean. An exact match rules out the looser ones."""
        if typed in self._by_id:
            return [self._by_id[typed]]
        return self._by_alias.get(typed) or self._by_loose_id.get(loose_id(typed), [])

    def with_name(self, name: str) -> list[Student]:
        return self._by_name.get(squash(name), [])

    def match(self, people: Sequence[Student]) -> list[Student | None]:
        """Each person's entry. A name decides only where no id can, and nobody else could be meant."""
        by_id = [self._match_id(person) for person in people]
        pairs = list(zip(people, by_id, strict=True))
        claimed = {student.id for student in by_id if student}
        # If the roster knows an LMS's numbers, one that it lacks is somebody else's, whatever the name.
        numbered = {lms for person, found in pairs if found for lms in self._numbering(person)}
        numbered |= {"canvas"} if any(alias.startswith("canvas:") for alias in self._by_alias) else set()
        by_name = [
            []
            if found or any(number[1] in numbered for number in _internal(person))
            else self.with_name(person.name or person.id)
            for person, found in pairs
        ]
        wanted = Counter(student.id for namesakes in by_name for student in namesakes)
        for position, namesakes in enumerate(by_name):
            if len(namesakes) == 1 and wanted[namesakes[0].id] == 1 and namesakes[0].id not in claimed:
                by_id[position] = namesakes[0]
        return by_id

    def _numbering(self, person: Student) -> list[str]:
        return [number[1] for number in _internal(person) if number[0] in self._by_alias]

    def _match_id(self, person: Student) -> Student | None:
        numbers = _internal(person)
        for number in numbers:
            if len(found := self._by_alias.get(number[0], [])) == 1:
                return found[0]
        bare = {number[2] for number in numbers}
        for typed in [person.id, *person.aliases]:
            found = self.with_id(typed)
            if typed in bare:
                found = [student for student in found if _may_be_named(student, person.name)]
            if len(found) == 1:
                return found[0]
        return None


def read_roster(path: Path) -> Roster:
    """Read a list of ids, a CSV file, or an LMS's gradebook export."""
    return roster_of(read_gradebook(path))


def roster_of(gradebook: Gradebook) -> Roster:
    """One student for each id. A row that is repeated, as for a second section, counts once."""
    students: dict[str, Student] = {}
    for person in gradebook.people:
        student = students.setdefault(
            person.ids[0], Student(person.ids[0], person.name, person.ids[1:], person.submitted_at)
        )
        if squash(student.name) != squash(person.name):
            names = f"{shorten(student.name, 60)} and {shorten(person.name, 60)}"
            message = f"`{shorten(student.id, 60)}` is the id of both {names}. Give each their own."
            raise gradebook.table.error(person.row, message)
    if not students:
        raise UsageError(f"{gradebook.table.path} lists no students. Give each one a row, with their id.")
    keep_apart(list(students.values()))
    return Roster(list(students.values()))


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
            suffix = digest(student.id, *(number[0] for number in _internal(student)))[:6]
            student.aliases = [student.id, *student.aliases]
            student.id = f"{student.id.encode(errors='replace')[:60].decode(errors='ignore')}~{suffix}"


def loose_id(typed: str) -> str:
    """An id without what spreadsheets and hurried people change: letter case and leading zeros."""
    folded = _on_disk(typed).strip().lstrip("'#")
    return number[1] if (number := re.fullmatch(r"0*(\d{1,40})(\.0)?", folded)) else folded


def _on_disk(student: str) -> str:
    return unicodedata.normalize("NFC", student).casefold()


def _internal(person: Student) -> list[re.Match[str]]:
    return [number for alias in person.aliases if (number := _INTERNAL.fullmatch(alias))]


def _loose_ids(student: Student) -> list[str]:
    ids = [student.id, *student.aliases]
    return [loose_id(form) for typed in ids for form in (typed, typed.partition("@")[0])]


def _name_orders(name: str) -> list[str]:
    """The forms by which "Doe, Jane", "Jane Doe" and Canvas's "doejane" are one name."""
    words = [squash(word) for word in name[:200].replace(",", " ").split()]
    return ["".join(words[turn:] + words[:turn]) for turn in range(len(words))]


def _may_be_named(student: Student, name: str) -> bool:
    return not student.name or not name or squash(name) in _name_orders(student.name)


def _index(students: list[Student], keys: Callable[[Student], list[str]]) -> dict[str, list[Student]]:
    index = defaultdict(list)
    for student in students:
        for key in set(keys(student)) - {""}:
            index[key].append(student)
    return dict(index)
