"""A mark depends on that answer alone, however it is written and whatever else is run."""

import pytest
from helpers import ROOT, grader, grades, samples, write
from machines import isolating
from regrading import graded_by_problem

pytestmark = isolating

# Each student answers one problem, and is named PROBLEM-right-N or PROBLEM-wrong-N.
STUDENTS = sorted(path.stem for path in (ROOT / "tests/samples/fairness/answers").glob("*/*"))


def course(folder, problems, students):
    files = {"config.yaml": "title: Fair\nlimits: {memory_mb: 200}"}
    for id, (spec, solution) in problems.items():
        files[f"problems/{id}/problem.yaml"] = f"kind: code\n{spec}"
        files[f"problems/{id}/solution.py"] = solution
    return write(folder, files | {f"submissions/{name}": text for name, text in students.items()})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write(course(tmp_path_factory.mktemp("fair"), {}, {}), samples("fairness"))
    return graded_by_problem(folder, {student.partition("-")[0] for student in STUDENTS})


@pytest.mark.parametrize("student", STUDENTS)
def test_the_mark(graded, student):
    assert graded[student].earned == {"right": 1, "wrong": 0}[student.split("-")[1]], graded[student].cases


def test_a_problem_gets_the_same_mark_alone_as_with_the_others(tmp_path):
    problems = {
        "q1": ("call: f(1)\nlimits: {cpu_seconds: 0.1}\ncases: [{name: a}]", "def f(n): return n"),
        "q2": ("call: g(1)", "def g(n): return n"),
        "q3": ("call: scores", "scores = [2, 1]"),
    }
    right = "scores = [2, 1]\ndef f(n): return n\ndef g(n): return n\n"
    students = {
        "two/hw.py": right,
        "two/try2.py": "def g(n): return 0",
        "sorts.py": right + "def f(n):\n    scores.sort()\n    return n",
        "hoards.py": right
        + "kept = []\ndef f(n):\n    while True: kept.append(bytes(10**7))\ng = lambda n: len(bytes(10**8)) and n",
        "slow.py": right + "import time\nONE = time.sleep(1.5) or 1\ndef g(n): return ONE",
    }
    course(tmp_path, problems, students)
    grader("submissions", cwd=tmp_path)
    grader("submissions", "--only", "q2", "--out", "alone", cwd=tmp_path)
    assert {(row["q2"], row["q3"]) for row in grades(tmp_path).values()} == {("1", "1")}
    assert {row["q2"] for row in grades(tmp_path, "alone").values()} == {"1"}


def test_another_course_cannot_replace_these_results_and_old_marks_keep_their_share(tmp_path):
    for name in ("hw1", "hw2"):
        course(tmp_path / name, {"q": ("call: q", "q = 1")}, {"ann.py": "q = 1", "bo.py": "q = 1"})
        write(tmp_path, {f"{name}/config.yaml": f"title: {name}"})
    grader("hw1/submissions", "--config", "hw1/config.yaml", cwd=tmp_path)
    assert (
        "another course"
        in grader("hw2/submissions", "--config", "hw2/config.yaml", cwd=tmp_path, status=2).stderr
    )
    write(tmp_path, {"hw1/problems/q/problem.yaml": "kind: code\ncall: q\npoints: 10"})
    grader("hw1/submissions/ann.py", "--config", "hw1/config.yaml", cwd=tmp_path)
    assert grades(tmp_path)["bo"]["total"] == "10"


def test_a_kit_keeps_a_hidden_answer_back_but_says_whether_it_is_there(tmp_path):
    course(
        tmp_path,
        {"q": ("call: heavy\ncompare: {function: near}", "heavy = 4242")},
        {"a.py": "heavvy = 3", "b.py": "heavy = 3"},
    )
    write(
        tmp_path, {"problems/q/compare.py": "def near(actual, expected, inputs): return abs(actual) == 4242"}
    )
    grader("release", "kit", cwd=tmp_path)
    assert b"4242" not in (tmp_path / "kit/problems/q/checks.msgpack").read_bytes()
    assert "`heavvy`" in grader("check", "../submissions/a.py", cwd=tmp_path / "kit", status=1).stdout
    assert "only the official run" in grader("check", "../submissions/b.py", cwd=tmp_path / "kit").stdout
