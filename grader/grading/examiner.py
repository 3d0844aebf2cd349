"""From one student's files to their marks. A class, a self-check and a cluster worker all come here."""

import traceback
from typing import Self

from msgspec import Struct

from grader.assignment.loading import Assignment
from grader.errors import GraderError
from grader.kinds import code
from grader.kinds.base import Key
from grader.records import CaseResult, Flag, ProblemResult
from grader.sandbox.host import Sandbox
from grader.submissions.submission import Files
from grader.submissions.work import Work
from grader.text import shorten

_MAY_BE_CONTAGION = ("wrong", "raised", "memory", "output", "crash")


class Findings(Struct):
    problems: list[ProblemResult]
    notes: list[str] = []
    files: list[str] = []
    isolation: str = ""


class Examiner(Struct):
    keys: list[Key]
    ids: list[str]  # of the whole course
    names: set[str]  # graded anywhere in the course, so that the same file is chosen whatever is run
    data: dict[str, bytes]

    @classmethod
    def of(cls, assignment: Assignment, keys: list[Key]) -> Self:
        names = {name for spec in assignment.specs.values() for name in spec.graded_names()}
        return cls(keys, list(assignment.specs), names, assignment.data)

    def grade(
        self, student: str, files: Files, wanted: list[str], sandbox: Sandbox, isolation: str = ""
    ) -> Findings:
        """A fault of ours leaves no mark. It never leaves a zero, and never stops the class."""
        keys = [key for key in self.keys if key.id in wanted]
        try:
            marked = self._grade(Work(student, files, self.ids, self.names), keys, sandbox)
        except Exception as error:
            if sandbox.closed:
                raise
            marked = Findings([fault(key, error) for key in keys])
        marked.isolation = isolation
        return marked

    def _grade(self, work: Work, keys: list[Key], sandbox: Sandbox) -> Findings:
        from grader.kinds.code import explaining, running

        run = running.run_code(work, [key for key in keys if isinstance(key, code.Key)], self.data, sandbox)
        graded = [shorten(source.name) for source in explaining.graded_sources(run)]
        marked = Findings(
            [_judge(key, work) for key in keys], work.unreadable + explaining.notes(work, run), graded
        )
        for position, key in enumerate(keys if run.shares_state() else []):
            # Another problem's call may be to blame, so what failed is tried again in a process of its own.
            if isinstance(key, code.Key) and marked.problems[position].status in _MAY_BE_CONTAGION:
                running.run_code(work, [key], self.data, sandbox)
                marked.problems[position] = _judge(key, work)
        return marked


def _judge(key: Key, work: Work) -> ProblemResult:
    try:
        problem = key.judge(work)
    except Exception as error:
        return fault(key, error)
    if problem.status == "missing" and work.unreadable:  # the answer may be in the file that we cannot read
        problem = key.result(
            None, [CaseResult("your files", "unreadable", summary=" ".join(work.unreadable))]
        )
        problem.flags = [Flag("unreadable", work.unreadable[0])]
    return problem


def fault(key: Key, error: Exception) -> ProblemResult:
    cause = str(error)
    if not isinstance(error, (GraderError, OSError)):
        place = traceback.extract_tb(error.__traceback__)[-1:]
        cause = " ".join([repr(error), *(f"at {frame.filename}:{frame.lineno}" for frame in place)])
    case = CaseResult("not marked", "fault", summary="The grader failed here. This is not a zero.")
    return key.result(None, [case], flags=[Flag("fault", shorten(cause, 600))])
