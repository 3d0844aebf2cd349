"""The whole way, with the grader installed from a wheel: author, student, CI, and the official run."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from xml.etree import ElementTree

import nbformat
import pytest
import yaml
from courses import HIDDEN_INPUT, RIGHT, TOTAL, doubling, small_course
from helpers import ROOT, command, environment, grader, grades, problem, write
from machines import NO_FORK, isolating, linux_only
from nbclient import NotebookClient

RIGHT_SPREAD = "def spread(df):\n    return df.max() - df.min()\n"
HOSTILE = "def spread(df):\n    print('::warning::a\\n  ::error::b ##[error]c')\n    raise ValueError('\\n::stop-commands::x\\x1b[2J</pre>')\n"


def run(*arguments, cwd, status=0, env=None):
    done = subprocess.run(list(map(str, arguments)), cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def git(*arguments, cwd):
    return run("git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", *arguments, cwd=cwd)


def fresh_python(folder):
    """The environment of a new virtual environment, which borrows this one's libraries but not its grader."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    clean = {name: value for name, value in environment().items() if name != "PYTHONPATH"}
    return clean | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}", "PIP_NO_INDEX": "1"}


@linux_only
@pytest.mark.slow
def test_from_a_new_course_to_the_official_run(tmp_path):
    source = tmp_path / "source"
    unwanted = shutil.ignore_patterns(".*", "results", "tests", "__pycache__")
    shutil.copytree(ROOT, source, ignore=unwanted)
    git("init", "-q", cwd=source), git("add", ".", cwd=source), git("commit", "-qm", "All", cwd=source)
    staff = fresh_python(tmp_path / "staff")
    install = [
        "python",
        "-m",
        "pip",
        "install",
        "-q",
        "--no-build-isolation",
        "--no-deps",
        "--ignore-installed",
    ]
    run(*install, f"git+{source.as_uri()}", cwd=tmp_path, env=staff)
    shutil.rmtree(source)

    run("grader", "init", "demo", cwd=tmp_path, env=staff)
    demo = tmp_path / "demo"
    assert "seed: example" not in (demo / "config.yaml").read_text()
    run(
        "python",
        "-m",
        "grader",
        "submissions/alice.py",
        "--only",
        "row_score,apply_rows",
        cwd=demo,
        env=staff,
    )
    assert grades(demo)["alice"]["row_score"] == "4"

    run("grader", "init", "--empty", "course", cwd=tmp_path, env=staff)
    course = tmp_path / "course"
    for id, kind in {"spread": "code", "sums": "answer", "rounds": "kmeans-by-hand", "why": "manual"}.items():
        run("grader", "new", id, "--kind", kind, cwd=course, env=staff)
    assert "4 problems verified" in run("grader", "verify", cwd=course, env=staff)
    run("grader", "release", tmp_path / "ann", cwd=course, env=staff)
    kit = tmp_path / "ann"
    # The installed grader carries the examples and their solutions. The wheel that it builds must not.
    with zipfile.ZipFile(*kit.glob("tools/*.whl")) as wheel:
        assert not [name for name in wheel.namelist() if "/example" in name or "/problems/" in name]
        assert not [name for name in wheel.namelist() if "/marking/" in name]
        assert any(name.endswith("/licenses/LICENSE") for name in wheel.namelist())
    for schema, file in (
        ("github-workflows", ".github/workflows/check.yml"),
        ("gitlab-ci", ".gitlab-ci.yml"),
    ):
        run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", file, cwd=kit)

    # The student pushes wrong work, and then tampers with the kit. Each CI service runs its steps on a clone.
    git("init", "-q", "--bare", "-b", "main", "ann.git", cwd=tmp_path)
    write(kit, {"homework.py": HOSTILE, "results/grades.csv": "student,total\nann,99\n"})
    git("init", "-q", cwd=kit), git("add", ".", cwd=kit), git("commit", "-qm", "Try", cwd=kit)
    git("push", "-q", tmp_path / "ann.git", "HEAD:main", cwd=kit)
    clone = tmp_path / "clones" / "ann"
    git("clone", "-q", "ann.git", clone, cwd=tmp_path)
    steps = yaml.safe_load((clone / ".github/workflows/check.yml").read_text())["jobs"]["check"]["steps"]
    script = [step["run"] for step in steps if "run" in step]
    assert script == yaml.safe_load((clone / ".gitlab-ci.yml").read_text())["check"]["script"]
    runner = fresh_python(tmp_path / "runner")
    runner |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    log = run("bash", "-ec", "\n".join(script), cwd=clone, env=runner, status=1)
    commands = [line.strip() for line in log.splitlines() if line.strip().startswith("::")]
    assert (
        all(line.startswith("::error title=") for line in commands) and "##[" not in log and "\x1b" not in log
    )
    assert any(line.startswith("::error title=spread,file=homework.py,line=3::") for line in commands)
    assert "&lt;/pre&gt;" in (tmp_path / "summary.md").read_text("utf-8")
    assert (
        "ValueError"
        in ElementTree.parse(clone / "checks.xml").find(".//testcase[@name='spread']/failure").text
    )

    write(clone, {"homework.py": RIGHT_SPREAD})
    assert "1 hidden case" in run("grader", "check", "--only", "spread", cwd=clone, env=runner)
    write(clone, {"config.yaml": "title: Mine", "problems/spread/problem.yaml": "kind: manual\npoints: 99"})
    run("grader", tmp_path / "clones", cwd=course, env=staff)
    assert (grades(course)["ann"]["spread"], grades(course)["ann"]["total"]) == ("2", "2")


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("course"))
    write(
        course,
        {"problems/word/problem.yaml": "kind: answer\nanswer: aardvark", "marks.csv": "student,score\n"},
    )
    grader("release", "kit", cwd=course)
    return course / "kit"


