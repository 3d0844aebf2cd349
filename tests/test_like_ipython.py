"""Made-up notebooks get the marks that a real IPython gives them, alone as together.

Set GRADER_TEST_NOTEBOOKS to try more of them, and every problem alone.
"""

import json
import os
import subprocess
import sys

import pytest
import random_notebooks
from helpers import environment, grader, grades, write
from machines import linux_only
from random_notebooks import PROBLEMS

pytestmark = linux_only
MORE = int(os.environ.get("GRADER_TEST_NOTEBOOKS", 0))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(
        tmp_path_factory.mktemp("course"), {"config.yaml": "title: Made up\nfollow_through: false"}
    )
    imports = "import matplotlib.pyplot as plt\nimport pandas as pd\nmeddle = int\n"
    for id, (call, answer, _) in PROBLEMS.items():
        spec = {"kind": "code", "call": call} | ({"compare": "plot"} if id == "bars" else {})
        files = {"problem.yaml": json.dumps(spec), "solution.py": imports + answer.format(7)}
        write(folder / "problems" / id, files)
    (folder / "submissions").mkdir()
    make = [sys.executable, random_notebooks.__file__, folder, "0", str(MORE or 4)]
    subprocess.run(
        make, env=environment(IPYTHONDIR=str(folder / "ipython")), check=True, stdout=subprocess.DEVNULL
    )
    return folder


def differences(course, out, ids=PROBLEMS):
    expected = json.loads((course / "marks.json").read_text())
    rows = grades(course, out)
    assert rows
    return [
        (student, id, row[id])
        for student, row in rows.items()
        for id in ids
        if row[id] != str(expected[student][id])
    ]


def test_a_class_gets_the_marks_that_ipython_gives(course):
    grader("submissions", cwd=course)
    assert differences(course, "results") == []
    assert {row[id] for row in grades(course).values() for id in PROBLEMS} == {"0", "1"}


@pytest.mark.parametrize("id", PROBLEMS if MORE else ["g"])
def test_a_problem_gets_them_alone(course, id):
    grader("submissions", "--only", id, "--out", id, cwd=course)
    assert differences(course, id, [id]) == []


@pytest.mark.parametrize("student", [f"s{seed}" for seed in range(0, MORE or 1, 20)])
def test_a_student_gets_them_in_a_class_of_one(course, student):
    write(course, {f"{student}/{student}.ipynb": (course / f"submissions/{student}.ipynb").read_bytes()})
    grader(student, "--out", f"only-{student}", cwd=course)
    assert differences(course, f"only-{student}") == []
