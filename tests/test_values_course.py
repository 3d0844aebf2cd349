"""Each kind of input and result, from `given` through the sandbox to a mark."""

import shutil

from helpers import ROOT, grader, grades, problem


def test_right_work_passes_every_case_and_wrong_work_none(tmp_path):
    course = shutil.copytree(ROOT / "tests/samples/values/course", tmp_path / "course")
    grader("submissions", cwd=course)
    for id in "inputs", "returned", "ties", "components":
        right, wrong = (problem(course, name, id, staff=True)["cases"] for name in ("right", "wrong"))
        assert [case["name"] for case in right if case["status"] != "passed"] == []
        assert [case["name"] for case in wrong if case["status"] != "wrong"] == []
    assert {name: row["total"] for name, row in grades(course).items()} == {"right": "19", "wrong": "0"}
