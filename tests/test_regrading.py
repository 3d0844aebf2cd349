"""Running again: only what changed is run, nothing is lost, and an interruption changes no grade."""

import os
import random
import signal
import subprocess
import time

import psutil
import pytest
from courses import DOUBLE, RIGHT, TOTAL, doubling, small_course
from helpers import command, environment, grader, grades, problem, result, write
from machines import isolating, linux_only

import grader as library

pytestmark = isolating
STAMPED = "import time\nraise ValueError(time.time_ns())"  # its message tells one run from another


def stamps(folder, student):
    return [problem(folder, student, id)["cases"][0]["detail"]["message"] for id in ("double", "summed")]


def test_only_changed_submissions_and_problems_run_again(tmp_path):
    stamped = doubling(STAMPED) + "total = double\n"
    small_course(tmp_path, {"ann.py": stamped, "bo.py": DOUBLE})
    grader("submissions", cwd=tmp_path)
    first = stamps(tmp_path, "ann")
    record = result(tmp_path, "ann")
    assert record["submission_hash"] and record["problems"][0]["spec_hash"] and record["isolation"]
    assert {"python", "numpy", "pandas", "scikit-learn"} <= set(record["versions"])

    write(tmp_path, {"submissions/bo.py": RIGHT})
    (tmp_path / "results/students/ann.html").unlink()
    printed = grader("submissions", cwd=tmp_path).stdout
    assert "bo: summed 0 → 3, total 2 → 5" in printed and "Graded 1 submission, 1 unchanged" in printed
    assert stamps(tmp_path, "ann") == first and (tmp_path / "results/students/ann.html").exists()

    write(tmp_path, {"problems/summed/solution.py": TOTAL + "# edited"})
    grader("submissions", cwd=tmp_path)
    assert [old == new for old, new in zip(first, stamps(tmp_path, "ann"), strict=True)] == [True, False]


def test_only_keeps_other_marks_and_a_part_of_the_class_keeps_the_rest(tmp_path):
    small_course(tmp_path, {"ann.py": RIGHT, "bo.py": RIGHT})
    grader("submissions", "--only", "double", cwd=tmp_path)
    assert [grades(tmp_path)["ann"][name] for name in ("double", "summed", "status")] == ["2", "", "partial"]
    grader("submissions", cwd=tmp_path)
    write(tmp_path, {"submissions/ann.py": TOTAL})
    grader("submissions/ann.py", "--only", "double", cwd=tmp_path)
    rows = grades(tmp_path)
    assert [rows["ann"][name] for name in ("double", "summed", "flags")] == ["0", "3", "outdated"]
    assert (rows["bo"]["total"], rows["bo"]["flags"]) == ("5", "not in this download")


def test_the_key_is_built_once_and_again_when_a_file_that_it_read_changes(tmp_path):
    given = "x = int(open('../../number.txt').read()); open('../../builds', 'a').write('.')"
    spec = f"kind: code\ncall: double(x)\ncases:\n  - name: a\n    given: {given}"
    files = {"config.yaml": "title: T", "problems/d/problem.yaml": spec, "problems/d/solution.py": DOUBLE}
    write(tmp_path, files | {"number.txt": "2", "submissions/ann.py": "def double(x): return 2 + 2"})
    grader("submissions", cwd=tmp_path)
    grader("submissions", "--out", "other", cwd=tmp_path)
    assert (grades(tmp_path, "other")["ann"]["total"], (tmp_path / "builds").read_text()) == ("1", ".")
    write(tmp_path, {"number.txt": "3"})
    grader("submissions", cwd=tmp_path)
    assert grades(tmp_path)["ann"]["total"] == "0"


