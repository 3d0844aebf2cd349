"""What a result says, in the words that pages, the terminal and CI summaries share."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from grader.records import (
    CaseResult,
    CauseKind,
    Line,
    ProblemResult,
    Result,
    ScoredProblem,
    checked,
    failures,
)
from grader.text import number

Tone = Literal["good", "bad", "open"]

STATUS_WORDS = {
    "passed": "Correct",
    "wrong": "Wrong answer",
    "raised": "Raised an error",
    "missing": "No answer was found",
    "time": "Out of time",
    "memory": "Out of memory",
    "output": "Too much output",
    "crash": "Crashed",
    "unreadable": "Could not be read",
    "unchecked": "Not checked here",
    "ungraded": "Not marked yet",
    "fault": "Grader's fault, no mark",
}
NO_VERDICT = ("unchecked", "ungraded", "fault")
_WHAT_IT_MEANS: dict[CauseKind, str] = {
    "syntax error": "Python cannot read the code there, so that part was not run.",
    "an import failed": "Check the name that is imported. If it is a file of your own, hand that in too.",
    "an earlier line failed": "Code that needs this line cannot work until it does.",
    "an earlier line crashed Python": "Code that needs this line cannot work until it does.",
}


class SharedCause(Struct):
    """Something that is said once, at the top, and not again under each problem that it reached."""

    message: str
    problems: list[ScoredProblem]

    @property
    def meaning(self) -> str:
        """For a student who has not met this error before."""
        cause = self.problems[0].cause
        return _WHAT_IT_MEANS.get(cause.kind, "") if cause else ""


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def mark(score: float | None) -> str:
    return "–" if score is None else number(score, 2)


def tone(problem: ScoredProblem) -> Tone:
    if problem.score is None:
        return "open"
    if problem.points or problem.override is not None:
        return "good" if problem.score >= problem.points else "bad"
    return "bad" if failures(problem) or problem.status not in ("passed", *NO_VERDICT) else "good"


def outcome(problem: ProblemResult) -> str:
    """How the answer failed, in a few words."""
    if problem.cause and problem.status in ("missing", "raised"):
        return capital(problem.cause.kind)
    return STATUS_WORDS[problem.status]


def verdict(problem: ScoredProblem) -> str:
    """The few words beside a mark. Sanity checks carry no points, so they are not counted."""
    if problem.override is not None:
        return "Marked by staff"
    if problem.score is None:
        return STATUS_WORDS[problem.status]
    counted = [case for case in checked(problem) if case.points != 0]
    if tone(problem) == "good":
        if problem.cases and problem.points and not counted:
            return "Passes the sanity checks"
        return "Correct once an earlier answer is fixed" if problem.follows else "Correct"
    if problem.score and (len(counted) < 2 or all(case.points for case in counted)):
        return "Partly right"
    failed = [case.status for case in counted if case.status != "passed"]
    if not 0 < len(failed) < len(counted):
        return outcome(problem)
    words = STATUS_WORDS[failed[0]] if len(set(failed)) == 1 else "Fails"
    return f"{words} in {len(failed)} of {len(counted)} cases{'' if problem.score else ', and all must pass'}"


def follows(problem: ProblemResult, names: dict[str, str]) -> str:
    """Why a mark is better than the student's own run would give. `names` are by problem id."""
    if not problem.follows:
        return ""
    earlier = listed([names.get(id, id) for id in problem.follows])
    is_fixed = "is fixed" if len(problem.follows) == 1 else "are fixed"
    if problem.status == "passed":
        return f"This answer is right once {earlier} {is_fixed}, so that mistake costs nothing here."
    return f"This was marked as it will be once {earlier} {is_fixed}. It also has a mistake of its own."


def steps(problem: ProblemResult) -> list[CaseResult]:
    """The cases, if each has points of its own and it takes a sum to explain the automatic mark."""
    if problem.earned in (None, problem.points) or len({case.summary for case in problem.cases}) < 2:
        return []
    are_scored = all(case.points is not None and case.status not in NO_VERDICT for case in problem.cases)
    return problem.cases if are_scored else []


def case_label(case: CaseResult) -> str:
    """What to know about a case besides its name."""
    labels = ["hidden" if case.hidden else "", "no points" if case.points == 0 else ""]
    return ", ".join(filter(None, labels))


def hints(problem: ScoredProblem) -> list[str]:
    return list(dict.fromkeys(case.hint for case in problem.cases if case.hint))


def first_line(problem: ProblemResult) -> Line | None:
    """The line that defines a code answer."""
    return next((line for line in problem.code if line.where == problem.defined_at), None)


def cause_of(problem: ScoredProblem) -> str:
    """Why the answer could not be tried, or has no mark."""
    if problem.score is None and not problem.manual and problem.status not in ("unchecked", "passed"):
        return next((case.summary for case in problem.cases if case.status == problem.status), "")
    return problem.cause.message if problem.cause else ""


def shared_causes(result: Result) -> tuple[list[SharedCause], list[str]]:
    """The causes that would be said more than once, and the notes that say something else."""
    reached: defaultdict[str, list[ScoredProblem]] = defaultdict(list)
    for problem in result.problems:
        if message := cause_of(problem):
            reached[message].append(problem)
    shared, notes = [], result.notes
    for message, problems in reached.items():
        repeated = [note for note in result.notes if note in message]
        if repeated or len(problems) > 1:
            shared.append(SharedCause(message, problems))
            notes = [note for note in notes if note not in repeated]
    return shared, notes


def about_total(result: Result) -> list[str]:
    """Why the total is missing, may still grow, or is not the sum of the marks."""
    if result.status == "absent":
        return ["No submission was found. If you handed one in, tell the course staff."]
    if result.status == "unreadable":
        return ["The submission could not be read, so it has no mark yet. This is not a zero."]
    if result.status == "fault":
        return ["The grader failed on this submission. That is our fault, and it is not a zero."]
    added = mark(sum(problem.score or 0 for problem in result.problems))
    if result.total_by_staff:
        said = f"Staff set this total. It stands in place of the marks below, which add up to {added}."
        return [said if any(p.score is not None for p in result.problems) else "Staff set this total."]
    sentences = []
    if waiting := sum(problem.points for problem in result.problems if problem.score is None):
        sentences.append(
            f"Still to be marked: {mark(waiting)} of {mark(result.possible)} points. A dash is not a zero."
        )
    if result.penalty:
        sentences.append(f"The marks add up to {added}, less a late penalty of {mark(result.penalty)}.")
    return sentences
