"""Whose work is where, in a folder of submissions or an LMS's download."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.errors import UsageError
from grader.lms.attempts import Upload
from grader.lms.gradescope_export import GRADESCOPE_INDEX, gradescope_labels
from grader.lms.layouts import Label, prefixes, read_labels
from grader.lms.owners import submissions_of
from grader.lms.roster import Roster
from grader.lms.systems import Lms
from grader.submissions.archives import Entry, contents, entry_at
from grader.submissions.files import without_junk
from grader.submissions.submission import Refused, Submission

MAX_WRAPPERS = 4
_NOT_A_STUDENT = re.compile(r"readme(\.\w+)?|index\.html|(roster|marks|grades)\.csv|~\$.*", re.I)
_DOWNLOAD_NAME = re.compile(r"submissions([-_ ]*\(?\d+\)?)?", re.I)
_INNER_EXTENSIONS = re.compile(r"(?<=.)(\.(py|ipynb|ya?ml|zip|tar|qmd|rmd|txt))+$", re.I)
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")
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
    return submissions_of(uploads, roster)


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
            yield Upload(Label(None, login, aliases=[entry.name]), entry, folder)
        else:
            yield Upload(Label(None, _owner(entry, roster), file=entry.name), entry, folder)


def _owner(entry: Entry, roster: Roster) -> str:
    """The id in a name, without what a browser adds: Ann's work may be ann.ipynb.txt or ann (1).py."""
    stem = _INNER_EXTENSIONS.sub("", entry.stem)
    readings = [entry.stem, stem, _INNER_EXTENSIONS.sub("", _COPY_NUMBER.sub("", stem))]
    return next(filter(roster.knows, readings), stem)


def _labels(entries: list[Entry], roster: Roster) -> list[Label | None]:
    read = zip(entries, read_labels([entry.name for entry in entries], roster), strict=True)
    labels = [None if roster.with_id(entry.stem) else label for entry, label in read]
    attempts = [label for label in labels if label and label.lms is Lms.BLACKBOARD]
    titles = prefixes([label.id for label in attempts], "_")
    for attempt in attempts:
        title = titles[0] if titles else attempt.id.rpartition("_")[0] + "_"
        attempt.id = _without_prefix(attempt.id, title, titles, roster)
    # Names such as lee_2027_01_hw.py and kim_2027_02_hw.py only look like Canvas's.
    names = defaultdict(set)
    for label in labels:
        if label and label.lms is Lms.CANVAS:
            names[label.id].add(label.name)
    return [None if label and len(names.get(label.id, ())) > 1 else label for label in labels]


def _without_prefix(name: str, usual: str, others: list[str], roster: Roster) -> str:
    """A login may hold the separator too, so the roster has the last word on where it starts."""
    logins = [name.removeprefix(start) for start in sorted(others, key=len)]
    return next((login for login in logins if roster.knows(login)), name.removeprefix(usual) or name)


def _is_download(entry: Entry, roster: Roster, alone: bool) -> bool:
    """Whether a folder or zip holds a class's work, rather than one student's."""
    if not (entry.children or entry.is_zip) or roster.knows(entry.stem) or _is_clone(entry):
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
        return (
            alone or labels[0].lms is not Lms.CANVAS or len({label.name or label.id for label in labels}) > 1
        )
    if inside and name.endswith(_CLONES) and all(child.children for child in inside):
        return True
    if len(inside) > 1 and all(map(_is_clone, inside)):
        return True
    return alone and sum(roster.knows(_owner(child, roster)) for child in inside) > 1


def _is_one_students(archive: Entry, roster: Roster) -> bool:
    inside = _unwrapped(archive)[1]
    return roster.knows(archive.stem) or any(child.name == "answers.yaml" for child in inside)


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
        if not is_wrapper or any(read_labels([inside[0].name], Roster([]))):
            break
        entry, inside = inside[0], _listing(inside[0])
    return entry.stem, inside


def _listing(entry: Entry) -> list[Entry]:
    entries = without_junk(contents(entry))
    return [child for child in entries if child.children or not _NOT_A_STUDENT.fullmatch(child.name)]
