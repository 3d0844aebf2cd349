"""From a download's uploads to one submission for each student, with a group's work shared among it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from grader.lms.attempts import LATE_IN_CANVAS, Upload, assemble, fingerprint
from grader.lms.feedback_paths import for_member, moodle_path, shared_place
from grader.lms.layouts import ANONYMOUS, is_anonymous
from grader.lms.matching import Match, Nobody, match, may_be_called
from grader.lms.roster import SIMILAR_ID, Group, Roster, Student, keep_apart, loose_id
from grader.lms.systems import Lms, number_in
from grader.records import Flag
from grader.submissions.submission import Files, Refused, Submission
from grader.text import shorten

DRAFT = Flag("draft", "Moodle has this work as a draft, which was never submitted.")
UNREAD_EXTENSION = Flag(
    "no time",
    "Moodle shows an extension whose date could not be read, so no penalty was taken. "
    "If one is owed, give `due` and `submitted` in marks.csv.",
)


@dataclass
class _Found:
    """The uploads that go by one id, and who the download says that is."""

    person: Student
    uploads: list[Upload]


def submissions_of(uploads: list[Upload], roster: Roster | None) -> list[Submission]:
    found = _by_label(uploads, roster)
    matches: list[Match] = [Nobody("")] * len(found)
    if roster:
        matches = match(roster, [each.person for each in found])
    of_student: dict[str, list[_Found]] = defaultdict(list)
    of_group: dict[str, list[_Found]] = defaultdict(list)
    strays = []
    for each, owner in zip(found, matches, strict=True):
        if isinstance(owner, Student):
            of_student[owner.id].append(each)
        elif isinstance(owner, Group):
            of_group[owner.name].append(each)
        else:
            strays.append((each, owner))

    enrolled = roster.students if roster else []
    by_id = {s.id: _own(s, of_student[s.id]) for s in enrolled if s.id in of_student}
    for group in roster.groups if roster else []:
        if group.name in of_group:
            shared = _named_after(group, of_group[group.name], of_student)
        else:
            shared = _handed_in_by_members(group, by_id)
        by_id |= {submission.student: submission for submission in shared}

    keep_apart([each.person for each, _ in strays], reserved=[student.id for student in enrolled])
    uses = Counter(map(loose_id, [*by_id, *(each.person.id for each, _ in strays)]))
    for each, nobody in strays:
        submission = assemble(each.person, each.uploads)
        if uses[loose_id(submission.student)] > 1:
            submission.flags.append(SIMILAR_ID)
        if roster:
            reason = ANONYMOUS if is_anonymous(submission.student) else nobody.reason
            submission.flags.append(Flag("not on roster", reason))
        by_id[submission.student] = submission
    return [by_id[student] for student in sorted(by_id)]


def _by_label(uploads: list[Upload], roster: Roster | None) -> list[_Found]:
    found: dict[tuple[Lms | None, str], _Found] = {}
    for upload in uploads:
        label = upload.label
        # Two systems may give one number to different people.
        key = (label.lms if label.id.isdigit() and roster else None, label.id)
        each = found.setdefault(key, _Found(Student(label.id), []))
        each.uploads.append(upload)
        each.person.name = each.person.name or label.name
        each.person.aliases = list(dict.fromkeys([*each.person.aliases, *label.aliases]))
    return list(found.values())


def _own(student: Student, found: list[_Found]) -> Submission:
    """What was handed in under this student's own id or name."""
    submission = assemble(student, [upload for each in found for upload in each.uploads])
    seen = [alias for each in found for alias in (each.person.id, *each.person.aliases)]
    submission.aliases = [a for a in dict.fromkeys([*submission.aliases, *seen]) if a != student.id]
    submission.name = student.name or found[0].person.name
    # A worksheet with other participant numbers is that of another assignment, and so are its times.
    if (number := number_in(Lms.MOODLE, student.aliases)) and number.alias in seen:
        _add_worksheet_row(submission, student)
    for person in (each.person for each in found if number_in(Lms.CANVAS, each.person.aliases)):
        if not may_be_called(student, person.name):
            submission.feedback_path = for_member(submission.feedback_path, student.id)
            if not student.group:
                message = (
                    f"Canvas calls this the work of `{shorten(person.name, 60)}`. If that is a group, give "
                    "the roster a `group` column, so that its other members get the mark too."
                )
                submission.flags.append(Flag("ambiguous", message))
    return submission


