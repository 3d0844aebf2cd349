"""One student's result as HTML: the page they receive, the staff's copy, and a notebook cell's output."""

from msgspec import Struct

from grader.records import CaseResult, Line, Result, ScoredProblem
from grader.reports import attention, wording
from grader.reports.html import render

SIGNS = {"good": "✓", "bad": "✗", "open": "…"}


class Failures(Struct):
    """A problem's cases that did not pass, arranged for reading."""

    hints: list[str] = []
    lead: CaseResult | None = None  # the one to show in full
    whole: bool = False  # it stands for the whole problem, so no case needs naming
    others: list[CaseResult] = []  # those with something more to unfold
    brief: dict[str, list[CaseResult]] = {}  # the remaining ones, by what went wrong


class Heading(Struct):
    """A problem's row in the overview."""

    title: str
    tone: wording.Tone
    verdict: str
    score: str
    link: str  # the id of the part of the page that says more, if any does


class Card(Struct):
    """All that is said about one problem."""

    problem: ScoredProblem
    heading: Heading
    follows: str
    cause: str  # unless it is at the top of the page
    cause_link: str  # if it is
    steps: list[CaseResult]
    failures: Failures | None
    first_line: Line | None


def student_page(result: Result, title: str) -> str:
    """`result` must be the student's view: the page shows all that it holds."""
    return _render("student.html", result, title=title, staff=False)


def staff_page(result: Result, title: str) -> str:
    return _render("student.html", result, title=title, staff=True)


def fragment(result: Result) -> str:
    """The feedback alone, with styles that reach nothing around it."""
    return _render("fragment.html", result, staff=False)


def _render(template: str, result: Result, staff: bool, **values: object) -> str:
    causes, notes = wording.shared_causes(result)
    links = {p.id: f"cause-{n}" for n, cause in enumerate(causes, 1) for p in cause.problems}
    if result.status == "absent":  # the sentence about the total says it all
        causes, links = [], dict.fromkeys(links, "")
    titles = {problem.id: f"“{problem.title}”" for problem in result.problems}
    headings, cards = [], []
    for position, problem in enumerate(result.problems, 1):
        card = card_of(problem, titles, links.get(problem.id))
        if _has_something_to_say(card, staff):
            card.heading.link = f"problem-{position}"
            cards.append(card)
        headings.append(card.heading)
    return render(
        template,
        result=result,
        staff=staff,
        signs=SIGNS,
        total=result.total,
        about_total=wording.about_total(result),
        flags=[flag for flag in attention.flagged(result) if all(flag.message != c.message for c in causes)],
        causes=causes,
        notes=notes,
        headings=headings,
        cards=cards,
        **values,
    )


def card_of(problem: ScoredProblem, titles: dict[str, str], cause_link: str | None = None) -> Card:
    """`titles` name earlier problems, by id. A `cause_link` says that the cause is at the top of the page."""
    tone, cause = wording.tone(problem), wording.cause_of(problem)
    score = f"{wording.mark(problem.score)} / {wording.mark(problem.points)}"
    if problem.earned is None and problem.override is not None:  # its cases only say that it waits for staff
        failures = None
    elif cause and (problem.score is None or all(case.status == "missing" for case in problem.cases)):
        failures = None  # the cause is all that its cases would say
    else:
        failures = _failures(problem)
    lead = failures and failures.lead
    has_traceback = bool(lead and lead.detail and lead.detail.traceback)
    return Card(
        problem=problem,
        heading=Heading(problem.title, tone, wording.verdict(problem), score, cause_link or ""),
        follows=wording.follows(problem, titles),
        cause=cause if cause_link is None else "",
        cause_link=cause_link or "",
        steps=wording.steps(problem) if failures else [],
        failures=failures,
        first_line=wording.first_line(problem) if failures and not has_traceback else None,
    )


def _has_something_to_say(card: Card, staff: bool) -> bool:
    problem = card.problem
    if card.failures or card.cause or card.follows or problem.comment or problem.override is not None:
        return True
    if card.cause_link and not problem.work:
        return bool(problem.solution) and not staff
    return bool(problem.solution or problem.rubric or (problem.work and (staff or card.cause_link)))


def _failures(problem: ScoredProblem) -> Failures | None:
    failed = [case for case in problem.cases if case.status != "passed"]
    if not failed:
        return None
    # A case that cost points is the better one to lead with, if the student may see it.
    detailed = sorted([c for c in failed if c.detail], key=lambda case: (case.hidden, case.points == 0))
    whole = len(problem.cases) == 1 or all(case.status == "missing" for case in problem.cases)
    found = Failures(wording.hints(problem), next(iter(detailed or (failed if whole else [])), None), whole)
    for case in failed:
        if case is found.lead or whole:
            continue
        if case.detail and found.lead and case.detail != found.lead.detail:
            found.others.append(case)
        elif not wording.steps(problem):  # whose table gives each summary
            found.brief.setdefault(case.summary or wording.STATUS_WORDS[case.status], []).append(case)
    return found
