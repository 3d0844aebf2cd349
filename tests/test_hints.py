"""Hints from known mistakes, from exceptions, and from small edits to the student's own code."""

import json
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, environment, grader, grades, problem

SAMPLES = ROOT / "tests" / "samples" / "hints"
KILLED_BEFORE_THE_SEARCH = """
import os
from grader.grading.examiner import Examiner
Examiner.explain = lambda *_, **__: os._exit(9)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Its first run is killed as the search begins, and the second has only the search left to do."""
    folder = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("hints") / "course")
    for file in (folder / "submissions").iterdir():
        file.rename(file.with_suffix(".py"))
    shutil.copy(folder / "submissions/wrong_in_one_line_each.py", folder / "submissions/twin.py")
    grader("submissions", cwd=folder, status=9, prelude=KILLED_BEFORE_THE_SEARCH)
    shutil.copytree(folder / "results", folder / "before")
    grader("submissions", cwd=folder)
    return folder


def hint(course, student, id):
    return " ".join(
        dict.fromkeys(filter(None, (case["hint"] for case in problem(course, student, id)["cases"])))
    )


@pytest.mark.parametrize(
    ("student", "id", "words"),
    [
        ("wrong_in_one_line_each", "steps", "line 7: `count += 1`. Moving this line"),
        ("wrong_in_one_line_each", "heavy", "line 11: `chosen = parcels[parcels.kg < 2]`. One small change"),
        ("wrong_in_one_line_each", "mean_kg", "line 15: `.kg.median()`"),
        ("twin", "mean_kg", "Look at twin.py, line 15"),
        ("wrong_and_raising", "steps", "read before it has been given a value"),
        ("wrong_and_raising", "heavy", "`inplace=True` give. Look at wrong_and_raising.py, line 10"),
        (
            "wrong_and_raising",
            "mean_kg",
            "not there. Print the keys, columns or index at that point. Look at",
        ),
        (
            "wrong_with_a_stale_value",
            "steps",
            "line 3: `while n > 1 and count < 50:`. One more line in this loop",
        ),
        ("wrong_only_when_hidden", "steps", "line 3: `n = min(n, 1000)`"),
        ("wrong_like_the_mistake", "steps", "start as a step.\n(Your results match this mistake, though"),
    ],
)
def test_the_hint_names_the_cause_or_the_line(course, student, id, words):
    assert words in hint(course, student, id)


@pytest.mark.parametrize(
    ("student", "id"),
    [
        ("wrong_in_one_line_each", "any_heavy"),  # any edit has an even chance with a truth value
        ("wrong_in_one_line_each", "guess"),  # a hint would say that 41 is nearly right
        ("wrong_and_endless_if_edited", "steps"),
    ],
)
def test_there_is_no_hint_where_edits_show_nothing(course, student, id):
    assert problem(course, student, id)["status"] == "wrong" and not hint(course, student, id)


def test_the_marks_are_out_before_the_search_and_stay_as_they_were(course):
    assert grades(course, "before") == grades(course) and len(grades(course)) == 7


def test_a_hint_holds_neither_the_fix_nor_a_hidden_input(course):
    assert "mean" not in hint(course, "twin", "mean_kg")
    for page in (course / "results/students").glob("wrong_only_when_hidden.*"):
        assert "86753" not in page.read_text("utf-8")


def test_the_self_check_points_to_the_line(course):
    shown = grader("check", "submissions/twin.py", cwd=course, status=1).stdout
    assert "hint: Look at twin.py, line 7: `count += 1`" in shown


def test_a_live_check_points_to_the_line_and_leaves_the_notebook_as_it_was(course):
    shutil.copy(course / "problems/heavy/parcels.csv", course)
    names = ["wrong_in_one_line_each", "wrong_and_endless_if_edited", "wrong_and_writing"]
    cells = [(next(SAMPLES.rglob(f"{name}.txt"))).read_text() for name in names]
    script = [sys.executable, SAMPLES / "live.py", json.dumps(cells)]
    done = subprocess.run(script, cwd=course, env=environment(), capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    first, endless, writing = json.loads(done.stdout)
    assert "line 7: `count += 1`" in first and "`chosen = parcels[parcels.kg < 2]`" in first
    assert "✗ steps" in endless and "`count += " not in endless + writing
    assert (course / "calls.log").read_text().split() == ["20", "1", "100"]
