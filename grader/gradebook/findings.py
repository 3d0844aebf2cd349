"""What the grader found in one student's work. A finding is replaced when it goes stale, and never edited."""

from datetime import datetime
from typing import Self

from msgspec import Struct

from grader.records import Flag, ProblemResult
from grader.submissions.submission import Files, Submission
from grader.text import digest


class HandIn(Struct, frozen=True, omit_defaults=True):
    """Whose work it is and how it came in, as the download said."""

    student: str
    name: str = ""
    aliases: list[str] = []
    section: str = ""
    group: str = ""
    submitted_at: datetime | None = None
    extension: datetime | None = None
    feedback_path: str = ""
    flags: list[Flag] = []

    @classmethod
    def of(cls, submission: Submission) -> Self:
        return cls(**{name: getattr(submission, name) for name in cls.__struct_fields__})


class Finding(Struct, frozen=True, omit_defaults=True):
    """One problem's result, with what it takes to tell whether it still holds."""

    problem: ProblemResult
    submission_hash: str
    spec_hash: str  # of the problem's key, and of all else in the course that bore on this result
    reads: dict[str, str] = {}  # fingerprints of the files that the author's code read while judging


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that is kept about one student's work."""

    hand_in: HandIn
    in_download: bool = True  # whether the latest run was given this work
    submission_hash: str = ""  # empty if nothing was handed in
    contents: dict[str, str] = {}  # each submitted file's digest, under which the store keeps a copy
    refusal: Flag | None = None  # why the work could not be graded at all
    findings: dict[str, Finding] = {}  # by problem
    files: list[str] = []  # those that were graded
    notes: list[str] = []
    versions: dict[str, str] = {}
    isolation: str = ""

    @property
    def student(self) -> str:
        return self.hand_in.student


def hash_of(files: Files) -> str:
    return digest(*(part for name in sorted(files) for part in (name, files[name])))
