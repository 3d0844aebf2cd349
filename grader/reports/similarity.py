"""Find pairs of students who share unusual code. A pair is a lead for staff, never a verdict.

Code is reduced to a skeleton without names, literals, comments or layout, and cut into overlapping
runs of tokens. Only runs that few students wrote count, so an index of those finds every pair without
comparing each student with each other.
"""

import builtins
import keyword
import math
import re
import zlib
from collections import Counter, defaultdict
from functools import cache, lru_cache
from itertools import combinations

from msgspec import Struct

from grader.records import ProblemResult, Result

RUN = 8  # tokens in a run
MOST_SHARERS = 8  # a run that more students wrote is an idiom
CONVINCING = 100  # a run counts in full once only one student in this many wrote it
LEAST_EVIDENCE = 30  # in runs that count in full
LEAST_ALIKE = 0.6  # the share of two answers' runs that they must have in common
LONGEST = 20_000  # characters read of one answer

_TOKEN = re.compile(
    r"""[\s(),\]}:;\\]*+(
        [rbfuRBFU]{0,2}+(?:\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)
                          |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
        |\d[\w.]*|\.?\w+|\#.*|.|\Z)""",
    re.VERBOSE,
)
_CALL_OR_INDEX = re.compile(r"\w[(\[]")
_KEPT_NAMES = frozenset(keyword.kwlist + dir(builtins))

Lines = list[tuple[str, bool]]  # each line of an answer, and whether it holds shared, unusual code


class Match(Struct):
    problem: str
    works: tuple[str, str]
    shared: set[str]

    def sides(self) -> list[Lines]:
        return [_mark_lines(work, self.shared) for work in self.works]


class Pair(Struct):
    students: tuple[str, str]
    evidence: float
    matches: list[Match]


def similar_pairs(results: list[Result], starter: str = "") -> list[Pair]:
    """The pairs worth a look, strongest first."""
    given = _runs(starter)

    @cache
    def own_runs(work: str) -> set[str]:
        return _runs(work[:LONGEST]) - given

    code = {result.student: {p.id: p for p in result.problems if _is_code(p)} for result in results}
    written = {
        student: set().union(*(own_runs(problem.work) for problem in problems.values()))
        for student, problems in code.items()
        if problems
    }
    weights = _weights(written)
    pairs = []
    for first, second in _candidates(written, weights):
        matches, counted = [], set[str]()
        for id, a in code[first].items():
            if b := code[second].get(id):
                ours, theirs = own_runs(a.work), own_runs(b.work)
                common = ours & theirs
                unusual = common & weights.keys()
                if unusual - counted and 2 * len(common) >= LEAST_ALIKE * (len(ours) + len(theirs)):
                    matches.append(Match(a.title, (a.work, b.work), unusual))
                    counted |= unusual  # a helper that several answers use counts once
        evidence = math.fsum(weights[run] for run in counted)
        if evidence >= LEAST_EVIDENCE:
            pairs.append(Pair((first, second), evidence, matches))
    return sorted(pairs, key=lambda pair: (-pair.evidence, pair.students))


def _is_code(problem: ProblemResult) -> bool:
    """Essays and typed quiz answers are not compared."""
    return not problem.manual and bool(_CALL_OR_INDEX.search(problem.work))


def _weights(written: dict[str, set[str]]) -> dict[str, float]:
    """What each unusual run counts for. In a small class nothing is known to be very unusual."""
    sharers: Counter[str] = Counter()
    for runs in written.values():
        sharers.update(runs)
    most = min(MOST_SHARERS, len(written) // 2)
    weight = {n: min(1, math.log(len(written) / n, CONVINCING)) for n in range(2, most + 1)}
    return {run: weight[count] for run, count in sharers.items() if count in weight}


def _candidates(written: dict[str, set[str]], weights: dict[str, float]) -> list[tuple[str, str]]:
    """The pairs with enough unusual runs in common, wherever those are."""
    unusual = set(weights)
    writers = defaultdict(list)
    for student, runs in written.items():
        for run in runs & unusual:
            writers[run].append(student)
    shared: Counter[tuple[str, str]] = Counter()
    for students, count in Counter(map(tuple, writers.values())).items():
        for pair in combinations(students, 2):
            shared[pair] += count
    return [pair for pair, count in shared.items() if count >= LEAST_EVIDENCE]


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
