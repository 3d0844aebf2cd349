"""The staff page: what to reteach, and who needs a look."""

import os
import statistics
from collections import Counter, defaultdict
from urllib.parse import quote

from msgspec import Struct

from grader.records import CaseResult, Result, ScoredProblem
from grader.reports import pages
from grader.reports.html import render
from grader.reports.similarity import similar_pairs
from grader.text import file_name, number

BANDS = 10
MOST_PAIRS = 100  # shown with their code; the rest are only named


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

    problem: str
    hint: str
    people: list[Person]
    sample: Answer
    case: CaseResult


class Problem(Struct):
    id: str
    points: float
    rate: Rate
    mean: float | None
    cases: list[Rate]
    outcomes: list[tuple[str, int]]  # why the others lost marks, or have none
    known: list[Mistake]
    unrecognised: list[Mistake]
    written: list[Answer]  # answers for staff to mark


class Row(Struct):
    person: Person
    total: str
    status: str
    marks: list[tuple[str, str]]  # the tone and text of each problem's cell
    flags: str
    section: str  # with the group, if there is one


def index_page(results: list[Result], title: str, starter: str = "") -> str:
    """`starter` is the code that every student was given."""
    people = {result.student: _person(result) for result in results}
    answers: defaultdict[str, list[Answer]] = defaultdict(list)
    for result in results:
        for problem in result.problems:
            answers[problem.id].append((people[result.student], problem))
    problems = [_problem(given) for given in answers.values()]
    mistakes = [mistake for problem in problems for mistake in problem.known + problem.unrecognised]
    totals = [result.total for result in results if result.total is not None]
    possible = max((result.possible for result in results), default=0)
    return render(
        "index.html",
        title=title,
        people=people,
        statuses=Counter(result.status for result in results),
        possible=possible,
        median=statistics.median(totals) if totals else None,
        mean=statistics.fmean(totals) if totals else None,
        bands=_bands(totals, possible),
        reteach=_commonest([m for m in mistakes if m.hint or len(m.people) > 1])[:5],
        attention=_attention(results, people),
        problems=problems,
        pairs=similar_pairs(results, starter),
        most_pairs=MOST_PAIRS,
        has_sections=any(result.section or result.group for result in results),
        rows=[_row(result, people[result.student], list(answers)) for result in results],
    )


def _person(result: Result) -> Person:
    link = f"staff/{quote(os.fsencode(file_name(result.student)))}.html"
    return Person(result.student, result.name or result.student, link)


def _bands(totals: list[float], possible: float) -> list[int]:
    """How many totals fall in each tenth of the points. Full marks and extra credit are in the last."""
    shares = (round(BANDS * total / possible, 6) if possible else 0 for total in totals)
    counts = Counter(int(min(max(share, 0), BANDS - 1)) for share in shares)
    return [counts[band] for band in range(BANDS)]


def _problem(answers: list[Answer]) -> Problem:
    first = answers[0][1]
    scores = [answer.score for _, answer in answers if answer.score is not None]
    others = [answer for _, answer in answers if pages.tone(answer) != "good"]
    outcomes = Counter(
        pages.STATUS_WORDS[answer.status] if answer.override is None else "Marked down by staff"
        for answer in others
    )
    known, unrecognised = _mistakes(answers)
    return Problem(
        id=first.id,
        points=first.points,
        rate=Rate(first.title, len(answers) - len(others), len(scores)),
        mean=statistics.fmean(scores) if scores else None,
        cases=_case_rates(answers),
        outcomes=outcomes.most_common(),
        known=known,
        unrecognised=unrecognised,
        written=[(person, answer) for person, answer in answers if answer.manual and answer.work],
    )


def _case_rates(answers: list[Answer]) -> list[Rate]:
    counts = Counter((case.name, case.hidden, case.status) for _, answer in answers for case in answer.cases)
    rates: dict[str, Rate] = {}
    for (name, hidden, status), count in counts.items():
        if status not in pages.NO_VERDICT:
            rate = rates.setdefault(name, Rate(name, 0, 0, hidden))
            rate.marked += count
            rate.passed += count if status == "passed" else 0
    return list(rates.values())


def _mistakes(answers: list[Answer]) -> tuple[list[Mistake], list[Mistake]]:
    """The known mistakes by hint, and the other wrong answers by their outputs."""
    groups: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
    for person, answer in answers:
        if answer.status == "passed" or answer.manual:
            continue
        # A hint that points to a line is about one student's file, so it names no mistake of the class.
        hints = [] if any(case.faulty_line for case in answer.cases) else pages.hints(answer)
        for hint in hints:
            groups[hint, ""].append((person, answer))
        if not hints and any(case.status in ("wrong", "raised") for case in answer.cases):
            groups["", answer.signature or person.id].append((person, answer))
    mistakes = []
    for (hint, _), group in groups.items():
        sample = min(group, key=lambda member: (not member[1].work, len(member[1].work)))
        case = next(case for case in sample[1].cases if case.status != "passed")
        mistakes.append(Mistake(sample[1].title, hint, [person for person, _ in group], sample, case))
    return _commonest([m for m in mistakes if m.hint]), _commonest([m for m in mistakes if not m.hint])


def _commonest(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: -len(mistake.people))


def _attention(
    results: list[Result], people: dict[str, Person]
) -> list[tuple[int, str, dict[str, list[Person]]]]:
    """Each kind of flag, rarest first: how many students have it, and who has each message."""
    kinds: defaultdict[str, dict[str, list[Person]]] = defaultdict(dict)
    for result in results:
        for flag in dict.fromkeys(result.flags):
            kinds[flag.kind].setdefault(flag.message, []).append(people[result.student])
    return sorted((len(set().union(*who.values())), kind, who) for kind, who in kinds.items())


def _row(result: Result, person: Person, problem_ids: list[str]) -> Row:
    marks = {p.id: (pages.tone(p), number(p.score, 2)) for p in result.problems if p.score is not None}
    return Row(
        person=person,
        total="–" if result.total is None else number(result.total, 2),
        status=result.status,
        section=", ".join(filter(None, [result.section, result.group])),
        marks=[marks.get(id, ("open", "–")) for id in problem_ids],
        # A missing mark already shows in its own cell, often for the whole class.
        flags=", ".join(sorted({flag.kind for flag in result.flags} - {"unmarked"})),
    )