def _named_after(
    group: Group, found: list[_Found], of_student: dict[str, list[_Found]]
) -> Iterator[Submission]:
    """Each member gets the group's work. A file named after one member replaces only what an LMS gave."""
    uploads = [upload for each in found for upload in each.uploads]
    is_from_lms = all(upload.label.lms for upload in uploads)
    for member in group.members:
        own = [upload for each in of_student.get(member.id, []) for upload in each.uploads]
        kept = [upload for upload in own if upload.label.lms or is_from_lms]
        submission = assemble(member, [*uploads, *kept])
        if len(kept) < len(own):
            message = f"The work named after {shorten(group.name, 60)} counts, and not this student's own."
            submission.flags.append(Flag("resubmitted", message))
        if any(upload.label.feedback_path == submission.feedback_path for upload in uploads):
            submission.feedback_path = for_member(submission.feedback_path, member.id)
        if any(upload.label.lms is Lms.MOODLE for upload in [*uploads, *own]):
            _add_worksheet_row(submission, member)
        yield submission


def _handed_in_by_members(group: Group, by_id: dict[str, Submission]) -> Iterator[Submission]:
    """One member may hand in for all. If members hand in different work, it is not for us to choose."""
    own = [by_id[member.id] for member in group.members if member.id in by_id]
    if not own or len(group.members) == 1:
        return
    versions = {each.student: version for each in own if (version := _version(each))}
    first = min([each for each in own if each.student in versions] or own, key=_lateness)
    if len(set(versions.values())) > 1:
        yield from _undecided(group, by_id, list(versions))
        return
    for member in group.members:
        mine = by_id.get(member.id) or _nothing_from(member)
        path = mine.feedback_path or _path_for_teammate(member, first)
        flags = [*first.flags]
        yield replace(mine, read=first.read, submitted_at=first.submitted_at, flags=flags, feedback_path=path)


def _undecided(group: Group, by_id: dict[str, Submission], authors: list[str]) -> Iterator[Submission]:
    """Those who handed in keep their own work, and the others wait for staff."""
    flag = Flag(
        "ambiguous",
        f"In group {shorten(group.name, 60)}, {shorten(' and '.join(authors))} handed in different work. Put "
        "the work that counts beside the download, named after the group. If this is not group work, "
        "rename the roster's `group` column.",
    )

    def refuse() -> Files:
        raise Refused("The members of your group handed in different work. Staff will decide which counts.")

    for member in group.members:
        mine = by_id.get(member.id) or replace(_nothing_from(member), read=refuse)
        yield replace(mine, flags=[*mine.flags, flag])


def _nothing_from(student: Student) -> Submission:
    return Submission(
        student.id,
        dict,
        student.name,
        list(student.aliases),
        section=student.section,
        group=student.group,
        extension=student.extension,
    )


def _path_for_teammate(member: Student, handed_in: Submission) -> str:
    """Work that the LMS has as the group's takes feedback for all. One student's work takes only theirs."""
    if shared_place(handed_in.feedback_path):
        return for_member(handed_in.feedback_path, member.id)
    number = number_in(Lms.MOODLE, member.aliases)
    return moodle_path("Participant", number.digits) if number and handed_in.feedback_path else ""


def _version(submission: Submission) -> str | None:
    try:
        return fingerprint(submission.read())
    except Refused:
        return None


def _lateness(submission: Submission) -> tuple[bool, datetime]:
    time = submission.submitted_at or datetime.max
    return LATE_IN_CANVAS in submission.flags, time.replace(tzinfo=time.tzinfo or UTC)


def _add_worksheet_row(submission: Submission, student: Student) -> None:
    """Moodle's download has no times, and does not say which work is a draft."""
    if student.has_unread_extension:
        submission.flags.append(UNREAD_EXTENSION)
    else:
        submission.submitted_at = submission.submitted_at or student.submitted_at
    if student.is_draft:
        submission.flags.append(DRAFT)
