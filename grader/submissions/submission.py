"""One student's hand-in, found but not yet read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from grader.records import Flag

Files = dict[str, bytes]  # by path inside the submission, with forward slashes
# Stands in `Files` for a data file that was handed in, but is too large to keep or cannot be unpacked.
LEFT_OUT = b"\0The grader left this file out.\0"


class Refused(Exception):
    """The submission cannot be graded as it stands, so it gets no mark. The message is for its student."""


class NothingToGrade(Refused):
    """It holds neither code nor answers: a text entry, a link or a lone PDF, for example."""


@dataclass
class Submission:
    student: str
    read: Callable[[], Files]  # raises Refused; several threads may read submissions at once
    name: str = ""
    aliases: list[str] = field(default_factory=list)  # other ids that a roster may know them by
    submitted_at: datetime | None = None  # from the LMS, never from the student's files
    flags: list[Flag] = field(default_factory=list)
    section: str = ""
    group: str = ""  # each member of a group has a Submission of their own, with the same files
    extension: datetime | None = None  # granted in the LMS
    feedback_path: str = ""  # the name by which the LMS takes this student's feedback back in a zip
