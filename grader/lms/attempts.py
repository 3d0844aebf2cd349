"""One student's uploads, perhaps made at several times, as one submission."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from grader.lms.layouts import Label
from grader.lms.roster import Student
from grader.lms.systems import Lms
from grader.records import Flag
from grader.submissions.archives import Entry, contents
from grader.submissions.files import is_work, read_entries
from grader.submissions.sources import is_code
from grader.submissions.submission import Files, NothingToGrade, Refused, Submission
from grader.text import digest, shorten

LATE_IN_CANVAS = Flag("late", "Canvas marks this work as late.")
# What Canvas adds to a file name that the student has used before. It breaks `import helper`.
_REUSED = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


@dataclass(slots=True)
class Upload:
    label: Label
    entry: Entry
    source: str  # tells one download from another


Attempt = list[Upload]
Tier = list[Attempt]  # attempts of which none is known to be later than another


def assemble(student: Student, uploads: list[Upload]) -> Submission:
    tiers = _tiers(_attempts(uploads))
    latest = [attempt[0].label for attempt in tiers[0]]
    labels = [upload.label for tier in tiers for attempt in tier for upload in attempt]
    times = {label.time for label in latest}
    flags = [LATE_IN_CANVAS] if all(label.late for label in latest) else []
    if len(tiers) > 1 or len(latest) > 1:
        flags.append(_resubmitted(tiers, student))
    path = next((label.feedback_path for label in labels if label.feedback_path), "")
    return Submission(
        student.id,
        partial(_read, tiers),
        student.name,
        [alias for alias in student.aliases if alias != student.id],
        times.pop() if len(times) == 1 else None,
        flags,
        section=student.section,
        group=student.group or latest[0].group,
        extension=student.extension,
        feedback_path=path,
    )


def fingerprint(files: Files) -> str:
    """Equal for two hand-ins with the same code and answers, whatever their files are called."""
    return digest(*sorted(content for name, content in files.items() if is_work(name)))


def _attempts(uploads: list[Upload]) -> list[Attempt]:
    with_files = [upload for upload in uploads if upload.label.file or upload.entry.children]
    attempts = defaultdict(list)
    for upload in with_files or uploads:
        label = upload.label
        attempts[upload.source, label.lms, label.lms and label.id, label.attempt].append(upload)
    return list(attempts.values())


def _tiers(attempts: list[Attempt]) -> list[Tier]:
    """The latest first."""
    tiers = []
    while attempts:
        is_last = [not any(_is_later(other, attempt) for other in attempts) for attempt in attempts]
        tiers.append([attempt for attempt, last in zip(attempts, is_last, strict=True) if last])
        attempts = [attempt for attempt, last in zip(attempts, is_last, strict=True) if not last]
    return tiers


def _is_later(one: Attempt, other: Attempt) -> bool:
    """A file that staff put beside a download is later than anything in it."""
    mine, theirs = one[0].label, other[0].label
    if not mine.lms:
        return bool(theirs.lms) or one[0].source.count("/") < other[0].source.count("/")
    if mine.lms is not theirs.lms:
        return False
    if mine.time and theirs.time:
        return _with_zone(mine.time) > _with_zone(theirs.time)
    return max(upload.label.serial for upload in one) > max(upload.label.serial for upload in other)


def _with_zone(time: datetime) -> datetime:
    return time.replace(tzinfo=time.tzinfo or UTC)


def _resubmitted(tiers: list[Tier], student: Student) -> Flag:
    count = f"There are {sum(map(len, tiers))} attempts."
    if len(tiers[0]) == 1:
        return Flag("resubmitted", f"{count} The one with {tiers[0][0][0].entry.name} counts.")
    places = " or ".join(shorten(f"{each[0].source}/{each[0].entry.name}", 100) for each in tiers[0][:3])
    return Flag(
        "resubmitted",
        f"{count} Nothing shows whether {places} is the latest. If they differ, put the one that counts "
        f"beside the download, named {student.group or student.id}.",
    )


def _read(tiers: list[Tier]) -> Files:
    """The latest attempt. If it has no code, as when only answers.yaml was added, earlier ones fill in."""
    entries: list[Entry] = []
    files: Files = {}
    nothing = NothingToGrade("No file was handed in. Text that is typed into the LMS is not graded.")
    for tier in tiers:
        later = {entry.name for entry in entries}
        entries += [entry for entry in _entries(_only_version(tier)) if entry.name not in later]
        try:
            files = read_entries(entries) if entries else {}
        except NothingToGrade as refusal:
            nothing = refusal
        if any(map(is_code, files)):
            break
    if not files:
        raise nothing
    return files


def _only_version(tier: Tier) -> Attempt:
    """The order of attempts does not matter if all that hold any work hold the same."""
    if len(tier) == 1:
        return tier[0]
    versions = {}
    for attempt in tier:
        with suppress(NothingToGrade):
            versions[fingerprint(read_entries(_entries(attempt)))] = attempt
    if len(versions) > 1:
        raise Refused(
            "There are different attempts, and nothing shows which is the latest. Staff will choose."
        )
    return next(iter(versions.values()), tier[0])


def _entries(attempt: Attempt) -> list[Entry]:
    """The attempt's files and folders, by the names that their student gave them."""
    entries = []
    for upload in attempt:
        if upload.label.file and (upload.label.lms or not upload.entry.children):
            entries.append(replace(upload.entry, name=upload.label.file))
        elif upload.entry.children:
            entries += contents(upload.entry)
    if attempt[0].label.lms is not Lms.CANVAS:
        return entries
    originals = [replace(entry, name=_REUSED.sub("", entry.name)) for entry in entries]
    uses = Counter(entry.name for entry in originals)
    named = []
    for entry, original in zip(entries, originals, strict=True):
        if uses[original.name] > 1 or entry.name == original.name or entry.suffix in (".ipynb", ".zip"):
            named.append(entry)
        elif entry.suffix in (".py", ".yaml", ".yml"):
            named.append(original)
        else:  # data-1.csv may be its real name
            named += [entry, original]
    return named
