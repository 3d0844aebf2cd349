"""Whose work is where, in a folder of submissions or an LMS's download."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.errors import UsageError
from grader.lms.attempts import Upload, assemble
from grader.lms.layouts import GRADESCOPE_INDEX, Label, gradescope_labels, prefixes, read_labels
from grader.lms.roster import SIMILAR_ID, Roster, Student, keep_apart, loose_id
from grader.records import Flag
from grader.submissions.archives import Entry, contents, entry_at
from grader.submissions.files import without_junk
from grader.submissions.submission import Refused, Submission

MAX_WRAPPERS = 4
_NOT_A_STUDENT = re.compile(r"readme(\.\w+)?|index\.html|(roster|marks|grades)\.csv|~\$.*", re.I)
_DOWNLOAD_NAME = re.compile(r"submissions([-_ ]*\(?\d+\)?)?", re.I)
_CLONES = "-submissions"


def find_submissions(path: Path, roster: Roster | None) -> list[Submission]:
    """One submission for each student, by id. Their files are not read yet."""
    known = roster or Roster([])
    try:
        root = entry_at(path)
        if root.children:
            uploads = list(_uploads(root.name, _listing(root), known, depth=0))
        elif root.is_zip and not _is_one_students(root, known):
            uploads = list(_uploads(*_unwrapped(root), known, depth=0))
        else:
            uploads = list(_uploads("", [root], known, depth=MAX_WRAPPERS))
    except Refused as refusal:
        raise UsageError(str(refusal)) from None
    return sorted(_submissions(uploads, roster), key=lambda submission: submission.student)


def _submissions(uploads: list[Upload], roster: Roster | None) -> Iterator[Submission]:
    groups: dict[tuple[str, str], list[Upload]] = defaultdict(list)
    for upload in uploads:
        label = upload.label
        # Two systems may give one number to different people.
        groups[label.lms if label.id.isdigit() and roster else "", label.id].append(upload)
    people = [_person(group) for group in groups.values()]
    entries = roster.match(people) if roster else [None] * len(people)
    strays = [person for person, entry in zip(people, entries, strict=True) if not entry]
    keep_apart(strays, reserved=[student.id for student in roster.students] if roster else [])

    members: dict[str, tuple[Student, list[Upload]]] = {}
    for group, person, entry in zip(groups.values(), people, entries, strict=True):
        student, found = members.setdefault(
            (entry or person).id, (Student((entry or person).id, entry and entry.name or person.name), [])
        )
        found += group
        student.aliases += [*entry.aliases, person.id, *person.aliases] if entry else person.aliases
        if entry and set(entry.aliases) & {alias for alias in person.aliases if alias.startswith("moodle:")}:
            student.submitted_at = entry.submitted_at
    stray_ids = {person.id for person in strays}
    uses = Counter(map(loose_id, members))
    for student, found in members.values():
        submission = assemble(student, found)
        if uses[loose_id(student.id)] > 1 and student.id in stray_ids:
            submission.flags.append(SIMILAR_ID)
        if roster and student.id in stray_ids:
            submission.flags.append(_stray_flag(student, roster))
        yield submission


def _person(uploads: list[Upload]) -> Student:
    labels = [upload.label for upload in uploads]
    name = next((label.name for label in labels if label.name), "")
    return Student(labels[0].id, name, list(dict.fromkeys(a for label in labels for a in label.aliases)))


def _stray_flag(student: Student, roster: Roster) -> Flag:
    namesakes = [entry.id for entry in roster.with_name(student.name or student.id)]
    if not namesakes:
        return Flag("not on roster", "No roster entry has this id or name.")
    return Flag(
        "not on roster",
        f"The name fits {' and '.join(namesakes[:5])}, but no id settles it. "
        "Rename the file or folder to the right roster id.",
    )


def _uploads(folder: str, entries: list[Entry], roster: Roster, depth: int) -> Iterator[Upload]:
    """The uploads among one folder's entries, and in any download that lies among them."""
    index = next((entry for entry in entries if entry.name == GRADESCOPE_INDEX), None)
    submitters = gradescope_labels(index) if index else {}
    entries = [entry for entry in entries if entry is not index]
    plain = []
    for entry, label in zip(entries, _labels(entries, roster), strict=True):
        if submitters.get(entry.name):
            yield from (Upload(label, entry, folder) for label in submitters[entry.name])
        elif label:
            yield Upload(label, entry, folder)
        elif depth < MAX_WRAPPERS and _is_download(entry, roster, alone=len(entries) == 1):
            for upload in _uploads(*_unwrapped(entry), roster, depth + 1):
                yield replace(upload, source=f"{entry.name}/{upload.source}")
        else:
            plain.append(entry)
    yield from _plain_uploads(folder, plain, roster)


