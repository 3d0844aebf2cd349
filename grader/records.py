"""Results and feedback as plain data. Every report renders these records and nothing else."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.figures import Figure

FORMAT = 1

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
Reveal = Literal["scores", "feedback", "solutions"]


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
    points: float | None = None  # where the cases are steps that each have points of their own
    earned: float | None = None


class Flag(Struct, frozen=True):
    """Something that staff should look at. Students never see one."""

    kind: FlagKind
    message: str


class ProblemResult(Struct, kw_only=True, omit_defaults=True):
    id: str
    title: str
    points: float
    status: Status  # that of the first case that failed
    earned: float | None  # by the grader alone; None is "no mark", which is not zero
    score: float | None  # what counts: the staff's mark if there is one, else `earned`
    cases: list[CaseResult] = []
    work: str = ""  # the student's code or typed answer
    defined_at: str = ""  # where that code starts
    code: list[Line] = []  # every line that went into a code answer, in the order that they ran
    follows: list[str] = []  # earlier problems whose wrong answers were put right to give this mark
    comment: str = ""  # by staff
    override: float | None = None  # by staff
    solution: Detail | None = None  # shown to students only under `reveal: solutions`
    spec_hash: str = ""
    submission_hash: str = ""
    # The rest is for staff.
    manual: bool = False
    marked_on: str = ""  # the submission's hash when `override` was first seen
    signature: str = ""  # equal for students who gave the same outputs
    variant_signature: str = ""  # the signature of the right answer to this student's own variant
    flags: list[Flag] = []


class Result(Struct, kw_only=True):
    format: int = FORMAT
    student: str
    name: str = ""
    # "partial": a problem waits for a mark. The last three have no total.
    status: Literal["graded", "partial", "absent", "unreadable", "fault"] = "graded"
    total: float | None = None  # after the penalty
    possible: float = 0
    penalty: float = 0
    submitted_at: datetime | None = None
    comment: str = ""  # by staff
    files: list[str] = []  # those that were graded
    notes: list[str] = []  # for the student, about their files
    problems: list[ProblemResult] = []
    submission_hash: str = ""
    versions: dict[str, str] = {}
    isolation: str = ""
    # The rest is for staff.
    aliases: list[str] = []  # the student's other ids, by which a gradebook may know them
    flags: list[Flag] = []
    stamp: str = ""  # of the settings that the student's reports were written with


def failures(problem: ProblemResult) -> list[CaseResult]:
    """Those with something to show come first."""
    failed = [case for case in problem.cases if case.status not in NOT_FAILURES]
    return sorted(failed, key=lambda case: case.hidden)


def checked(problem: ProblemResult) -> list[CaseResult]:
    """The cases that have a verdict."""
    return [case for case in problem.cases if case.status not in ("unchecked", "ungraded")]


def passes(problem: ProblemResult) -> int:
    return sum(case.status == "passed" for case in problem.cases)


def redact(result: Result, reveal: Reveal) -> Result:
    """The part of a result that its student may receive."""
    problems = [_redact_problem(problem, reveal) for problem in result.problems]
    return replace(result, problems=problems, aliases=[], flags=[], stamp="")


def _redact_problem(problem: ProblemResult, reveal: Reveal) -> ProblemResult:
    cases = [replace(case, detail=None) if case.hidden else case for case in problem.cases]
    return replace(
        problem,
        cases=[] if reveal == "scores" else cases,
        solution=problem.solution if reveal == "solutions" else None,
        marked_on="",
        signature="",
        variant_signature="",
        flags=[],
    )
