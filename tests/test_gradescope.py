"""What Gradescope is told, and when it is told nothing."""

import json

import pytest
from helpers import ROOT, grader, write
from machines import isolating
from notebooks import cells_of, saved

pytestmark = isolating
COURSE = {
    "config.yaml": "title: T",
    "problems/size/problem.yaml": "kind: code\ncall: size",
    "problems/size/solution.py": "size = 86753",
    "problems/pick/problem.yaml": "kind: answer\ncall: 86750 + 3",
}
SOLVED = """
    # %%
    rows = open("rows.txt").read().split()
    count = len(rows)
    # %%
    %%problem count
    # %%
    doubled = 2 * count  # SOLUTION
    # %%
    %%problem doubled
    cases: [{name: shown}]
    # %%
    first = rows[0]
    # %%
    %%problem first
    cases: [{name: other rows, hidden: true, data: {rows.txt: private/rows.txt}}]
    # %%
    def sign(x):
        return -1 if x < 0 else 1
    # %%
    %%problem sign
    cases: [{name: up, call: sign(1)}, {name: down, call: sign(-1)}]
    # %%
    slow = 1
    # %%
    %%problem slow
"""


def report(root, files, status=0, course=COURSE, prelude=""):
    course = {f"source/course/{name}": text for name, text in course.items()}
    write(root, course | {f"submission/{name}": text for name, text in files.items()})
    write(root, {"submission_metadata.json": "{}"})
    grader("gradescope", "run", root, cwd=root, status=status, prelude=prelude)
    path = root / "results/results.json"
    return json.loads(path.read_bytes()) if path.exists() else None


def test_what_students_see_at_once_does_not_tell_right_from_wrong(tmp_path):
    right, wrong = (report(tmp_path, {"hw.py": f"size = {n}\npick = {n}"}) for n in (86753, 5))
    assert (right["score"], wrong["score"]) == (2, 0)
    seen = [
        [each["output"], *(test for test in each["tests"] if test.get("visibility") != "after_published")]
        for each in (right, wrong)
    ]
    assert seen[0] == seen[1] and len(seen[0]) == 3


def test_the_wrong_file_is_explained_and_our_own_limit_gives_no_score(tmp_path):
    assert "Nothing was graded" in report(tmp_path / "pdf", {"hw.pdf": b"%PDF"})["output"]
    assert report(tmp_path / "deep", {"a/" * 30 + "hw.py": "size = 1"}, status=3) is None


@pytest.mark.slow
def test_a_submission_that_runs_out_of_time_keeps_the_marks_that_it_earned(tmp_path):
    course = {
        "config.yaml": "title: T\nnotebook: hw.ipynb\nlimits: {cpu_seconds: 1000}",
        "hw.ipynb": saved(cells_of(SOLVED)),
        "rows.txt": "a b",
        "private/rows.txt": "c d e",
    }
    # The first try gets half a second, and the second all the time that it needs, however busy the machine.
    short = "import grader.grading.within_budget as it; it._FIRST_TRY, it._SHORT_LIMIT = 0.001, 0.3"
    files = {"hw.py": (ROOT / "tests/samples/kit/slow_at_the_end.py").read_bytes()}
    found = report(tmp_path, files, course=course, prelude=short)
    tests = {test["name"].partition(" (")[2].replace(")", ""): test for test in found["tests"]}
    scores = {id: test["score"] for id, test in tests.items() if "score" in test}
    assert scores == {"doubled": 1, "first": 1, "sign": 0.5}
    assert found["score"] == 2.5 and "Not marked: count, slow." in found["output"]
    # Follow-through credit would tell the student at once that their hidden `count` is wrong.
    assert tests["doubled"]["visibility"] == "after_published"
    assert (
        tests["doubled: check"].get("status") != "passed" and "fixed" not in tests["doubled: check"]["output"]
    )
