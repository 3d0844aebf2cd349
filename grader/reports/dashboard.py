"""The staff page: what to reteach, and who needs a look."""

import os
import statistics
from collections import Counter, defaultdict
from urllib.parse import quote

from msgspec import Struct

from grader.records import CAVEAT, CaseResult, Result, ScoredProblem, failures
from grader.reports import attention, wording
from grader.reports.html import render
from grader.reports.similarity import similar_groups
from grader.text import file_name

BANDS = 10
MOST_TO_RETEACH = 5
MOST_GROUPS = 100  # shown with their code; the rest are only named
MOST_SIDES = 4  # answers of one group that are shown side by side


class Person(Struct, frozen=True):
    id: str
    name: str
    link: str


Answer = tuple[Person, ScoredProblem]


class Rate(Struct):
    name: str
    passed: int
    marked: int
    hidden: bool = False


class Mistake(Struct):
    """Students who went wrong in one way. With no hint, all that is known is that their outputs agree."""

    hint: str
    people: list[Person]
    lost: float  # points, by all of them together
    sample: Answer
    case: CaseResult


class Problem(Struct):
    id: str
    points: float
    rate: Rate
    mean: float | None
    lost: float  # points, by the whole class
    cases: list[Rate]
    outcomes: list[tuple[str, int]]  # how marks were lost, and by how many students
    known: list[Mistake]
    unrecognised: list[Mistake]
    written: list[Answer]  # answers for staff to mark
    waiting: int  # students who handed something in, and have no mark
    followed: list[Answer]  # whose mark came from follow-through

    def costliest(self) -> list[Mistake]:
        """One student's answer with no hint says too little to teach from."""
        return _costliest(self.known + [each for each in self.unrecognised if len(each.people) > 1])[:3]


class Row(Struct):
    person: Person
    total: str
    status: str
    marks: list[tuple[str, str]]  # the class and text of each problem's cell
    flags: str
    section: str  # with the group, if there is one


def index_page(results: list[Result], title: str, starter: str = "") -> str:
    """`starter` is the code that every student was given."""
    people = {result.student: _person(result) for result in results}
    answers: defaultdict[str, list[Answer]] = defaultdict(list)
    for result in results:
        for problem in result.problems:
            answers[problem.id].append((people[result.student], problem))
    waiting = Counter(p.id for r in results if r.status != "absent" for p in r.problems if p.score is None)
    problems = [_problem(given, waiting[id]) for id, given in answers.items()]
    marked = {problem.id for problem in problems if problem.rate.marked}
    counted = {result.student for result in results if _is_comparable(result, marked)}
    totals = [result.total or 0 for result in results if result.student in counted]
    possible = max((result.possible for result in results), default=0)
    return render(
        "index.html",
        title=title,
        people=people,
        unfinished=sum(result.status == "partial" for result in results),
        uncounted=Counter(result.status for result in results if result.student not in counted),
        possible=possible,
        median=statistics.median(totals) if totals else None,
        mean=statistics.fmean(totals) if totals else None,
        bands=_bands(totals, possible),
        reteach=sorted((p for p in problems if p.lost > 0), key=lambda p: -p.lost)[:MOST_TO_RETEACH],
        attention=_attention(results, people),
        problems=problems,
        groups=similar_groups(results, starter),
        most_groups=MOST_GROUPS,
        most_sides=MOST_SIDES,
        has_sections=any(result.section or result.group for result in results),
        rows=[_row(result, people[result.student], list(answers)) for result in results],
    )


def _person(result: Result) -> Person:
    link = f"staff/{quote(os.fsencode(file_name(result.student)))}.html"
    return Person(result.student, result.name or result.student, link)


def _is_comparable(result: Result, marked: set[str]) -> bool:
    """A total that lacks an automatic mark which classmates have would count that mark as a zero."""
    lacks_one = any(p.score is None and not p.manual and p.id in marked for p in result.problems)
    return result.total is not None and (result.total_by_staff or not lacks_one)


def _bands(totals: list[float], possible: float) -> list[int]:
    """How many totals fall in each tenth of the points. Full marks and extra credit are in the last."""
    shares = (round(BANDS * total / possible, 6) if possible else 0 for total in totals)
    counts = Counter(int(min(max(share, 0), BANDS - 1)) for share in shares)
    return [counts[band] for band in range(BANDS)]


