"""Grading where the whole run has a deadline, and a problem with no mark counts as nothing."""

from collections.abc import Callable

from msgspec.structs import replace

from grader.grading.examiner import Examiner, Findings
from grader.kinds import code
from grader.kinds.code.shortcomings import OUT_OF_TIME
from grader.records import ProblemResult
from grader.sandbox.host import Sandbox
from grader.submissions.submission import Files

_FIRST_TRY = 0.8  # of the time that is left
_SHORT_LIMIT = 2  # CPU seconds for a statement or a call, in the second try


def grade_within(
    examiner: Examiner,
    seconds_left: Callable[[], float],
    student: str,
    files: Files,
    wanted: list[str],
    sandbox: Sandbox,
    isolation: str,
) -> Findings:
    """If time runs out, what was not reached is tried again with the slow statements stopped early.

    One slow cell then costs only the answers that need it.
    """
    found = examiner.grade(student, files, wanted, sandbox, isolation, _FIRST_TRY * seconds_left())
    if not (ids := unreached(found.problems)):
        return found
    keys = [
        key.with_limits(lambda limit: min(limit, _SHORT_LIMIT)) if isinstance(key, code.Key) else key
        for key in examiner.keys
    ]
    again = replace(examiner, keys=keys).grade(student, files, ids, sandbox, isolation, seconds_left())
    # A zero here may be due to the short limit, so it does not replace "no mark".
    earned = {problem.id: problem for problem in again.problems if problem.earned}
    note = (
        f"Your work ran for so long that anything over {_SHORT_LIMIT} seconds was stopped, "
        f"in order to reach {', '.join(ids)}. Make it quicker, and hand in again."
    )
    return replace(
        found, problems=[earned.get(each.id, each) for each in found.problems], notes=[note, *found.notes]
    )


def unreached(problems: list[ProblemResult]) -> list[str]:
    return [problem.id for problem in problems if OUT_OF_TIME.flag in problem.flags]
