"""Whether a class's results can be relied on, and what staff should be told about them."""

from grader.errors import UsageError
from grader.grading.class_results import ClassResults
from grader.lms.systems import Lms, number_in
from grader.records import Result
from grader.text import plural, shorten


def require_graded(graded: ClassResults) -> None:
    """Raises UsageError unless every student's record is there, from a run that finished."""
    if graded.lost:
        raise UsageError(next(iter(graded.lost.values())))
    if not graded.records:
        raise UsageError(f"{graded.store.out} holds no results. Grade the class first.")
    if graded.graded_roster is None:
        raise UsageError(
            f"The last run on {graded.store.out} did not finish, or was an older grader's. Grade again."
        )


def require_fresh(graded: ClassResults) -> None:
    """Raises UsageError if grading again might change a mark that counts."""
    require_graded(graded)
    if graded.graded_roster != graded.roster_hash():
        raise UsageError("The roster changed after the last run. Grade again, then export.")
    stale: dict[str, list[str]] = {}
    for result in (result for result in graded.results() if not result.total_by_staff):
        by_staff = {problem.id for problem in result.problems if problem.override is not None}
        if ids := [
            id for id in graded.freshness.outdated(graded.record(result.student)) if id not in by_staff
        ]:
            stale[result.student] = ids
    if stale:
        problems = shorten(", ".join(dict.fromkeys(id for ids in stale.values() for id in ids)))
        who = f"{plural(len(stale), 'student')} ({shorten(', '.join(stale), 80)})"
        raise UsageError(
            f"The marks of {who} on {problems} are out of date: the work, the problem or the installed "
            "software has changed. Grade again, then export."
        )


def messages_for_staff(graded: ClassResults) -> list[str]:
    """What staff should be told about marks.csv and about this machine."""
    results = graded.results()
    messages = [
        *graded.marks.messages,
        *graded.rubrics.unknown_items(graded.decisions),
        *graded.decisions.unmatched([graded.record(r.student).hand_in for r in results]),
    ]
    if graded.assignment.config.late.percent_per_day and not any(map(_has_timing, results)):
        messages.append(f"No submission has a time, so none is late. Put late ones in {graded.marks.path}.")
    missing = (flag.message for result in results for flag in result.flags if flag.kind == "missing library")
    return [*messages, *dict.fromkeys(missing)]


def _has_timing(result: Result) -> bool:
    """Canvas gives no time, but it does say who is late."""
    return bool(result.submitted_at) or number_in(Lms.CANVAS, result.aliases) is not None
