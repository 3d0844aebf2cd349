"""Find pairs of students who share unusual code. A pair is a lead for staff, never a verdict.

Code is reduced to a skeleton without names, literals, comments or layout, and cut into overlapping
runs of tokens. A run is surprising if few of the students who wrote its beginning ended it that way, so
a long idiom counts as one choice. A pair is listed when its shared choices are too many for chance.
"""

import builtins
import keyword
import math
import re
import zlib
from collections import Counter, defaultdict
from functools import lru_cache, reduce
from itertools import chain
from operator import and_

from msgspec import Struct

from grader.records import Result, ScoredProblem

RUN = 6  # tokens in a run
WINDOW = 4  # choices in one key of the index
MOST_SHARERS = 8  # what more students share is a habit of the class
PARTNERS = 3  # how many likely partners of each student are compared in full
MARGIN = 20  # bits of evidence needed, beyond those that the number of pairs explains
DISAGREEMENT = 2  # what a bit of unshared choice takes from the evidence
LARGE_CLASS = 200  # students
LEAST_UNSEEN = 0.15  # in a class of ten, it takes some twenty lines of private code to raise a flag
LONGEST = 20_000  # characters read of one answer

_TOKEN = re.compile(
    r"""[\s(),\]}:;\\]*+(
        [rbfuRBFU]{0,2}+(?:\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)
                          |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
        |\d[\w.]*|\.?\w+|\#.*|.|\Z)""",
    re.VERBOSE,
)
_CALL_OR_INDEX = re.compile(r"\w[(\[]")
_KEPT_NAMES = {*keyword.kwlist, *dir(builtins)}

Lines = list[tuple[str, bool]]  # each line of an answer, and whether it holds shared, unusual code


class Match(Struct):
    problem: str
    works: tuple[str, str]
    unusual: set[str]

    def sides(self) -> list[Lines]:
        return [_mark_lines(work, self.unusual) for work in self.works]


class Pair(Struct):
    students: tuple[str, str]
    evidence: float
    matches: list[Match]


class Answers:
    """The code that a class wrote for one problem, and the choices in each answer."""

    def __init__(self, problems: dict[str, ScoredProblem], given: set[str]) -> None:
        self.problems = problems
        runs = {work: _runs(work[:LONGEST]) for work in {problem.work for problem in problems.values()}}
        self.bits = _surprises([runs[problem.work] for problem in problems.values()], given)
        surprising = set(self.bits)
        self.choices = {student: runs[problem.work] & surprising for student, problem in problems.items()}
        self.totals = {student: self.weigh(made) for student, made in self.choices.items()}
        self.makers: defaultdict[str, int] = defaultdict(int)  # one bit for each student who made the choice
        for i, made in enumerate(self.choices.values()):
            for run in made:
                self.makers[run] |= 1 << i

    def weigh(self, choices: set[str]) -> float:
        return math.fsum(map(self.bits.__getitem__, choices))

    def unusual(self, choices: set[str]) -> set[str]:
        most = max(3, len(self.choices) / 5)
        return {run for run in choices if self.makers[run].bit_count() <= most}

    def compare(self, first: str, second: str, counted: set[str]) -> tuple[float, set[str]]:
        """The evidence in two answers, and the shared choices behind it that are not yet `counted`."""
        if first not in self.choices or second not in self.choices:
            return 0, set()
        common = self.choices[first] & self.choices[second]
        shared = common - counted
        unshared = min(self.totals[first], self.totals[second]) - self.weigh(common)
        bits = self.weigh(shared) - DISAGREEMENT * unshared
        if bits <= 0 or not shared:
            return 0, set()
        # Choices that many students made together are one natural way to do it, and count as one.
        size, sharers = len(self.choices), reduce(and_, map(self.makers.__getitem__, shared)).bit_count()
        if sharers > min(MOST_SHARERS, 2 + size / 25):
            bits = min(bits, math.log2(size / sharers))
        return bits, shared


