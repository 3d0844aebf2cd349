"""From one student's files to findings. A class, a self-check and a cluster worker all come here."""

import contextlib
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.loading import Assignment
from grader.errors import GraderError
from grader.kinds import code
from grader.kinds.base import Key
from grader.records import CaseResult, Flag, ProblemResult
from grader.sandbox.host import Sandbox
from grader.submissions.submission import Files
from grader.submissions.work import Work
from grader.text import shorten

if TYPE_CHECKING:
    from grader.execution.program import Runner


class Findings(Struct):
    problems: list[ProblemResult]
    notes: list[str] = []
    files: list[str] = []
    isolation: str = ""


class Examiner(Struct):
    keys: list[Key]  # of the problems that may be wanted, and of the code problems before them
    graded_names: dict[str, set[str]]  # by problem, for the whole assignment; only code problems have any
    data: dict[str, bytes]

    @classmethod
    def of(cls, assignment: Assignment, keys: list[Key]) -> Self:
        names = {
            id: spec.graded_names() if isinstance(spec, code.Spec) else set()
            for id, spec in assignment.specs.items()
        }
        return cls(keys, names, assignment.data)

    @property
    def ids(self) -> list[str]:
        return list(self.graded_names)

    def work_of(self, student: str, files: Files) -> Work:
        return Work(student, files, self.ids, self.graded_names)

    def grade(
        self,
        student: str,
        files: Files,
        wanted: list[str],
        sandbox: Sandbox,
        isolation: str = "",
        seconds: float | None = None,
    ) -> Findings:
        """A fault of ours leaves no mark. It never leaves a zero, and never stops the class.

        Problems that are not reached within `seconds` get no mark either.
        """
        from grader.execution.confined import ConfinedRunner

        try:
            work, runner = self.work_of(student, files), ConfinedRunner(sandbox, seconds)
            findings = self.examine(work, wanted, runner, lambda: ConfinedRunner(sandbox, by_staff=True))
        except Exception as error:
            if sandbox.closed:
                raise
            findings = Findings([fault(key, error) for key in self.keys if key.id in wanted])
        findings.isolation = isolation
        return findings

    def explain(
        self,
        student: str,
        files: Files,
        problems: list[ProblemResult],
        sandbox: Sandbox,
        alone: bool = False,
        seconds: float | None = None,
    ) -> list[ProblemResult]:
        """The same results, with hints that point to faulty lines. `alone` says that no class is waiting."""
        from grader.execution.confined import ConfinedRunner

        if not any(problem.unexplained for problem in problems):
            return problems
        work, runner = self.work_of(student, files), ConfinedRunner(sandbox, seconds)
        return [self.search(work, problem, runner, alone) for problem in problems]

    def search(
        self, work: Work, problem: ProblemResult, runner: "Runner", alone: bool, live: bool = False
    ) -> ProblemResult:
        from grader.kinds.code import line_search

        if problem.unexplained:
            keys = [key for key in self.keys if isinstance(key, code.Key)]
            budget = line_search.ALONE if alone else line_search.IN_A_CLASS
            with contextlib.suppress(Exception):  # a hint is never worth a fault
                problem = line_search.with_faulty_line(problem, keys, work, self.data, runner, budget, live)
        return replace(problem, unexplained=None)

    def examine(
        self,
        work: Work,
        wanted: list[str],
        runner: "Runner",
        reference_runner: "Callable[[], Runner] | None" = None,
    ) -> Findings:
        from grader.kinds.code.examining import Examination

        examination = Examination(work, self.data, runner, fault)
        ran = examination.results(
            [key for key in self.keys if isinstance(key, code.Key)], wanted, reference_runner
        )
        keys = [key for key in self.keys if key.id in wanted]
        problems = [_unless_unread(ran.get(key.id) or _judge(key, work), key, work) for key in keys]
        return Findings(
            problems, work.unreadable + examination.notes(), list(map(shorten, examination.files))
        )


def _judge(key: Key, work: Work) -> ProblemResult:
    try:
        return key.judge(work)
    except Exception as error:
        return fault(key, error)


def _unless_unread(problem: ProblemResult, key: Key, work: Work) -> ProblemResult:
    """An answer that is missing may be in the file that we cannot read."""
    if problem.status != "missing" or not work.unreadable:
        return problem
    case = CaseResult("your files", "unreadable", summary=" ".join(work.unreadable))
    return key.result(None, [case], flags=[Flag("unreadable", work.unreadable[0])])


def fault(key: Key, error: Exception) -> ProblemResult:
    cause = str(error)
    if not isinstance(error, (GraderError, OSError)):
        place = traceback.extract_tb(error.__traceback__)[-1:]
        cause = " ".join([repr(error), *(f"at {frame.filename}:{frame.lineno}" for frame in place)])
    case = CaseResult("not marked", "fault", summary="The grader failed here. This is not a zero.")
    return key.result(None, [case], flags=[Flag("fault", shorten(cause, 600))])
