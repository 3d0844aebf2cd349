"""Why staff should look at a student's work: the flags on it, and whatever kept it from being tried."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from grader.records import CauseKind, FlagKind, Result, ScoredProblem
from grader.reports import wording

# Neither asks anything of staff about this one student: both are told for each problem instead.
_ROUTINE: tuple[FlagKind, ...] = ("follow-through", "unmarked")
_CAUSES: dict[CauseKind, str] = {
    "no code was found": "no code",
    "has another name": "misnamed answer",
    "in the wrong place": "misplaced answer",
    "syntax error": "syntax error",
    "an import failed": "failed import",
    "an earlier line failed": "failed line",
    "an earlier line crashed Python": "crashed",
}


class Reason(Struct, frozen=True):
    kind: str  # a word or two, by which students are grouped and searched for
    message: str


def flagged(result: Result) -> list[Reason]:
    return [Reason(flag.kind, flag.message) for flag in result.flags if flag.kind not in _ROUTINE]


def reasons(result: Result) -> list[Reason]:
    found = flagged(result)
    if result.status == "absent":
        return [Reason("absent", "Nothing was handed in."), *found]
    # A mark from staff shows that they have looked.
    lost = [p for p in result.problems if p.override is None and wording.tone(p) == "bad"]
    obstacles = list(_obstacles(lost))
    marked = [problem for problem in result.problems if problem.score is not None and problem.points]
    if lost and not obstacles and not result.total_by_staff and not any(p.score for p in marked):
        if all(problem.status == "missing" for problem in lost):
            obstacles = [Reason("no work", f"No answer was found. {wording.cause_of(lost[0])}".strip())]
        elif len(marked) > 1 and not found:
            obstacles = [Reason("all wrong", "No answer earned any points.")]
    return list(dict.fromkeys([*obstacles, *found]))


def kinds(result: Result) -> list[str]:
    """Each kind of reason once, but for one that the status already gives."""
    return sorted({reason.kind for reason in reasons(result)} - {result.status})


def _obstacles(lost: list[ScoredProblem]) -> Iterator[Reason]:
    reached: defaultdict[Reason, list[str]] = defaultdict(list)
    for problem in lost:
        if problem.cause and problem.cause.kind in _CAUSES:
            reached[Reason(_CAUSES[problem.cause.kind], problem.cause.message)].append(problem.id)
        elif crash := next((case for case in problem.cases if case.status == "crash"), None):
            how = (crash.detail and crash.detail.message) or crash.summary
            reached[Reason("crashed", wording.capital(how))].append(problem.id)
    for reason, ids in reached.items():
        where = wording.listed(ids) if len(ids) < 4 else f"{len(ids)} problems"
        yield Reason(reason.kind, f"{reason.message.rstrip('.')}. This affects {where}.")
