"""Results and feedback as plain data. Every report renders these records and nothing else."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.figures import Figure

FORMAT = 1  # of the result files that scripts read. Adding a field does not change it.

Status = Literal[
    "passed",
    "wrong",
    "raised",
    "missing",
    "time",
    "memory",
    "output",  # printed, wrote or returned too much
    "crash",
    "unreadable",  # a typed answer that could not be parsed
    "unchecked",  # a self-check could see only that the answer is well formed
    "ungraded",  # waits for staff, or was left out by --only
    "fault",  # ours, so it has no score
]
NOT_FAILURES = ("passed", "unchecked", "ungraded")
FlagKind = Literal[
    "ambiguous",
    "changed under override",
    "draft",
    "fault",
    "fits a classmate",
    "follow-through",
    "late",
    "limit",
    "machine",
    "missing library",
    "no time",
    "not in this download",
    "not on roster",
    "nothing to grade",
    "other id",
    "other sheet",
    "outdated",
    "resubmitted",
    "right elsewhere",
    "similar id",
    "timed out",
    "typed in",
    "unmarked",
    "unreadable",
]
CauseKind = Literal[
    "not written yet",
    "no code was found",
    "has another name",
    "has no value",
    "in the wrong place",
    "syntax error",
    "an import failed",
    "an earlier line failed",
    "an earlier line crashed Python",
]
Reveal = Literal["scores", "feedback", "solutions"]
# Ends a hint. Other code can give the same outputs, so what the author says of it is only a likely cause.
CAVEAT = "\n(Your results match this mistake, though your code may differ.)"


class Line(Struct, frozen=True):
    """One line of the student's own code."""

    where: str  # "hw4.ipynb, cell 7, line 2"
    code: str


class Detail(Struct, omit_defaults=True):
    """All of a failure that could give a hidden case away."""

    message: str = ""  # the first difference, or the exception
    call: str = ""  # the input and the call, as code to paste
    traceback: list[Line] = []  # innermost last
    printed: str = ""
    figures: list[Figure] = []  # in reading order: expected before the student's


class CaseResult(Struct):
    name: str
    status: Status
    hidden: bool = False
    summary: str = ""  # the kind of difference, in our words only: no value and no text of the student's
    hint: str = ""
    oracle: str = ""  # what the second oracle makes of the answer
    detail: Detail | None = None
    points: float | None = None  # where the cases are not all worth the same. With 0, it is a sanity check
    earned: float | None = None
    faulty_line: Line | None = None  # the student's own line that the hint points to


class Unexplained(Struct, frozen=True):
    """A wrong answer whose faulty line is still to be searched for, once the marks are out."""

    file: str
    at: int  # the number of the file's statements that had run
    trial: int  # that it fails
    gist: str  # of what it gave there
    seconds: float = 0  # of CPU time, to work the answer out once


class Flag(Struct, frozen=True):
    """Something that staff should look at. Students never see one."""

    kind: FlagKind
    message: str


class Cause(Struct, frozen=True):
    """What kept an answer from being tried. It holds nothing of a hidden case, so its student may read it."""

    kind: CauseKind
    message: str  # the same for every problem that it reached


class ProblemResult(Struct, kw_only=True, omit_defaults=True):
    """What the grader found on one problem. Nothing that staff decide is kept here."""

    id: str
    title: str
    points: float
    status: Status  # that of the first case that failed
    earned: float | None  # None is "no mark", which is not zero
    share: float | None = None  # of the points, unrounded, so that `earned` can follow a change of points
    cases: list[CaseResult] = []
    cause: Cause | None = None
    work: str = ""  # the student's code or typed answer
    defined_at: str = ""  # where that code starts
    code: list[Line] = []  # every line that went into a code answer, in the order that they ran
    follows: list[str] = []  # earlier problems whose wrong answers were put right to give this mark
    solution: Detail | None = None
    manual: bool = False
    rubric: str = ""
    signature: str = ""  # equal for students who gave the same outputs
    variant_signature: str = ""  # the signature of the right answer to this student's own variant
    unexplained: Unexplained | None = None
    flags: list[Flag] = []


class ScoredProblem(ProblemResult, kw_only=True, omit_defaults=True):
    """One problem in the gradebook: what the grader found, with what staff decided."""

    score: float | None  # what counts: the staff's mark if there is one, else `earned`
    override: float | None = None  # the staff's mark
    comment: str = ""  # by staff
    marker: str = ""  # who gave the staff's mark
    rubric_items: list[str] = []  # those that the staff's mark came from
    marked_on: str = ""  # the version of the answer that staff marked
    spec_hash: str = ""
    submission_hash: str = ""


class Result(Struct, kw_only=True):
    """One student in the gradebook. It is worked out afresh each time, and is never read back as fact.

    Students receive only what `gradebook.student_view` lists.
    """

    format: int = FORMAT
    student: str
    name: str = ""
    # "partial": a problem waits for a mark. There is no total without a mark, nor for the last three.
    status: Literal["graded", "partial", "absent", "unreadable", "fault"] = "graded"
    total: float | None = None  # after the penalty
    total_by_staff: bool = False  # so it need not be the sum of the problems
    possible: float = 0
    penalty: float = 0
    submitted_at: datetime | None = None
    comment: str = ""  # by staff
    files: list[str] = []  # those that were graded
    notes: list[str] = []  # for the student, about their files
    problems: list[ScoredProblem] = []
    submission_hash: str = ""  # empty if nothing was handed in
    versions: dict[str, str] = {}
    isolation: str = ""
    aliases: list[str] = []  # the student's other ids, by which an LMS may know them
    section: str = ""
    group: str = ""
    feedback_path: str = ""  # the name by which the LMS takes the feedback back
    flags: list[Flag] = []


def scored(problem: ProblemResult, **changes: Any) -> ScoredProblem:
    """The finding as the gradebook lists it. Its score is what it earned, unless `changes` say otherwise."""
    return ScoredProblem(**{**asdict(problem), "score": problem.earned, **changes})


def withheld(problem: ProblemResult, reason: Flag) -> ProblemResult:
    """A quiz answer without its mark, because it may have been given to another sheet."""
    case = CaseResult("answer", "ungraded", summary="staff will mark this against your sheet")
    return replace(
        problem, status="ungraded", earned=None, share=None, solution=None, cases=[case], flags=[reason]
    )


def failures(problem: ProblemResult) -> list[CaseResult]:
    """Those with something to show come first."""
    failed = [case for case in problem.cases if case.status not in NOT_FAILURES]
    return sorted(failed, key=lambda case: case.hidden)


def checked(problem: ProblemResult) -> list[CaseResult]:
    """The cases that have a verdict."""
    return [case for case in problem.cases if case.status not in ("unchecked", "ungraded")]


def passes(problem: ProblemResult) -> int:
    return sum(case.status == "passed" for case in problem.cases)
