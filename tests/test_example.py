"""The example courses give right work full marks, and wrong work less."""

import re
import shutil

import msgspec
import pytest
from example_solutions import HEADER, RIGHT, WRONG
from helpers import ROOT, grader, grades, problem, result, write
from regrading import graded_by_problem

from grader.records import Result
from grader.reports.dashboard import index_page

CODE_PROBLEMS = ",".join(RIGHT)


def copy_of(course, folder):
    for name in ("problems", "submissions", "data"):
        if (course / name).is_dir():
            shutil.copytree(course / name, folder / name)
    shutil.copy(course / "config.yaml", folder)
    return folder


def names(solutions):
    return [(id, name) for id in solutions for name in solutions[id]]


def hints(folder, student, id):
    return " ".join(case.get("hint", "") for case in problem(folder, student, id)["cases"])


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = copy_of(ROOT, tmp_path_factory.mktemp("example"))
    grader("submissions", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def marks(course):
    """Each made-up solution is a student who answers one problem."""
    for kind, solutions in (("right", RIGHT), ("wrong", WRONG)):
        for id, name in names(solutions):
            code = solutions[id][name]
            for other in RIGHT.keys() - {id}:
                code = code.replace(f"def {other}(", f"def unused_{other}(")
            write(course, {f"answers/{id}/{kind}-{id}-{name}.py": HEADER + code})
    return graded_by_problem(course, RIGHT)


@pytest.mark.parametrize(("id", "name"), names(RIGHT))
@pytest.mark.slow
def test_a_right_solution_earns_full_marks(marks, id, name):
    assert marks[f"right-{id}-{name}"].share == 1


@pytest.mark.parametrize(("id", "name"), names(WRONG))
@pytest.mark.slow
def test_a_wrong_solution_does_not(marks, id, name):
    assert marks[f"wrong-{id}-{name}"].share < 1


@pytest.mark.slow
def test_the_code_problems_verify_and_catch_every_mutant(course):
    printed = grader("verify", "--only", CODE_PROBLEMS, cwd=course).stdout
    assert "10 problems verified" in printed
    assert "no case catches" not in printed


def outline(course, student):
    """For each problem in order: all of its points (+), some (~), none (-) or no mark yet (?)."""
    return "".join(
        "?" if mark == "" else "+" if float(mark) == each["points"] else "~" if float(mark) else "-"
        for each in result(course, student)["problems"]
        for mark in [grades(course)[student][each["id"]]]
    )


def test_the_sample_class_earns_these_marks(course):
    assert {student: outline(course, student) for student in grades(course)} == {
        "alice": "+++++++++++++++++?",
        "bob": "+~++++-+++-++----?",
        "carol": "++++++++++~++++++?",
        "dmitri": "~++--~+~----+++--?",
        "elena": "+-~-~-++-+-+-++--?",
        "farid": "++---+-----+-----?",
        "grace": "++~+++~++-~++++-+?",
        "hana": "~+~---++---++++--?",
        "ivan": "~+~---++---++++--?",
        "jamal": "-----------------?",
        "kira": "+----------+-----?",
        "leo": "++~--~+~~--++-+--?",
    }


@pytest.mark.parametrize(
    ("student", "id", "words"),
    [
        ("bob", "compute_centroids", "lose their fractions"),
        ("bob", "row_score", "You need rows"),
        ("dmitri", "assign_labels", "Manhattan"),
        ("dmitri", "column_ends", "looks for the label 0"),
        ("elena", "kmeans", "Stop when the labels repeat"),
        ("farid", "row_score", "practice with df.apply"),
        ("grace", "kmeans", "the start of another pass"),
        ("grace", "cluster_chart", "Clusters:N"),
        ("hana", "assign_labels", "np.inf"),
        ("jamal", "assign_labels", "count from 0"),
        ("leo", "kmeans", "a separate copy"),
        ("leo", "plot_clusters", "The height comes first"),
    ],
)
def test_a_students_own_way_of_making_a_known_mistake_gets_its_hint(course, student, id, words):
    assert words in hints(course, student, id)


def test_a_right_function_that_calls_a_wrong_one_keeps_its_marks(course):
    assert problem(course, "dmitri", "kmeans", staff=True)["follows"] == ["assign_labels"]
    assert problem(course, "grace", "quantize", staff=True)["follows"] == ["kmeans"]


def test_only_the_copied_pair_is_listed_as_similar(course):
    page = (course / "results" / "index.html").read_text(encoding="utf-8")
    assert re.findall(r"<b>(\w+)</b> and <b>(\w+)</b>", page) == [("hana", "ivan")]


def test_another_copy_joins_the_pair(course):
    reports = sorted(course.glob("results/staff/*.json"))
    results = {path.stem: msgspec.json.decode(path.read_bytes(), type=Result) for path in reports}
    page = index_page([*results.values(), msgspec.structs.replace(results["hana"], student="zoe")], "")
    assert "<b>hana</b>, <b>ivan</b> and <b>zoe</b>" in page and page.count("</b> and <b>") == 1
