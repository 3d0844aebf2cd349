"""Checking one's own work against the visible cases, in a student kit or in the course itself."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.loading import select
from grader.errors import UsageError
from grader.grading.examiner import Examiner, Findings
from grader.records import Result, Reveal, redact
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
        return as_result(
            student, self.examiner.grade(student, files, select(self.examiner.ids, only), sandbox)
        )


def as_result(student: str, marked: Findings, reveal: Reveal = "feedback") -> Result:
    result = Result(
        student=student,
        problems=marked.problems,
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
    return redact(result, reveal)
