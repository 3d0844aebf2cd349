"""One student's result as HTML: the page they receive, the staff's copy, and a notebook cell's output."""

from msgspec import Struct

from grader.records import CaseResult, Result, ScoredProblem
from grader.reports.html import render
from grader.text import number

STATUS_WORDS = {
    "passed": "Correct",
    "wrong": "Wrong answer",
    "raised": "Raised an error",
    "missing": "Not found",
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
SIGNS = {"good": "✓", "bad": "✗", "open": "…"}


class Feedback(Struct):
    """A problem's result, arranged for reading."""

    problem: ScoredProblem
    tone: str  # a key of SIGNS
    sign: str
    verdict: str
    score: str
    hints: list[str]
    lead: CaseResult | None  # the failure to show in full
    whole: bool  # it stands for the whole problem, so no case needs naming
    others: list[CaseResult]  # further failures with something to unfold
    brief: dict[str, list[CaseResult]]  # the remaining ones, by what went wrong


def student_page(result: Result, title: str) -> str:
    """`result` must be the student's view: the page shows all that it holds."""
    return _render("student.html", result, title=title, staff=False)


def staff_page(result: Result, title: str) -> str:
    return _render("student.html", result, title=title, staff=True)


def fragment(result: Result) -> str:
    """The feedback alone, with styles that reach nothing around it."""
    return _render("fragment.html", result)


def hints(problem: ScoredProblem) -> list[str]:
    return list(dict.fromkeys(case.hint for case in problem.cases if case.hint))


def tone(problem: ScoredProblem) -> str:
    if problem.score is None:
        return "open"
    if problem.override is None and problem.status not in NO_VERDICT:
        return "good" if problem.status == "passed" else "bad"
    return "good" if problem.score >= problem.points else "bad"


def _render(template: str, result: Result, **values: object) -> str:
    problems = [arrange(problem) for problem in result.problems]
    return render(
        template,
        result=result,
        problems=problems,
        outline=[(p.problem.title, p.tone, p.verdict, p.score, bool(p.problem.cases)) for p in problems],
        unmarked=sum(problem.points for problem in result.problems if problem.score is None),
        **values,
    )


def arrange(problem: ScoredProblem) -> Feedback:
    failed = [case for case in problem.cases if case.status != "passed"]
    detailed = sorted([case for case in failed if case.detail], key=lambda case: case.hidden)
    whole = len(problem.cases) == 1 or all(case.status == "missing" for case in problem.cases)
    lead = next(iter(detailed or (failed if whole else [])), None)
    others = []
    brief: dict[str, list[CaseResult]] = {}
    for case in failed:
        if case is lead or whole:
            continue
        if case.detail and lead and case.detail != lead.detail:
            others.append(case)
        else:
            brief.setdefault(case.summary or STATUS_WORDS[case.status], []).append(case)
    kind, points = tone(problem), number(problem.points, 2)
    return Feedback(
        problem=problem,
        tone=kind,
        sign=SIGNS[kind],
        verdict=_verdict(problem, len(failed)),
        score=f"{'–' if problem.score is None else number(problem.score, 2)} / {points}",
        hints=hints(problem) if failed else [],
        lead=lead,
        whole=whole,
        others=others,
        brief=brief,
    )


def _verdict(problem: ScoredProblem, failed: int) -> str:
    if problem.override is not None:
        return "Marked by staff"
    words, cases = STATUS_WORDS[problem.status], len(problem.cases)
    if 0 < failed < cases and problem.score is not None:
        return f"{'Partly right' if problem.status == 'wrong' else words}: {cases - failed} of {cases} cases"
    return words
