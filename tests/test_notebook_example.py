"""The example course that is one notebook, as `grader init --notebook` writes it."""

import pytest
from helpers import grader, grades, problem

BUSY = ["busy_days", "busy_counts", "busy_temp", "mean_trips"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bike_hire")
    grader("init", "--notebook", folder, cwd=folder)
    grader("submissions", cwd=folder)
    return folder


@pytest.mark.slow
def test_it_verifies_and_its_kit_gives_no_answer_away(course):
    printed = grader("verify", cwd=course).stdout
    assert "11 problems verified" in printed and "values in the kit earns full marks" not in printed


def test_the_sample_class_earns_these_marks(course):
    ids = ["missing_columns", *BUSY, "fix_date", "closest_pair", "coefficients", "tree", "chance_of_rain"]
    assert {student: " ".join(row[id] for id in ids) for student, row in grades(course).items()} == {
        "maya": "1 2 1 1 2 3 1 4 2 2",
        "noor": "1 0 1 1 2 1.5 1 4 0 0",
        "omar": "1 0 1 0 0 3 1 0 0 0",
        "theo": "0 0 0 0 0 0 0 0 0 0",
    }


def test_one_slip_gets_its_hint_and_costs_once_on_either_years_data(course):
    slip = problem(course, "noor", "busy_days")["cases"][0]
    assert "use >=" in slip["hint"] and "first missing row has index" in slip["detail"]["message"]
    for id in ("busy_counts", "busy_temp"):
        later = problem(course, "noor", id)
        assert later["follows"] == ["busy_days"]
        assert [case["summary"] for case in later["cases"]] == ["right once `busy_days` is fixed"] * 2


@pytest.mark.parametrize("id", BUSY)
def test_typed_in_answers_fit_this_year_and_not_another(course, id):
    assert [case["status"] == "passed" for case in problem(course, "theo", id)["cases"]] == [True, False]
