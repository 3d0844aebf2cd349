"""What has cost students their marks elsewhere, with the fork server and without it."""

import json

import pytest
from courses import DOUBLE, HIDDEN_INPUT, RIGHT, TOTAL, doubling, small_course
from helpers import grader, grades, problem, result, samples, write
from machines import NO_FORK, isolating

pytestmark = isolating

# A folder is named for the status of `double`. Those that end in _once go wrong on its first case alone.
SAMPLES = {tuple(path.removesuffix(".py").split("/")): code for path, code in samples("failures").items()}
FAILURES = [(verdict, student) for verdict, student in SAMPLES if verdict not in ("passed", "echoes")]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    students = {f"{student}.py": code for (_, student), code in SAMPLES.items()}
    folder = small_course(tmp_path_factory.mktemp("wrong"), students)
    write(folder, {"submissions/right.py": RIGHT, "submissions/square.py": doubling("return x * x")})
    grader("submissions", "--jobs", 4, cwd=folder)
    return folder


@pytest.mark.parametrize(("verdict", "student"), FAILURES)
def test_a_failure_has_its_own_status_and_costs_only_its_problem(course, verdict, student):
    row = grades(course)[student]
    assert problem(course, student, "double")["status"] == verdict.removesuffix("_once")
    assert (row["double"], row["total"]) == (("1.5", "4.5") if verdict.endswith("_once") else ("0", "3"))


@pytest.mark.slow
def test_the_same_holds_without_a_fork_server(course, tmp_path):
    """Each process then starts its own Python, so one student of each kind is enough."""
    chosen = {"stubborn", "segfault", "hoarder", "printer", "forger", "zeroes_input", "echo_later"}
    small_course(tmp_path, {f"{name}.py": code for (_, name), code in SAMPLES.items() if name in chosen})
    grader("submissions", cwd=tmp_path, prelude=NO_FORK)
    for student in chosen:
        assert grades(tmp_path)[student] == grades(course)[student]
        assert problem(tmp_path, student, "double")["status"] == problem(course, student, "double")["status"]
        assert HIDDEN_INPUT not in json.dumps(result(tmp_path, student))


def test_an_endless_loop_costs_a_few_limits_and_not_one_for_each_case(course):
    messages = [case["detail"]["message"] for case in problem(course, "loop", "double", staff=True)["cases"]]
    assert sum("1.2 s of CPU time" in message for message in messages) == 3  # and each has the whole limit
    assert "timed out" in grades(course)["loop"]["flags"]


@pytest.mark.parametrize("student", [name for verdict, name in SAMPLES if verdict == "passed"] + ["right"])
def test_right_work_earns_full_marks(course, student):
    assert grades(course)[student]["total"] == "5"


def test_no_hidden_input_reaches_a_student(course):
    for path in (course / "results" / "students").iterdir():
        text = path.read_text("utf-8")
        assert HIDDEN_INPUT not in text and str(2 * int(HIDDEN_INPUT)) not in text, path
    assert HIDDEN_INPUT in json.dumps(result(course, "echo_error", staff=True))


def test_feedback_shows_the_call_the_difference_and_the_hint(course):
    shown = grader("show", "square", cwd=course).stdout
    assert "x = np.array([1, 2, 3])\n    double(x)\n  at [0]: expected 2, got 1" in shown
    assert "hint: Multiply; do not square." in shown
    assert "\x1b" not in shown


def test_a_traceback_holds_only_the_students_lines(course):
    detail = problem(course, "echo_error", "double")["cases"][0]["detail"]
    assert detail["traceback"] == [{"where": "echo_error.py, line 4", "code": "raise ValueError(str(x))"}]


def test_a_printed_answer_is_named(course):
    assert "printed its answer" in problem(course, "prints_result", "double")["cases"][0]["detail"]["message"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"problems/summed/solution.py": "def total(x):\n    return 1 / 0"}, "ZeroDivisionError"),
        ({"problems/summed/table.csv": None}, "table.csv is missing"),
        ({"problems/double/solution.py": DOUBLE.replace("2", "3")}, "disagrees with `expect`"),
    ],
)
def test_a_broken_problem_records_no_zero(tmp_path, change, message):
    small_course(tmp_path, {"ann.py": RIGHT})
    for name, text in change.items():
        (tmp_path / name).write_text(text) if text else (tmp_path / name).unlink()
    assert message in grader("submissions", cwd=tmp_path, status=2).stderr
    assert not [*tmp_path.glob("results/st[au]*/*.json"), *tmp_path.glob("results/*.csv")]


def test_a_broken_comparison_is_our_fault_and_leaves_no_mark(tmp_path):
    small_course(tmp_path, {"ann.py": RIGHT, "bo.py": DOUBLE + TOTAL.replace("()", "() + 1")})
    spec = tmp_path / "problems/summed/problem.yaml"
    spec.write_text(spec.read_text() + "\ncompare: {function: near}\n")
    write(tmp_path, {"problems/summed/compare.py": "def near(actual, expected, inputs):\n    return oops\n"})
    assert "NameError" in grader("submissions", cwd=tmp_path, status=3).stderr
    rows = grades(tmp_path)
    assert [rows["bo"][column] for column in ("double", "total", "status")] == ["2", "", "fault"]
    assert rows["ann"]["status"] == "graded"


def test_two_points_over_seven_cases_are_exactly_two(tmp_path):
    cases = "".join(f"  - {{name: c{n}, given: x = {n}}}\n" for n in range(7))
    spec = f"kind: code\npoints: 2\ncall: double(x)\ncases:\n{cases}"
    files = {"config.yaml": "title: T", "problems/d/problem.yaml": spec, "problems/d/solution.py": DOUBLE}
    write(tmp_path, files | {"submissions/ann.py": DOUBLE})
    assert "2/2" in grader("submissions", cwd=tmp_path).stdout
    assert grades(tmp_path)["ann"]["total"] == "2"
    assert result(tmp_path, "ann")["total"] == 2
    assert "2 / 2" in (tmp_path / "results/students/ann.html").read_text("utf-8")
