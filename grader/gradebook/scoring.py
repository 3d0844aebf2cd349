"""From what the grader found and what staff decided to a student's result. Nothing here touches a file."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.answer_versions import has_changed
from grader.gradebook.classmates import AmongClassmates
from grader.gradebook.deadlines import Deadline
from grader.gradebook.decisions import Decided
from grader.gradebook.findings import Record
from grader.gradebook.marks import WHOLE, Mark
from grader.lms.attempts import LATE_IN_CANVAS
from grader.records import CaseResult, Flag, ProblemResult, Result, ScoredProblem, Status, scored, withheld
from grader.text import number, plural

NO_TIME = Flag(
    "no time", "The penalty depends on when this came in. Put that under `submitted` in marks.csv."
)
NOT_IN_DOWNLOAD = Flag("not in this download", "The work is from an earlier download.")
_UNDECIDED = Mark()


class Heading(Struct, frozen=True):
    """What a problem is called and is worth today. Neither needs any code to be run again."""

    title: str
    points: float


class Scheme(Struct, frozen=True):
    """What is the same for the whole class."""

    problems: dict[str, Heading]
    deadline: Deadline

    @property
    def points(self) -> dict[str, float]:
        return {id: heading.points for id, heading in self.problems.items()}


def result_of(
    record: Record,
    decided: Decided,
    scheme: Scheme,
    outdated: Collection[str] = (),
    among: AmongClassmates | None = None,
) -> Result:
    """`outdated` names the problems whose findings no longer hold."""
    hand_in, among = record.hand_in, among or AmongClassmates()
    problems = [
        _problem(record, id, heading, decided.marks.get(id, _UNDECIDED), among.withheld.get(id))
        for id, heading in scheme.problems.items()
    ]
    submitted = decided.submitted or hand_in.submitted_at
    result = Result(
        student=hand_in.student,
        name=hand_in.name,
        possible=round(sum(heading.points for heading in scheme.problems.values()), 4),
        submitted_at=submitted and scheme.deadline.local(submitted),
        comment=decided.marks.get(WHOLE, _UNDECIDED).comment,
        files=record.files,
        notes=[record.refusal.message] if record.refusal else record.notes,
        problems=problems,
        submission_hash=record.submission_hash,
        versions=record.versions,
        isolation=record.isolation,
        aliases=hand_in.aliases,
        section=hand_in.section,
        group=hand_in.group,
        feedback_path=hand_in.feedback_path,
        flags=[*hand_in.flags, *(flag for problem in problems for flag in problem.flags)],
    )
    extension = decided.due or (hand_in.extension and scheme.deadline.local(hand_in.extension))
    _add_up(result, decided.marks.get(WHOLE, _UNDECIDED).score, extension, scheme.deadline)
    result.flags = list(
        dict.fromkeys([*result.flags, *_flags(result, record, decided, outdated), *among.flags])
    )
    return result


def _problem(record: Record, id: str, heading: Heading, mark: Mark, doubt: Flag | None) -> ScoredProblem:
    finding = record.findings.get(id)
    found = _out_of(heading.points, finding.problem) if finding else _no_finding(record, id, heading)
    problem = scored(withheld(found, doubt) if doubt else found)
    problem.title, problem.comment = heading.title, mark.comment
    if finding:
        problem.spec_hash, problem.submission_hash = finding.spec_hash, finding.submission_hash
    if mark.score is not None:
        problem.score = problem.override = mark.score
        problem.marker, problem.marked_on = mark.marker, mark.marked_on
        problem.rubric_items = list(mark.rubric_items)
    return problem


def _no_finding(record: Record, id: str, heading: Heading) -> ProblemResult:
    status: Status = "unreadable" if record.refusal else "ungraded"
    waiting = "This problem has not been graded yet." if record.submission_hash else "Nothing was handed in."
    return ProblemResult(
        id=id,
        title=heading.title,
        points=heading.points,
        status=status,
        earned=None,
        cases=[
            CaseResult("not marked", status, summary=record.refusal.message if record.refusal else waiting)
        ],
        flags=[record.refusal] if record.refusal else [],
    )


def _out_of(points: float, found: ProblemResult) -> ProblemResult:
    """A finding keeps its share when the problem's points change."""
    if points == found.points:
        return found

    def scaled(value: float | None) -> float | None:
        return None if value is None or not found.points else round(value * points / found.points, 4)

    has_share = found.earned is not None and found.share is not None
    earned = round(points * (found.share or 0), 4) if has_share else scaled(found.earned)
    cases = [replace(case, points=scaled(case.points), earned=scaled(case.earned)) for case in found.cases]
    return replace(found, points=points, earned=earned, cases=cases)


def _add_up(result: Result, total: float | None, extension: datetime | None, deadline: Deadline) -> None:
    """Set the status, the total and the penalty."""
    problems = result.problems
    scores = [problem.score for problem in problems if problem.score is not None]
    if total is not None:
        result.total, result.total_by_staff = total, True
    elif not scores and not result.submission_hash:
        result.status = "absent"
    elif not scores and any(problem.status == "unreadable" for problem in problems):
        result.status = "unreadable"
    elif any(problem.status == "fault" and problem.override is None for problem in problems):
        result.status = "fault"
    else:
        percent = _penalty_percent(result, extension, deadline)
        result.status = "partial" if len(scores) < len(problems) or percent is None else "graded"
        result.penalty = round(sum(scores) * (percent or 0) / 100, 4)
        result.total = round(sum(scores) - result.penalty, 4) if scores else None


def _penalty_percent(result: Result, extension: datetime | None, deadline: Deadline) -> float | None:
    """None if a penalty is owed but its size is not known. Adds a flag that says why."""
    if result.submitted_at is None:
        if LATE_IN_CANVAS not in result.flags or not deadline.late.percent_per_day:
            return 0
        result.flags.append(NO_TIME)
        return 0 if extension else None
    if days := deadline.days_late(result.submitted_at, extension):
        percent = deadline.percent(days)
        result.flags.append(Flag("late", f"{plural(days, 'day')} late, which costs {number(percent)}%."))
    if deadline.due:
        result.flags = [flag for flag in result.flags if flag != LATE_IN_CANVAS]
    return deadline.percent(days)


def _flags(result: Result, record: Record, decided: Decided, outdated: Collection[str]) -> list[Flag]:
    flags = [] if record.in_download else [NOT_IN_DOWNLOAD]
    if outdated:
        message = f"{', '.join(outdated)}: the work or the problem has changed since it was marked."
        flags.append(Flag("outdated", message))
    changed = [
        id or "the total"
        for id, mark in decided.marks.items()
        if mark.marked_on and has_changed(mark.marked_on, record, id)
    ]
    if changed:
        flags.append(
            Flag("changed under override", f"The work changed after staff marked {', '.join(changed)}.")
        )
    unmarked = [problem.id for problem in result.problems if problem.score is None]
    if unmarked and result.status == "partial":
        flags.append(Flag("unmarked", f"There is no mark yet for {', '.join(unmarked)}."))
    return flags
