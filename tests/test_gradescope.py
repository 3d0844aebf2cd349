"""What Gradescope is told, and when it is told nothing."""

import json

from helpers import grader, write
from machines import isolating

pytestmark = isolating
COURSE = {
    "config.yaml": "title: T",
    "problems/size/problem.yaml": "kind: code\ncall: size",
    "problems/size/solution.py": "size = 86753",
    "problems/pick/problem.yaml": "kind: answer\ncall: 86750 + 3",
}


def report(root, files, status=0):
    course = {f"source/course/{name}": text for name, text in COURSE.items()}
    write(root, course | {f"submission/{name}": text for name, text in files.items()})
    write(root, {"submission_metadata.json": "{}"})
    grader("gradescope", "run", root, cwd=root, status=status)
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
