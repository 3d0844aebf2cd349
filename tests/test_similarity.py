"""Copies are found whatever their names and layout; code that is merely natural is not."""

import ast
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.records import Result, ScoredProblem
from grader.reports.similarity import similar_pairs

NATURAL = [
    "def assign(X, C):\n    return np.linalg.norm(X[:, None] - C, axis=2).argmin(axis=1)",
    "def assign(X, C):\n    gaps = ((X[:, None, :] - C[None]) ** 2).sum(-1)\n    return np.argmin(gaps, 1)",
    "def assign(X, C):\n    out = []\n    for row in X:\n        far = [math.dist(row, c) for c in C]\n"
    "        out.append(far.index(min(far)))\n    return np.array(out)",
]
UNUSUAL = """def assign(X, C):
    table = {}
    row = len(X) - 1
    while row >= 0:
        heap = []
        for place, centre in enumerate(list(C)):
            total = 0.0
            for a, b in zip(X[row].tolist(), centre.tolist()):
                total += abs(a - b) * abs(b - a)
            heapq.heappush(heap, (total, place))
        if not heap or heap[0][0] != heap[0][0]:
            raise ValueError("no centre for row %d" % row)
        table.setdefault(heapq.heappop(heap)[1], set()).add(row)
        row -= 1
    out = [None] * sum(map(len, table.values()))
    for place in sorted(table, reverse=True):
        while table[place]:
            out[table[place].pop()] = int(place)
    assert all(item is not None for item in out)
    return np.fromiter(iter(out), dtype=np.int64)"""
RENAMED = re.sub(r"\b(table|row|heap|place|total|out|X)\b", r"my_\1", UNUSUAL)
DISGUISED = {
    "verbatim": UNUSUAL,
    "renamed": RENAMED,
    "reformatted": ast.unparse(ast.parse(RENAMED)).replace("(", "(\n    ").replace(" = ", "="),
    "commented": RENAMED.replace(":\n", ":  # don't ask\n").replace("\n", '\n    """Mine."""\n', 1),
    "padded": RENAMED.replace("    out", "    print(len(C))\n    out").replace("= {}", "= {}\n    spare = 3"),
}


def student(id, work, manual=False):
    marks = {"points": 1, "status": "passed", "earned": 1, "score": 1}
    return Result(student=id, problems=[ScoredProblem(id="p", title="P", work=work, manual=manual, **marks)])


def pairs(size, works, starter="", manual=False):
    rng = random.Random(size)
    honest = [student(f"s{i}", rng.choices(NATURAL, [9, 3, 1])[0]) for i in range(size)]
    return similar_pairs(honest + [student(id, work, manual) for id, work in works.items()], starter)


@pytest.mark.parametrize("size", [12, 40, 300])
@pytest.mark.parametrize("disguise", DISGUISED)
def test_a_copy_is_the_only_pair(size, disguise):
    found = pairs(size, {"ann": UNUSUAL, "bo": DISGUISED[disguise]})
    assert [pair.students for pair in found] == [("ann", "bo")]


def test_everyone_in_a_ring_is_named():
    found = pairs(200, DISGUISED)
    assert {id for pair in found for id in pair.students} == set(DISGUISED)


@pytest.mark.parametrize("size", [0, 1, 2, 6, 12, 40, 300])
def test_the_natural_ways_raise_no_flag(size):
    assert pairs(size, {}) == []


def test_starter_code_raises_no_flag_even_if_only_two_kept_it():
    assert pairs(100, {"ann": UNUSUAL, "bo": UNUSUAL}, starter=UNUSUAL) == []


def test_essays_and_quiz_answers_are_not_compared():
    rounds = "- clusters: [(3,0), (4,0)], [(1,0), (1,10)]\n  centers: (3.5, 0), (-0.5, 5/2)\n" * 9
    assert pairs(100, {"ann": rounds, "bo": rounds}) == []
    assert pairs(100, {"ann": UNUSUAL, "bo": UNUSUAL}, manual=True) == []


def test_shared_lines_are_marked_and_others_are_not():
    (pair,) = pairs(100, {"ann": UNUSUAL, "bo": "# by Bo\n" + RENAMED})
    ann, bo = map(dict, pair.matches[0].sides())
    assert ann["        while table[place]:"] and bo["        while my_table[my_place]:"]
    assert not bo["# by Bo"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("\"'\\#\n\r ([.rf1é\ud800"))
def test_broken_code_after_a_copy_does_not_hide_it(tail):
    (pair,) = pairs(100, {"ann": UNUSUAL, "bo": f"{UNUSUAL}\n{tail}"})
    assert "\n".join(line for line, _ in pair.matches[0].sides()[1]) == f"{UNUSUAL}\n{tail}"
