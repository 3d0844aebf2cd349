"""Copies are found whatever their names and layout; code that is merely natural is not."""

import ast
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.records import Result, ScoredProblem
from grader.reports.similarity import similar_groups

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


def groups(size, works, starter="", manual=False):
    rng = random.Random(size)
    honest = [student(f"s{i}", rng.choices(NATURAL, [9, 3, 1])[0]) for i in range(size)]
    return similar_groups(honest + [student(id, work, manual) for id, work in works.items()], starter)


@pytest.mark.parametrize("size", [12, 40, 300])
@pytest.mark.parametrize("disguise", DISGUISED)
def test_a_copy_is_the_only_group(size, disguise):
    found = groups(size, {"ann": UNUSUAL, "bo": DISGUISED[disguise]})
    assert [group.students for group in found] == [["ann", "bo"]]


@pytest.mark.parametrize("size", [12, 200])
def test_a_ring_is_one_group(size):
    assert [group.students for group in groups(size, DISGUISED)] == [sorted(DISGUISED)]


@pytest.mark.parametrize("size", [12, 300])
@pytest.mark.parametrize("copies", [1, 2, 12])
@pytest.mark.parametrize("has_own_line", [False, True])
def test_more_copies_clear_nobody(size, copies, has_own_line):
    works = {"ann": UNUSUAL, "bo": DISGUISED["padded"]}
    for n in range(copies):
        works[f"copy{n}"] = UNUSUAL + f"\n    done{'.x' * n}" * has_own_line
    assert [group.students for group in groups(size, works)] == [sorted(works)]


def test_a_helper_from_a_lecture_lists_nobody_and_hides_nobody():
    helper = """def load(path):
    with open(path) as file:
        rows = [line.strip().split(",") for line in file if not line.startswith("#")]
    return np.asarray([[float(cell) for cell in row] for row in rows[1:]]).reshape(-1, 2)"""
    works = {f"l{n}": f"{helper}\n{NATURAL[n % 3]}\nX.step{n}()" for n in range(60)}
    assert [group.students for group in groups(40, works)] == []
    assert [group.students for group in groups(40, works | {"ann": UNUSUAL, "bo": RENAMED})] == [
        ["ann", "bo"]
    ]


def test_a_team_is_not_listed_for_its_own_work():
    team = [student(id, UNUSUAL) for id in ("ann", "bo", "cy")]
    for member, name in zip(team, ["A", "A", "B"], strict=True):
        member.group, member.submission_hash = name, member.student
    others = [student(f"s{i}", NATURAL[i % 3]) for i in range(30)]
    assert similar_groups(others + team[:2]) == []
    assert [group.students for group in similar_groups(others + team)] == [["ann", "bo", "cy"]]


@pytest.mark.parametrize("size", [0, 1, 2, 6, 12, 40, 300])
def test_the_natural_ways_raise_no_flag(size):
    assert groups(size, {}) == []


def test_starter_code_raises_no_flag_even_if_only_two_kept_it():
    assert groups(100, {"ann": UNUSUAL, "bo": UNUSUAL}, starter=UNUSUAL) == []


def test_essays_and_quiz_answers_are_not_compared():
    rounds = "- clusters: [(3,0), (4,0)], [(1,0), (1,10)]\n  centers: (3.5, 0), (-0.5, 5/2)\n" * 9
    assert groups(100, {"ann": rounds, "bo": rounds}) == []
    assert groups(100, {"ann": UNUSUAL, "bo": UNUSUAL}, manual=True) == []


def test_shared_lines_are_marked_and_others_are_not():
    (group,) = groups(100, {"ann": UNUSUAL, "bo": "# by Bo\n" + RENAMED})
    ann, bo = (dict(group.matches[0].lines(id)) for id in ("ann", "bo"))
    assert ann["        while table[place]:"] and bo["        while my_table[my_place]:"]
    assert not bo["# by Bo"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("\"'\\#\n\r ([.rf1é\ud800"))
def test_broken_code_after_a_copy_does_not_hide_it(tail):
    (group,) = groups(100, {"ann": UNUSUAL, "bo": f"{UNUSUAL}\n{tail}"})
    assert "\n".join(line for line, _ in group.matches[0].lines("bo")) == f"{UNUSUAL}\n{tail}"