def test_nobody_is_marked_against_a_quiz_that_was_not_printed_for_them(tmp_path):
    spec = "kind: answer\nvary: {n: 100..999}\ncall: $n + 1"
    write(
        tmp_path,
        {"config.yaml": "title: T\nseed: one", "problems/sum/problem.yaml": spec, "ids.txt": "ann\n"},
    )
    grader("quiz", "ids.txt", cwd=tmp_path)
    write(tmp_path, {"submissions/ann.py": "sum = 0", "submissions/stray.py": "sum = 0"})
    grader("submissions", cwd=tmp_path)
    assert [row["sum"] for row in grades(tmp_path).values()] == ["0", ""]
    write(tmp_path, {"config.yaml": "title: T\nseed: two"})
    grader("submissions", cwd=tmp_path)
    assert grades(tmp_path)["ann"]["sum"] == "" and "other sheet" in grades(tmp_path)["ann"]["flags"]


def test_staff_get_a_dataframe_and_ids_stay_text(tmp_path):
    small_course(tmp_path, {"007.py": RIGHT, "=1+1.py": DOUBLE})
    table = library.grade(tmp_path / "submissions", config=tmp_path / "config.yaml", out=tmp_path / "results")
    assert table["total"].to_dict() == {"007": 5, "=1+1": 2}
    assert list(grades(tmp_path)) == ["007", "'=1+1"]


def busy_class(folder, size):
    bodies = [
        "return x * 2",
        "return x ** 2",
        "return x[9]",
        "import os; os._exit(1)",
        "return x * 2 if len(x) > 2 else x",
    ]
    small_course(folder, {f"s{n:03}.py": doubling(bodies[n % 5], f"# {n}") for n in range(size)})
    write(
        folder,
        {"config.yaml": "title: Busy", "marks.csv": "student,problem,score,comment\ns001,double,1.5,Close\n"},
    )
    (folder / "tmp").mkdir()
    grader("submissions", "--out", "quiet", cwd=folder)


def start(folder, out):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    env = environment(TMPDIR=str(folder / "tmp"))
    return psutil.Popen(command("submissions", "--out", out), cwd=folder, env=env, **quiet)


def disturb(folder, out, victim, dice, seconds=0.6):
    """Gives whether the blow landed."""
    run, family, landed = start(folder, out), [], False
    time.sleep(0.2 + dice.random() * seconds)
    while run.poll() is None and not landed:
        try:
            family, servers = run.children(recursive=True), run.children()
            targets = {
                "server": servers,
                "child": [p for p in family if p not in servers and p.status() != "zombie"],
            }
            if victim == "second run":
                assert start(folder, out).wait(120) == 0
            elif victim == "ctrl-c":
                os.killpg(run.pid, signal.SIGINT)
            else:
                dice.choice(targets.get(victim, [run])).kill()
            landed = True
        except (psutil.Error, IndexError, ProcessLookupError):
            time.sleep(0.001)
    status = run.wait(120)
    if victim in ("grader", "ctrl-c"):
        assert start(folder, out).wait(120) == 0
    else:
        assert status == 0
    alive = psutil.wait_procs(family, 10)[1]
    assert not [process for process in alive if process.status() != "zombie"]
    assert (folder / out / "grades.csv").read_bytes() == (folder / "quiet/grades.csv").read_bytes()
    assert not [*(folder / "tmp").iterdir(), *(folder / out).rglob("*.part")]
    return landed


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("busy")
    busy_class(folder, 30)
    assert grades(folder, "quiet")["s001"]["double"] == "1.5"
    return folder


@linux_only
@pytest.mark.parametrize("victim", ["grader", "server", "child", "ctrl-c", "second run"])
@pytest.mark.slow
def test_a_disturbed_run_ends_with_the_grades_of_a_quiet_one(busy, victim):
    disturb(busy, victim, victim, random.Random(victim))


@linux_only
@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_records_nothing_wrong(busy):
    small_files = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, -1))"
    assert "Error" in grader("submissions", "--out", "full", cwd=busy, prelude=small_files, status=3).stderr
    grader("submissions", "--out", "full", cwd=busy)
    assert grades(busy, "full") == grades(busy, "quiet")
