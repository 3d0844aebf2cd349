"""One student's hand-in, found but not yet read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from grader.records import Flag

Files = dict[str, bytes]  # by path inside the submission, with forward slashes


class Refused(Exception):
    """The submission is past a limit or cannot be unpacked. The message is for its student."""


@dataclass
class Submission:
    student: str
    read: Callable[[], Files]  # raises Refused; several threads may read submissions at once
    name: str = ""
    aliases: list[str] = field(default_factory=list)  # other ids that a roster may know them by
    submitted_at: datetime | None = None  # from the LMS, never from the student's files
    flags: list[Flag] = field(default_factory=list)
