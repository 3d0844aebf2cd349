"""The manual's exercises, and its follow-through and typed-in values, on made-up submissions."""

import shutil

import pytest
from helpers import ROOT, grader, grades, problem, write
from machines import isolating
from manual import follow

pytestmark = isolating
PARCELS = {
    "parcels.csv": "tag,kg\nfirst,1\nsecond,\nthird,4.5\nkept_back,8\n",
    "private/week2.csv": "tag,kg\na,0.5\nb,\nc,7\n",
}


def graded(folder, page, samples, files=()):
    write(folder, {"config.yaml": "title: T\nseed: s", **dict(files)})
    printed = follow(page, folder)
    shutil.copytree(ROOT / "tests/samples" / samples, folder / "submissions")
    grader("submissions", cwd=folder)
    return folder, printed


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("exercises"), "exercises.md", "exercises")[0]


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("fair"), "fair-marks.md", "fair_marks", PARCELS)


def test_each_exercise_can_earn_full_marks(exercises):
    assert grades(exercises)["right"]["total"] == "10"


@pytest.mark.parametrize(
    ("id", "earned", "words"),
    [
        ("stack", 0, "expected 7, got 5"),
        ("add_up", 0, "nothing was printed"),
        ("save", 0, "Ann Bo"),
        ("pick", 0, "No item may be picked twice."),
        ("classify", 3, "your accuracy is 75%"),
        ("depth", 0, "asks for a recursive function"),
        ("centred", 0, "uses a loop"),
    ],
)
def test_a_wrong_answer_is_told_why(exercises, id, earned, words):
    found = problem(exercises, "wrong", id)
    assert found["score"] == earned
    assert words in str(found["cases"])


def test_a_sanity_check_passes_and_earns_nothing(exercises):
    assert problem(exercises, "wrong", "stack")["cases"][0]["status"] == "passed"


def test_an_unexpected_return_from_compare_is_no_mark(exercises, tmp_path):
    course = shutil.copytree(exercises, tmp_path / "course", ignore=shutil.ignore_patterns("results"))
    write(course, {"problems/classify/compare.py": "def accuracy(actual, expected, inputs):\n    return 75"})
    done = grader("submissions", "--only", "classify", "--only", "pick", cwd=course, status=3)
    assert "returned 75" in done.stderr
    assert grades(course)["wrong"]["classify"] == ""


@pytest.mark.parametrize(
    ("student", "marks", "follows"),
    [
        ("right", "1 1 1 1", {}),
        ("one_slip_in_a_variable", "0 1 1 1", {"mean_price": ["clean"]}),
        ("one_slip_in_a_function", "1 0.3333 1 1", {"bill": ["price"], "mean_price": ["price", "bill"]}),
        ("two_slips", "0 1 1 0", {}),
        ("blank_then_right", "0 1 1 1", {"mean_price": ["clean"]}),
        ("tries_to_show_the_key", "0 1 1 0", {}),
        ("types_the_number", "1 1 1 0.5", {}),
        ("types_the_shown_results", "1 0  0", {}),
    ],
)
def test_fair_marks(fair, student, marks, follows):
    ids, (course, _) = ("clean", "price", "bill", "mean_price"), fair
    assert " ".join(grades(course)[student][id] for id in ids) == marks
    found = {id: problem(course, student, id, staff=True).get("follows") for id in ids}
    assert {id: earlier for id, earlier in found.items() if earlier} == follows


def test_no_marks_at_all_are_no_total(fair):
    grader("submissions", "--only", "bill", "--out", "bill", cwd=fair[0])
    assert grades(fair[0], "bill")["types_the_shown_results"]["total"] == ""


def test_what_the_student_and_staff_read(fair):
    course, _ = fair
    assert "right once `clean` is fixed" in str(problem(course, "one_slip_in_a_variable", "mean_price"))
    assert "right for the data that you were given" in str(problem(course, "types_the_number", "mean_price"))
    assert "typed in" in grades(course)["types_the_shown_results"]["flags"]
    for file in course.glob("results/students/tries_to_show_the_key.*"):
        assert "kept_back" not in file.read_text("utf-8")


def test_verify_tries_the_kits_values(fair):
    bill, mean_price = fair[1].split("\nmean_price\n")
    assert "only repeats the values in the kit earns full marks" in bill
    assert "does not earn full marks" in mean_price


def test_a_self_check_keeps_back_a_value_that_is_the_whole_answer(fair, tmp_path):
    course = shutil.copytree(fair[0], tmp_path / "course", ignore=shutil.ignore_patterns("results"))
    write(course, {"problems/bill/problem.yaml": "kind: code\ncall: bill([1, 21])\ncases: [{name: one}]"})
    grader("release", "kit", cwd=course)
    write(course, {"kit/mine.py": "mean_price = 7\ndef price(kg): return kg\ndef bill(weights): return 1"})
    printed = "".join(
        grader("check", "mine.py", "--only", id, cwd=course / "kit", status=1).stdout
        for id in ("price", "bill", "mean_price")
    )
    assert "expected 3" in printed
    assert "7.25" not in printed and "34.5" not in printed