def test_the_kit_holds_no_secret(kit):
    files = {path.relative_to(kit).as_posix(): path.read_bytes() for path in kit.rglob("*") if path.is_file()}
    (wheel,) = (name for name in files if name.endswith(".whl"))
    del files[wheel]  # the grader's own code, which the test above looks into
    for secret in ("x * 2", "x ** 2", "x.sum", "s3cret", "aardvark", HIDDEN_INPUT):
        assert not [name for name, content in files.items() if secret.encode() in content], secret
    assert int(HIDDEN_INPUT).to_bytes(4, "little") not in b"".join(files.values())
    assert "marks.csv" not in files and "pip install grader`" in files["README.md"].decode()
    nbformat.validate(nbformat.reads(files["homework.ipynb"], 4))


@isolating
def test_check_gives_the_visible_verdicts_of_the_official_run(kit):
    bodies = {
        "square": "return x ** 2",
        "partly": "return x * 2 if len(x) > 2 else None",
        "raises": "return y",
    }
    write(kit.parent, {f"submissions/{name}.py": doubling(body) for name, body in bodies.items()})
    grader("submissions", cwd=kit.parent)
    for name in bodies:
        printed = grader("check", f"../submissions/{name}.py", "--only", "double", cwd=kit, status=1).stdout
        visible = [case for case in problem(kit.parent, name, "double")["cases"] if not case["hidden"]]
        first = next(case for case in visible if case["status"] != "passed")
        passed = sum(case["status"] == "passed" for case in visible)
        assert printed.startswith(f"✗ double  {passed}/3 cases   {first['name']}\n")
        assert (
            first["detail"]["message"] in printed
            and first["hint"].partition("\n")[0] in printed
            and "1 hidden case" in printed
        )


def test_check_works_with_no_fork_no_resource_and_no_utf8(kit, tmp_path):
    write(tmp_path, {"hw.py": f"# é\n{RIGHT}word = 'anything'"})
    # Children are new interpreters, so theirs is the one to lose `resource` and Linux.
    lose = (
        "import pandas; sys.modules['resource'] = None; sys.platform = 'win32';"
        "import grader.sandbox.child.memory; sys.platform = 'other'; import grader;"
    )
    hide = f"import grader.sandbox.launching as it; it._BOOT = it._BOOT.replace('import grader;', {lose!r})"
    printed = grader(
        "check", tmp_path, cwd=kit, prelude=f"{NO_FORK}\n{hide}", env={"PYTHONIOENCODING": "cp1252"}
    ).stdout
    assert "? double  3/3 cases" in printed and "well formed" in printed


def test_watch_checks_again_on_save(kit, tmp_path):
    write(tmp_path, {"hw.py": TOTAL})
    watch = subprocess.Popen(
        command("check", tmp_path, "--watch"),
        cwd=kit,
        env=environment(),
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )

    def one_check():
        return "".join(iter(lambda: "" if "Watching" in (line := watch.stdout.readline()) else line, ""))

    try:
        assert "✗ double" in one_check()
        (tmp_path / "new").write_text(RIGHT)
        (tmp_path / "new").replace(tmp_path / "hw.py")
        assert "✓ double" in one_check()
    finally:
        watch.terminate()
        watch.communicate()


def test_pytest_shows_the_same_checks(kit, tmp_path):
    copy = shutil.copytree(kit, tmp_path / "kit")
    write(copy, {"homework.py": doubling("return x ** 2"), "answers.yaml": "word: cat"})
    printed = run(
        sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", cwd=copy, env=environment(), status=1
    )
    assert "hint: Multiply" in printed and "1 failed, 1 passed, 1 skipped" in printed


def test_a_notebook_checks_its_live_definitions_in_a_real_kernel(kit, tmp_path):
    sources = [
        "import grader, numpy as np\nnp.random.seed(1)\ndef double(x):\n    return x[99]",
        "grader.check('double')",
        "def double(x):\n    return x * 2\ndef totl(x): return 6",
        "bool(grader.check('double')), np.random.rand() == np.random.RandomState(1).rand()",
        "grader.check('summed')",
        "grader.check(double)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, resources={"metadata": {"path": kit}}).execute(
        env=environment(IPYTHONDIR=str(tmp_path))
    )
    raised, passed, missing = (notebook.cells[n].outputs[0].data for n in (1, 3, 4))
    assert "IndexError" in raised["text/html"] and "return x[99]" in raised["text/html"]
    assert "3 / 3" in (right := notebook.cells[5].outputs[0].data["text/html"]) and "✗" not in right
    assert "In[1], line 4" in raised["text/plain"]
    assert passed["text/plain"] == "(True, True)" and "`totl`" in missing["text/plain"]


def test_classroom_50_gets_whole_numbers_and_status_0(kit, tmp_path):
    write(tmp_path, {"hw.py": doubling("return x * 2 if len(x) > 2 else None"), "result.json": "forged"})
    grader("classroom50", "--config", kit / "config.yaml", cwd=tmp_path, env={"SUBMISSION_TAG": "submit/1"})
    written = json.loads((tmp_path / "result.json").read_text())
    assert (written["score"], written["max-score"], written["submission"]) == (4, 5, "submit/1")
    assert written["tests"][0] == {"test-name": "double", "passed": False, "score": 1, "max-score": 2}
    assert set(written) == {
        *("schema", "classroom", "assignment", "submission", "commit", "release", "review", "datetime"),
        *("score", "max-score", "tests"),
    }