def _plain_uploads(folder: str, entries: list[Entry], roster: Roster) -> Iterator[Upload]:
    """Entries named after their students. Clones are named ASSIGNMENT-LOGIN."""
    clones = {e.name for e in entries if e.children and (folder.endswith(_CLONES) or _is_clone(e))}
    starts = prefixes(list(clones), "-")
    slug = folder.removesuffix(_CLONES) + "-"
    usual = slug if slug in starts else starts[0] if starts and len(clones) > 1 else ""
    for entry in entries:
        if entry.children and entry.name in clones:
            login = _without_prefix(entry.name, usual, ["", *starts] if usual != slug else [], roster)
            yield Upload(Label("", login, aliases=[entry.name]), entry, folder)
        else:
            yield Upload(Label("", entry.stem.removesuffix(".tar"), file=entry.name), entry, folder)


def _labels(entries: list[Entry], roster: Roster) -> list[Label | None]:
    read = zip(entries, read_labels([entry.name for entry in entries]), strict=True)
    labels = [None if roster.with_id(entry.stem) else label for entry, label in read]
    attempts = [label for label in labels if label and label.lms == "Blackboard"]
    titles = prefixes([label.id for label in attempts], "_")
    for attempt in attempts:
        title = titles[0] if titles else attempt.id.rpartition("_")[0] + "_"
        attempt.id = _without_prefix(attempt.id, title, titles, roster)
    # Names such as lee_2027_01_hw.py and kim_2027_02_hw.py only look like Canvas's.
    names = defaultdict(set)
    for label in labels:
        if label and label.lms == "Canvas":
            names[label.id].add(label.name)
    return [None if label and len(names.get(label.id, ())) > 1 else label for label in labels]


def _without_prefix(name: str, usual: str, others: list[str], roster: Roster) -> str:
    """A login may hold the separator too, so the roster has the last word on where it starts."""
    logins = [name.removeprefix(start) for start in sorted(others, key=len)]
    return next((login for login in logins if roster.with_id(login)), name.removeprefix(usual) or name)


def _is_download(entry: Entry, roster: Roster, alone: bool) -> bool:
    """Whether a folder or zip holds a class's work, rather than one student's."""
    if not (entry.children or entry.is_zip) or roster.with_id(entry.stem) or _is_clone(entry):
        return False
    try:
        name, inside = _unwrapped(entry)
    except Refused:
        if _DOWNLOAD_NAME.fullmatch(entry.stem):
            raise
        return False
    if _DOWNLOAD_NAME.fullmatch(entry.stem) or any(child.name == GRADESCOPE_INDEX for child in inside):
        return alone or _DOWNLOAD_NAME.fullmatch(entry.stem) is not None or name.endswith("_export")
    labels = list(filter(None, _labels(inside, Roster([]))))
    if len(labels) * 2 > len(inside):
        # Canvas's pattern is loose enough to fit one student's own files.
        return alone or labels[0].lms != "Canvas" or len({label.name or label.id for label in labels}) > 1
    if inside and name.endswith(_CLONES) and all(child.children for child in inside):
        return True
    if len(inside) > 1 and all(map(_is_clone, inside)):
        return True
    return alone and sum(bool(roster.with_id(child.stem)) for child in inside) > 1


def _is_one_students(archive: Entry, roster: Roster) -> bool:
    inside = _unwrapped(archive)[1]
    return bool(roster.with_id(archive.stem)) or any(child.name == "answers.yaml" for child in inside)


def _is_clone(entry: Entry) -> bool:
    try:
        return entry.children is not None and any(child.name == ".git" for child in entry.children())
    except Refused:
        return False


def _unwrapped(entry: Entry) -> tuple[str, list[Entry]]:
    """The name and entries of the innermost folder that only wrappers surround."""
    inside = _listing(entry)
    for _ in range(MAX_WRAPPERS):
        is_wrapper = len(inside) == 1 and inside[0].children and not _is_clone(inside[0])
        if not is_wrapper or any(read_labels([inside[0].name])):
            break
        entry, inside = inside[0], _listing(inside[0])
    return entry.stem, inside


def _listing(entry: Entry) -> list[Entry]:
    entries = without_junk(contents(entry))
    return [child for child in entries if child.children or not _NOT_A_STUDENT.fullmatch(child.name)]
