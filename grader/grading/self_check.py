"""Checking one's own work against the visible cases, in a student kit or in the course itself."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.loading import select
from grader.errors import UsageError
from grader.gradebook.student_view import student_view
from grader.grading.examiner import Examiner, Findings
from grader.records import NOT_FAILURES, CaseResult, ProblemResult, Result, scored
from grader.sandbox.host import Sandbox
from grader.submissions.files import read_files
from grader.submissions.submission import Refused


@dataclass
class Kit:
    title: str
    examiner: Examiner

    def check(self, path: Path, sandbox: Sandbox, only: str | None = None) -> Result:
        try:
            files = read_files(path)
        except Refused as refusal:
            raise UsageError(str(refusal)) from None
        student = path.resolve().stem
        found = self.examiner.grade(student, files, select(self.examiner.ids, only), sandbox)
        found.problems = self.examiner.explain(student, files, found.problems, sandbox, alone=True)
        return as_result(student, found)


def as_result(student: str, marked: Findings) -> Result:
    result = Result(
        student=student,
        problems=list(map(scored, marked.problems)),
        notes=marked.notes
        + [
            flag.message
            for problem in marked.problems
            for flag in problem.flags
            if flag.kind in ("ambiguous", "fault")
        ],
        files=marked.files,
        possible=round(sum(problem.points for problem in marked.problems), 4),
        status="partial",
        isolation=marked.isolation,
    )
    return student_view(result, "feedback")


def visible_part(found: ProblemResult) -> ProblemResult:
    """What a self-check would have said of a code problem, from the official run of it."""
    all_hidden = all(case.hidden for case in found.cases)
    cases = [
        CaseResult(case.name, "unchecked", True, "checked only in the official run") if case.hidden else case
        for case in found.cases
    ]
    if all_hidden and found.status == "missing":  # which gives no hidden case away
        cases = [CaseResult("the answer", "missing", summary=found.cases[0].summary)]
    status = next((case.status for case in cases if case.status != "passed"), "passed")
    cause = found.cause if any(case.status not in NOT_FAILURES for case in cases) else None
    return replace(found, cases=cases, status=status, cause=cause, earned=None, share=None, flags=[])
