"""The manual's examples run as written, and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest
import yaml
from courses import RIGHT, small_course
from helpers import ROOT, environment, grader, grades, write
from machines import isolating, linux_only
from manual import blocks, follow

from grader.compare.rules import Difference

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@isolating
def test_the_instructors_page(tmp_path):
    follow("instructors.md", tmp_path)
    assert grades(tmp_path / "hw1")["alice"]["spread"] == "0"
    assert "axis=1" in (tmp_path / "hw1/results/students/alice.html").read_text("utf-8")


def test_the_authors_page_and_the_feedback_on_the_students_page(tmp_path):
    write(tmp_path, {"config.yaml": "title: T", "problems/heavy/parcels.csv": "kg\n1\n2\n3\n"})
    follow("authors.md", tmp_path)
    code = 'def row_score(df):\n    return df.apply(lambda f: f["y"] + 2 ** f["x"])'
    write(tmp_path, {"homework.py": ("\n" * 7 + code).encode()})
    assert (
        dict(blocks("students.md"))["text"] in grader("check", "homework.py", cwd=tmp_path, status=1).stdout
    )


def test_the_comparing_page(tmp_path):
    follow("comparing.md", write(tmp_path, {"config.yaml": "title: T"}))


@isolating
def test_the_quiz_and_lms_pages(tmp_path):
    *specs, answers = (text for language, text in blocks("quizzes.md") if language == "yaml")
    staff = dict(blocks("lms.md"))
    files = {"config.yaml": "title: T\nseed: s\n" + staff["yaml"], "marks.csv": staff["csv"]}
    files |= {
        "problems/kmeans_by_hand/problem.yaml": specs[0],
        "problems/row_score/problem.yaml": specs[1] + "points: 4",
    }
    write(
        tmp_path, files | {f"submissions/{name}/answers.yaml": answers for name in ("alice", "carol", "dave")}
    )
    write(tmp_path, {"problems/choice/problem.yaml": specs[2]})
    grader("verify", cwd=tmp_path)
    grader("submissions", cwd=tmp_path)
    assert [row["total"] for row in grades(tmp_path).values()] == ["7", "3.6", "0"]


def test_the_comparison_on_the_architecture_page():
    names = {}
    exec(dict(blocks("architecture.md"))["python"], names)
    names["same_sign"](2, 5, None)
    with pytest.raises(Difference):
        names["same_sign"](-2, 5, None)


@linux_only
@pytest.mark.parametrize(("service", "schema"), [("github", "github-workflows"), ("gitlab", "gitlab-ci")])
@pytest.mark.slow
def test_the_official_workflows_grade_cloned_repositories(tmp_path, service, schema):
    path = ROOT / f"docs/ci/official-{service}.yml"
    ours = [ROOT / ".github/workflows/tests.yml"] * (service == "github")
    subprocess.run(
        [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", path, *ours],
        check=True,
    )
    job = yaml.safe_load(path.read_text())
    steps = (
        job["grade"]["script"]
        if service == "gitlab"
        else [s["run"] for s in job["jobs"]["grade"]["steps"] if "run" in s]
    )
    repository = write(tmp_path / "ann", {"hw.py": RIGHT})
    commit = "git init -q && git add . && git -c user.name=A -c user.email=a@example.invalid commit -qm Done"
    subprocess.run(commit, shell=True, cwd=repository, check=True)
    course = write(
        small_course(tmp_path / "course"), {"repositories.txt": repository.as_uri(), "requirements.txt": ""}
    )
    env = environment(HOME=str(tmp_path))
    script = "\n".join([f'python() {{ {shlex.quote(sys.executable)} "$@"; }}', *steps])
    subprocess.run(["bash", "-ec", script], cwd=course, env=env, check=True)
    assert grades(course)["ann"]["total"] == "5"


@pytest.mark.slow
def test_the_classroom_50_script(tmp_path):
    grader("release", tmp_path / "bundle/kit", cwd=small_course(tmp_path / "course"))
    script = (ROOT / "docs/ci/autograder.py").read_bytes()
    write(tmp_path, {"bundle/autograder.py": script, "bundle/kit/requirements.txt": "", "ann/hw.py": RIGHT})
    subprocess.run(
        [sys.executable, tmp_path / "bundle/autograder.py"],
        cwd=tmp_path / "ann",
        env=environment(),
        check=True,
    )
    assert yaml.safe_load((tmp_path / "ann/result.json").read_text())["score"] == 5


def test_the_readme_names_real_tasks():
    tasks = set(re.findall(r"python run.py (\w+)", (ROOT / "README.md").read_text("utf-8")))
    assert {"example", "test"} <= tasks <= set(runpy.run_path(ROOT / "run.py")["TASKS"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