def _problem(answers: list[Answer], waiting: int) -> Problem:
    first = answers[0][1]
    marked = [answer for _, answer in answers if answer.score is not None]
    lost = [answer for answer in marked if wording.tone(answer) == "bad"]
    outcomes = Counter(
        wording.outcome(answer) if answer.override is None else "Marked down by staff" for answer in lost
    )
    known, unrecognised = _mistakes(answers)
    return Problem(
        id=first.id,
        points=first.points,
        rate=Rate(first.title, len(marked) - len(lost), len(marked)),
        mean=statistics.fmean(answer.score or 0 for answer in marked) if marked else None,
        lost=sum(map(_lost, lost)),
        cases=_case_rates(answers),
        outcomes=outcomes.most_common(),
        known=known,
        unrecognised=unrecognised,
        written=[(person, answer) for person, answer in answers if answer.manual and answer.work],
        waiting=waiting,
        followed=[(person, answer) for person, answer in answers if _is_followed(answer)],
    )


def _lost(answer: ScoredProblem) -> float:
    return 0 if answer.score is None else max(answer.points - answer.score, 0)


def _is_followed(answer: ScoredProblem) -> bool:
    return bool(answer.follows) and answer.override is None


def _case_rates(answers: list[Answer]) -> list[Rate]:
    counts = Counter((case.name, case.hidden, case.status) for _, answer in answers for case in answer.cases)
    rates: dict[str, Rate] = {}
    for (name, hidden, status), count in counts.items():
        if status not in wording.NO_VERDICT:
            rate = rates.setdefault(name, Rate(name, 0, 0, hidden))
            rate.marked += count
            rate.passed += count if status == "passed" else 0
    return list(rates.values())


def _mistakes(answers: list[Answer]) -> tuple[list[Mistake], list[Mistake]]:
    """The known mistakes by hint, and the other wrong answers by their outputs."""
    groups: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
    for person, answer in answers:
        if wording.tone(answer) != "bad" or not failures(answer):
            continue
        # A hint that points to a line is about one student's file, so it names no mistake of the class.
        hints = [] if any(case.faulty_line for case in answer.cases) else wording.hints(answer)
        for hint in hints:
            groups[hint.removesuffix(CAVEAT), ""].append((person, answer))
        if not hints and any(case.status in ("wrong", "raised") for case in answer.cases):
            groups["", answer.signature or person.id].append((person, answer))
    mistakes = []
    for (hint, _), group in groups.items():
        sample = min(group, key=lambda member: (not member[1].work, len(member[1].work)))
        people, lost = [person for person, _ in group], sum(_lost(answer) for _, answer in group)
        mistakes.append(Mistake(hint, people, lost, sample, failures(sample[1])[0]))
    return _costliest([m for m in mistakes if m.hint]), _costliest([m for m in mistakes if not m.hint])


def _costliest(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: (-mistake.lost, -len(mistake.people)))


def _attention(
    results: list[Result], people: dict[str, Person]
) -> list[tuple[int, str, dict[str, list[Person]]]]:
    """Each kind of reason, rarest first: how many students have it, and who has each message."""
    kinds: defaultdict[str, dict[str, list[Person]]] = defaultdict(dict)
    for result in results:
        for reason in attention.reasons(result):
            kinds[reason.kind].setdefault(reason.message, []).append(people[result.student])
    return sorted((len(set().union(*who.values())), kind, who) for kind, who in kinds.items())


def _row(result: Result, person: Person, problem_ids: list[str]) -> Row:
    marks = {problem.id: (_cell_class(problem), wording.mark(problem.score)) for problem in result.problems}
    return Row(
        person=person,
        total=wording.mark(result.total),
        status=result.status,
        section=", ".join(filter(None, [result.section, result.group])),
        marks=[marks.get(id, ("", wording.mark(None))) for id in problem_ids],
        flags=", ".join(attention.kinds(result)),
    )


def _cell_class(problem: ScoredProblem) -> str:
    classes = {"bad": wording.tone(problem) == "bad", "followed": _is_followed(problem)}
    return " ".join(name for name, applies in classes.items() if applies)
