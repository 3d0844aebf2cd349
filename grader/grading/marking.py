"""From one student's files to their marks. A class, a self-check and a cluster worker all come here."""

import traceback

from msgspec import Struct

from grader.errors import GraderError
from grader.kinds import code
from grader.kinds.base import Key
from grader.records import CaseResult, Flag, ProblemResult
from grader.sandbox.host import Sandbox
from grader.submissions.submission import Files
from grader.submissions.work import Work
from grader.text import shorten


class Marked(Struct):
    problems: list[ProblemResult]
    notes: list[str] = []
    files: list[str] = []
    isolation: str = ""


class Marker(Struct):
    keys: list[Key]
    ids: list[str]  # of the whole course
    data: dict[str, bytes]

    def mark(
        self, student: str, files: Files, wanted: list[str], sandbox: Sandbox, isolation: str = ""
    ) -> Marked:
        """A fault of ours leaves no mark. It never leaves a zero, and never stops the class."""
        from grader.kinds.code import explaining, running

        keys = [key for key in self.keys if key.id in wanted]
        try:
            work = Work(student, files, self.ids)
            running.run_code(work, [key for key in keys if isinstance(key, code.Key)], self.data, sandbox)
        except Exception as error:
            if sandbox.closed:
                raise
            return Marked([fault(key, error) for key in keys])
        problems = [_judge(key, work) for key in keys]
        graded = [source.name for source in explaining.graded_sources(work.memo["run"])]
        return Marked(
            problems, work.unreadable + explaining.notes(work), list(map(shorten, graded)), isolation
        )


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
