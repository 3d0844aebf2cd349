"""Which student or group on the roster a piece of work, or a result, belongs to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.lms.roster import Group, Roster, Student, name_forms, name_words
from grader.lms.spreadsheets import squash
from grader.lms.systems import Lms, lms_numbers, number_in
from grader.text import shorten

_HIDDEN_NAME = "Participant"  # what Moodle calls everybody under anonymous marking


@dataclass
class Nobody:
    reason: str  # for staff


Match = Student | Group | Nobody


def match(roster: Roster, people: Sequence[Student]) -> list[Match]:
    """Each person's entry. A name decides only where no id can, and nobody else could be meant."""
    by_id = [_by_id_or_group(roster, person) for person in people]
    claimants = defaultdict(list)
    for person, found in zip(people, by_id, strict=True):
        if isinstance(found, Student):
            claimants[found.id].append(person)
    # If the roster knows an LMS's numbers, one that it lacks is somebody else's, whatever the name.
    # Moodle's change with the assignment, so they count only if some of them fit.
    numbered = {n.lms for person in people for n in lms_numbers(person.aliases) if roster.with_number(n)}
    if any(number_in(Lms.CANVAS, student.aliases) for student in roster.students):
        numbered.add(Lms.CANVAS)
    by_name = [
        []
        if found or any(number.lms in numbered for number in lms_numbers(person.aliases))
        else roster.with_name(person.name or person.id)
        for person, found in zip(people, by_id, strict=True)
    ]
    wanted = Counter(student.id for namesakes in by_name for student in namesakes)
    # Moodle lets two groups have one name, and its worksheet does not tell them apart.
    folders = Counter(
        found.name
        for person, found in zip(people, by_id, strict=True)
        if isinstance(found, Group) and number_in(Lms.MOODLE, person.aliases)
    )
    matches: list[Match] = []
    for person, found, namesakes in zip(people, by_id, by_name, strict=True):
        is_only_one = len(namesakes) == 1 and wanted[namesakes[0].id] == 1
        if is_only_one and all(_stands_in(other, person) for other in claimants[namesakes[0].id]):
            found = namesakes[0]
        elif isinstance(found, Group) and folders[found.name] > 1 and number_in(Lms.MOODLE, person.aliases):
            found = Nobody(f"Several groups are called {shorten(found.name, 60)}. Rename them in Moodle.")
        matches.append(found or _unknown(roster, person))
    return matches


def may_be_called(student: Student, name: str) -> bool:
    """Whether `name` could be this student's. Either one may have a middle name or a login added."""
    if not student.name or name in ("", _HIDDEN_NAME) or squash(name) in name_forms(student.name):
        return True
    shorter, longer = sorted((set(name_words(student.name)), set(name_words(name))), key=len)
    return len(shorter) > 1 and shorter <= longer


def _stands_in(other: Student, person: Student) -> bool:
    """A file that staff name after a student replaces their work in the LMS. It is not a namesake's."""
    return not other.name and not other.aliases and bool(person.name)


def _by_id_or_group(roster: Roster, person: Student) -> Match | None:
    group = roster.group_called(person.name or person.id)
    student = _by_id(roster, person)
    # In Moodle a group has a number of its own, which a participant may have too.
    from_moodle = number_in(Lms.MOODLE, person.aliases) is not None
    if not student or (group and from_moodle and student not in roster.with_name(person.name)):
        return group
    if may_be_called(student, person.name):
        return student
    if group:
        # Canvas gives a group's work the group's name and the number of one member.
        return group if student in group.members else _disagreement(person, student)
    # In Canvas, a name that is nobody's may be that of a group which the roster does not have.
    if roster.with_name(person.name) or (from_moodle and person.id.isdigit()):
        return _disagreement(person, student)
    return student


def _by_id(roster: Roster, person: Student) -> Student | None:
    numbers = lms_numbers(person.aliases)
    for number in numbers:
        if len(found := roster.with_number(number)) == 1:
            return found[0]
    bare = {number.digits: number.lms for number in numbers}
    for typed in [person.id, *person.aliases]:
        found = roster.with_id(typed)
        if typed in bare:
            found = [student for student in found if _bears_out(student, person.name, bare[typed])]
        if len(found) == 1:
            return found[0]
    return None


def _bears_out(student: Student, name: str, lms: Lms) -> bool:
    """Whether the name allows an LMS's number to be taken for a roster id with the same digits."""
    if lms is Lms.MOODLE and not student.name:
        return name in ("", _HIDDEN_NAME)  # any other name may be a group's
    return may_be_called(student, name)


def _disagreement(person: Student, student: Student) -> Nobody:
    return Nobody(
        f"The name is {shorten(person.name, 60)}, but {shorten(person.id, 60)} is the id of "
        f"{shorten(student.name, 60)}. If this is a group's work, give the roster a `group` column with "
        "that name. Otherwise rename the file or folder to the right roster id."
    )


def _unknown(roster: Roster, person: Student) -> Nobody:
    namesakes = [student.id for student in roster.with_name(person.name or person.id)]
    if not namesakes:
        return Nobody("No student or group on the roster has this id or name.")
    return Nobody(
        f"The name fits {' and '.join(namesakes[:5])}, but no id settles it. "
        "Rename the file or folder to the right roster id."
    )