def similar_pairs(results: list[Result], starter: str = "") -> list[Pair]:
    """The pairs worth a look, strongest first."""
    by_problem: defaultdict[str, dict[str, ScoredProblem]] = defaultdict(dict)
    # The members of a group hand in the same work, so the first stands for them all.
    authors = {(r.group, r.submission_hash) if r.group else r.student: r for r in reversed(results)}
    for result in reversed(authors.values()):
        for problem in filter(_is_code, result.problems):
            by_problem[problem.id][result.student] = problem
    given = _runs(starter)
    problems = [Answers(answers, given) for answers in by_problem.values()]
    needed = MARGIN + 2 * math.log2(len(results) or 1)
    pairs, groups = [], {result.student: result.group for result in results}
    for first, second in _candidates(problems):
        if groups[first] and groups[first] == groups[second]:
            continue
        evidence, matches = 0.0, []
        counted: set[str] = set()  # a helper that several answers use counts once
        for answers in problems:
            bits, shared = answers.compare(first, second, counted)
            if bits:
                ours, theirs = answers.problems[first], answers.problems[second]
                matches.append(Match(ours.title, (ours.work, theirs.work), answers.unusual(shared)))
                evidence += bits
                counted |= shared
        if evidence >= needed:
            pairs.append(Pair((first, second), evidence, matches))
    return sorted(pairs, key=lambda pair: (-pair.evidence, pair.students))


def _is_code(problem: ScoredProblem) -> bool:
    """Essays and typed quiz answers are not compared."""
    return not problem.manual and bool(_CALL_OR_INDEX.search(problem.work))


def _surprises(answers: list[set[str]], given: set[str]) -> dict[str, float]:
    """How surprising, in bits, each run is that several students chose."""
    wrote = Counter(chain.from_iterable(answers))
    began: Counter[str] = Counter()
    for run, count in wrote.items():
        began[run[:-1]] += count
    # Code that nobody else even began is surprising too, but only a large class can show that.
    unseen = min(1, max(LEAST_UNSEEN, len(answers) / LARGE_CLASS))
    bits = {
        run: math.log2((began[run[:-1]] - 1 + unseen) / (count - 1))
        for run, count in wrote.items()
        if count > 1 and run not in given
    }
    return {run: surprise for run, surprise in bits.items() if surprise > 0.05}


def _candidates(problems: list[Answers]) -> set[tuple[str, str]]:
    """Each student's likeliest partners, found through an index so that time grows with the class."""
    made: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for answers in problems:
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
    return {
        (min(student, other), max(student, other))
        for student, others in met.items()
        for other, _ in Counter(others).most_common(PARTNERS + 1)
        if other != student
    }


def _runs(source: str) -> set[str]:
    skeleton = "".join(map(_letter, _TOKEN.findall(source)))
    return {skeleton[i : i + RUN] for i in range(len(skeleton) - RUN + 1)}


@lru_cache(maxsize=20_000)
def _letter(token: str) -> str:
    """One character for a token, which no renaming changes; none for comments and docstrings."""
    bare = token.lstrip("rbfuRBFU")
    if not token or token[0] == "#" or bare.startswith(('"""', "'''")):
        return ""
    if bare.startswith(('"', "'")):
        return "s"
    if token[0].isdigit():
        return "0"
    if token.isidentifier() and token not in _KEPT_NAMES:
        return "v"
    return chr(0x100 + zlib.crc32(token.encode(errors="replace")) % 0xD000)


def _mark_lines(work: str, shared: set[str]) -> Lines:
    work = work[:LONGEST]
    tokens = [token for token in _TOKEN.finditer(work) if _letter(token[1])]
    skeleton = "".join(_letter(token[1]) for token in tokens)
    starts = [i for i in range(len(tokens)) if skeleton[i : i + RUN] in shared]
    covered = {i for start in starts for i in range(start, start + RUN)}
    marked = {work.count("\n", 0, tokens[i].start(1)) for i in covered}
    return [(line, i in marked) for i, line in enumerate(work.split("\n"))]
