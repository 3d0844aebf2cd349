"""One student's uploads, perhaps made at several times, as one submission."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from grader.lms.layouts import Label
from grader.lms.roster import Student
from grader.records import Flag
from grader.submissions.archives import Entry, contents
from grader.submissions.files import read_entries
from grader.submissions.sources import is_code
from grader.submissions.submission import Files, Refused, Submission

LATE_IN_CANVAS = Flag("late", "Canvas marks this work as late.")
# What Canvas adds to a file name that the student has used before. It breaks `import helper`.
_REUSED = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


@dataclass(slots=True)
class Upload:
    label: Label
    entry: Entry
    source: str  # tells one download from another


def assemble(student: Student, uploads: list[Upload]) -> Submission:
    attempts = _attempts(uploads)
    latest = attempts[0][0]
    flags = [LATE_IN_CANVAS] if latest.label.late else []
    if len(attempts) > 1:
        message = f"There are {len(attempts)} attempts. The one with {latest.entry.name} counts."
        flags.append(Flag("resubmitted", message))
    # The name by which the LMS takes feedback back travels to the export as an alias.
    addresses = [upload.label.feedback for attempt in attempts for upload in attempt if upload.label.feedback]
    aliases = [alias for alias in dict.fromkeys([*student.aliases, *addresses[:1]]) if alias != student.id]
    submitted_at = latest.label.time or student.submitted_at
    read = partial(_read, attempts)
    path = addresses[0] if addresses else ""
    return Submission(student.id, read, student.name, aliases, submitted_at, flags, feedback_path=path)


def _attempts(uploads: list[Upload]) -> list[list[Upload]]:
    """The latest first. A file that staff put beside the download is later than anything in it."""
    with_files = [upload for upload in uploads if upload.label.file or upload.entry.children]
    attempts = defaultdict(list)
    for upload in with_files or uploads:
        attempts[upload.source, upload.label.lms, upload.label.time].append(upload)

    def recency(attempt: list[Upload]) -> tuple[bool, datetime, int, int, str]:
        label, source = attempt[0].label, attempt[0].source
        time = label.time or datetime.min
        serial = max(upload.label.serial for upload in attempt)
        return not label.lms, time.replace(tzinfo=time.tzinfo or UTC), serial, -source.count("/"), source

    return sorted(attempts.values(), key=recency, reverse=True)


def _read(attempts: list[list[Upload]]) -> Files:
    """The latest attempt. If it has no code, as when only answers.yaml was added, earlier ones fill in."""
    entries: list[Entry] = []
    for attempt in attempts:
        later = {entry.name for entry in entries}
        entries += [entry for entry in _entries(attempt) if entry.name not in later]
        has_code = any(entry.children or entry.is_zip or is_code(entry.name) for entry in entries)
        if has_code:
            break
    if not entries:
        raise Refused("No file was handed in. Text that is typed into the LMS is not graded.")
    return read_entries(entries)


def _entries(attempt: list[Upload]) -> list[Entry]:
    """The attempt's files and folders, by the names that their student gave them."""
    entries = []
    for upload in attempt:
        if upload.label.file and (upload.label.lms or not upload.entry.children):
            entries.append(replace(upload.entry, name=upload.label.file))
        elif upload.entry.children:
            entries += contents(upload.entry)
    if attempt[0].label.lms != "Canvas":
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
