"""Find groups of students who share unusual code. A group is a lead for staff, never a verdict.

Code is reduced to a skeleton without names, literals, comments or layout, and cut into overlapping
runs of tokens. A run is surprising if few of the students who wrote its beginning ended it that way, so
a long idiom counts as one choice. Two students are linked when their shared choices are too many for
chance, and links make groups.

Each further copy would make the copied code look more usual, and so clear those who shared it. Twins, whose
skeletons are the same on every problem, therefore count as one student. A ring, whose members all have a
long stretch of code that nobody else has, counts as two on that problem.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, reduce
from itertools import chain
from operator import and_

from msgspec import Struct

from grader.records import Result, ScoredProblem
from grader.reports.skeletons import LONGEST, RUN, Lines, marked_lines, runs_of, skeleton_of

WINDOW = 4  # choices in one key of the index
MOST_SHARERS = 8  # what more students share is a habit of the class, unless they are a ring
RING_RUNS = 25  # that a ring must have to itself: three or four lines
LARGE_RING_RUNS = 120  # if it has more than MOST_SHARERS members, who may well have met it in a lecture
LARGEST_RING = 0.8  # of the class. What nearly everybody has was given to them
PARTNERS = 3  # how many likely partners of each student are compared in full
MARGIN = 20  # bits of evidence needed, beyond those that the number of pairs explains
DISAGREEMENT = 2  # what a bit of unshared choice takes from the evidence
LARGE_CLASS = 200  # students
LEAST_UNSEEN = 0.15  # in a class of ten, it takes some twenty lines of private code to raise a flag

_CALL_OR_INDEX = re.compile(r"\w[(\[]")

Code = dict[str, ScoredProblem]  # one student's answers, by problem
Runs = dict[str, set[str]]  # by student, in their answer to one problem


class Match(Struct):
    """One problem on which some members of a group agree."""

    problem: str
    works: dict[str, str]  # by student
    unusual: set[str]

    def lines(self, student: str) -> Lines:
        return marked_lines(self.works[student], self.unusual)


class Group(Struct):
    students: list[str]
    evidence: float  # of its strongest link
    matches: list[Match]


class Answers:
    """The code that a class wrote for one problem, and the choices in each answer."""

    def __init__(self, runs: Runs, given: set[str], class_size: int) -> None:
        self.runs, self.given = runs, given
        self.rings = _rings(runs, given, class_size)
        self.counted = _with_rings_as_pairs(runs, self.rings)
        self.wrote = Counter(chain.from_iterable(self.counted))
        self.began: Counter[str] = Counter()
        for run, count in self.wrote.items():
            self.began[run[:-1]] += count
        # Code that nobody else even began is surprising too, but only a large class can show that.
        self.unseen = min(1, max(LEAST_UNSEEN, len(self.counted) / LARGE_CLASS))
        self.bits = self.surprises((run for run, count in self.wrote.items() if count > 1), without=1)
        surprising = set(self.bits)
        self.choices = {student: made & surprising for student, made in runs.items()}
        self.totals = {student: self.weigh(made) for student, made in self.choices.items()}
        self.makers = _makers(made & surprising for made in self.counted)

    def surprises(self, runs: Iterable[str], without: int) -> dict[str, float]:
        """How surprising, in bits, it is that one more student wrote each run. `without` leaves them out."""
        bits = {
            run: math.log2((self.began[run[:-1]] - without + self.unseen) / (self.wrote[run] - without))
            for run in runs
            if run not in self.given
        }
        return {run: surprise for run, surprise in bits.items() if surprise > 0.05}

    def weigh(self, choices: set[str]) -> float:
        return math.fsum(map(self.bits.__getitem__, choices))

    def unusual(self, choices: set[str]) -> set[str]:
        most = max(3, len(self.counted) / 5)
        return {run for run in choices if self.makers[run].bit_count() <= most}

    def compare(self, first: str, second: str, counted: set[str]) -> tuple[float, set[str]]:
        """The evidence in two answers, and the shared choices behind it that are not yet `counted`."""
        if first not in self.choices or second not in self.choices:
            return 0, set()
        if first == second:  # and a twin, who is not among those counted
            surprises = self.surprises(self.runs[first] - counted, without=0)
            bits, shared = math.fsum(surprises.values()), set(surprises)
        else:
            common = self.choices[first] & self.choices[second]
            shared = common - counted
            unshared = min(self.totals[first], self.totals[second]) - self.weigh(common)
            bits = self.weigh(shared) - DISAGREEMENT * unshared
        if bits <= 0 or not shared:
            return 0, set()
        # Choices that many students made together are one natural way to do it, and count as one.
        size = len(self.counted)
        sharers = reduce(and_, map(self.makers.__getitem__, shared)).bit_count() + (first == second)
        if sharers > min(MOST_SHARERS, 2 + size / 25):
            bits = min(bits, math.log2(size / sharers))
        return bits, shared


def similar_groups(results: list[Result], starter: str = "") -> list[Group]:
    """The groups worth a look, strongest first."""
    # The members of a team hand in the same work, so the first stands for them all.
    authors = {(r.group, r.submission_hash) if r.group else r.student: r for r in reversed(results)}
    code = {r.student: {p.id: p for p in r.problems if _is_code(p)} for r in reversed(authors.values())}
    twins = _twins(code)
    problems = _answers({first: code[first] for first in twins}, runs_of(starter), len(code))
    needed = MARGIN + 2 * math.log2(len(twins) or 1)
    team = {result.student: (result.group, "" if result.group else result.student) for result in results}
    links = []
    for first, second in _candidates(problems) | {(s, s) for s in twins if len(twins[s]) > 1}:
        students = list(dict.fromkeys(twins[first] + twins[second]))
        evidence, unusual = _compare(problems, first, second)
        if evidence >= needed and len({team[student] for student in students}) > 1:
            matches = [
                Match(code[first][id].title, {s: code[s][id].work for s in students}, runs)
                for id, runs in unusual.items()
            ]
            links.append(Group(students, evidence, matches))
    groups = [
        _together([link for link in links if link.students[0] in members])
        for members in _joined(set(link.students) for link in links)
    ]
    return sorted(groups, key=lambda group: (-group.evidence, group.students))


def _twins(code: dict[str, Code]) -> dict[str, list[str]]:
    """Each set of students with the same skeletons, by its first. Most sets hold one student."""
    alike = defaultdict(list)
    for student, answers in code.items():
        alike[tuple((id, skeleton_of(answer.work[:LONGEST])) for id, answer in answers.items())].append(
            student
        )
    return {students[0]: students for students in alike.values()}


def _answers(code: dict[str, Code], given: set[str], class_size: int) -> dict[str, Answers]:
    """By problem."""
    runs: defaultdict[str, Runs] = defaultdict(dict)
    runs_in = cache(runs_of)
    for student, answers in code.items():
        for id, answer in answers.items():
            runs[id][student] = runs_in(answer.work[:LONGEST])
    return {id: Answers(each, given, class_size) for id, each in runs.items()}


def _compare(problems: dict[str, Answers], first: str, second: str) -> tuple[float, dict[str, set[str]]]:
    """The evidence in all, and by problem the unusual runs that the two share."""
    evidence, unusual = 0.0, {}
    counted: set[str] = set()  # a helper that several answers use counts once
    for id, answers in problems.items():
        bits, shared = answers.compare(first, second, counted)
        if bits:
            unusual[id] = answers.unusual(shared)
            evidence += bits
            counted |= shared
    return evidence, unusual


def _together(links: list[Group]) -> Group:
    matches: dict[str, Match] = {}
    for link in sorted(links, key=lambda link: (-link.evidence, link.students)):
        for match in link.matches:
            merged = matches.setdefault(match.problem, match)
            merged.works |= match.works
            merged.unusual |= match.unusual
    students = sorted({student for link in links for student in link.students})
    return Group(students, max(link.evidence for link in links), list(matches.values()))


def _joined(sets: Iterable[set[str]]) -> list[set[str]]:
    """Sets that overlap become one."""
    set_of: dict[str, set[str]] = {}
    for members in sets:
        joined = members.union(*{id(set_of[m]): set_of[m] for m in members if m in set_of}.values())
        set_of |= dict.fromkeys(joined, joined)
    return list({id(each): each for each in set_of.values()}.values())


def _makers(answers: Iterable[set[str]]) -> dict[str, int]:
    """For each run, a number in which the bits of those who wrote it are set."""
    makers: defaultdict[str, int] = defaultdict(int)
    for position, runs in enumerate(answers):
        bit = 1 << position
        for run in runs:
            makers[run] |= bit
    return makers


def _rings(runs: Runs, given: set[str], class_size: int) -> list[set[str]]:
    stretches = Counter(makers for run, makers in _makers(runs.values()).items() if run not in given)
    return _joined(
        {student for position, student in enumerate(runs) if makers >> position & 1}
        for makers, length in stretches.items()
        if 2 < makers.bit_count() <= LARGEST_RING * class_size
        and length >= (RING_RUNS if makers.bit_count() <= MOST_SHARERS else LARGE_RING_RUNS)
    )


def _with_rings_as_pairs(runs: Runs, rings: list[set[str]]) -> list[set[str]]:
    """The answers that count. Two stand for each ring: all that it wrote, and all that it wrote twice."""
    in_rings = set[str]().union(*rings)
    counted = [made for student, made in runs.items() if student not in in_rings]
    for ring in rings:
        wrote = Counter(chain.from_iterable(runs[student] for student in ring))
        counted += [set(wrote), {run for run, count in wrote.items() if count > 1}]
    return counted


def _is_code(problem: ScoredProblem) -> bool:
    """Essays and typed quiz answers are not compared."""
    return not problem.manual and bool(_CALL_OR_INDEX.search(problem.work))


def _candidates(problems: dict[str, Answers]) -> set[tuple[str, str]]:
    """Each student's likeliest partners, found through an index so that time grows with the class."""
    made: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for answers in problems.values():
        for student, choices in answers.choices.items():
            made[student] += [(answers.bits[run], run) for run in choices]
    index = defaultdict(list)
    for student, weighed in made.items():
        ranked = "".join([run for _, run in sorted(weighed)])
        for start in range(0, len(ranked) - RUN * (WINDOW - 1), RUN):
            index[ranked[start : start + RUN * WINDOW]].append(student)
    met: defaultdict[str, list[str]] = defaultdict(list)
    for students in index.values():
        if 1 < len(students) <= MOST_SHARERS:
            for student in students:
                met[student] += students
    likeliest = {
        (student, other)
        for student, others in met.items()
        for other, _ in Counter(others).most_common(PARTNERS + 1)
        if other != student
    }
    for ring in (sorted(ring) for answers in problems.values() for ring in answers.rings):
        likeliest |= {(a, b) for at, a in enumerate(ring) for b in ring[at + 1 : at + 1 + MOST_SHARERS]}
    return {(min(pair), max(pair)) for pair in likeliest}
