"""A real Dask scheduler and workers on loopback give the local run's grades, though a worker is killed."""

import json
import subprocess
import sys
import time

import pytest
from courses import doubling, small_course
from helpers import command, environment, grader, grades, result
from machines import NO_SANDBOX, linux_only
from sharing import sharing_course

pytestmark = [linux_only, pytest.mark.slow]


@pytest.fixture
def dask(tmp_path):
    started = []

    def start(*arguments, prelude=""):
        code = f"{prelude}\nfrom dask.__main__ import main; main()"
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        options += ["--scheduler-file", tmp_path / "scheduler.json"]
        env = environment(TMPDIR=str(tmp_path))
        started.append(
            subprocess.Popen(
                [sys.executable, "-c", code, *arguments, *options],
                env=env,
                cwd=tmp_path,
                stderr=subprocess.DEVNULL,
            )
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


def test_a_lost_worker_costs_no_grade_and_an_unconfined_one_is_refused(tmp_path, dask):
    bodies = ["return x * 2", "return x ** 2", "import time; time.sleep(0.03); return x"]
    course = small_course(
        tmp_path / "course", {f"s{n}.py": doubling(bodies[n % 3], f"# {n}") for n in range(45)}
    )
    (course / "config.yaml").write_text("title: Cluster")
    dask("scheduler", "--port", "0")
    workers = [dask("worker", "--no-nanny", "--nthreads", "2") for _ in range(2)]
    grader("submissions", "--out", "local", cwd=course)
    wait_for(
        lambda: (
            (tmp_path / "scheduler.json").exists() and (tmp_path / "scheduler.json").read_text().endswith("}")
        )
    )
    address = json.loads((tmp_path / "scheduler.json").read_text())["address"]

    run = subprocess.Popen(command("submissions", "--scheduler", address), cwd=course, env=environment())
    wait_for(lambda: len(list(course.glob("results/staff/*.json"))) > 5 or run.poll() is not None)
    assert run.poll() is None
    workers[0].kill()
    assert run.wait(120) == 0
    assert grades(course) == grades(course, "local")
    assert result(course, "s0")["isolation"] == "landlock+seccomp"

    sharing = sharing_course(tmp_path / "sharing")
    grader("submissions", "--scheduler", address, "--jobs", 1, cwd=sharing)
    assert [grades(sharing)["g_right"][id] for id in ("cost", "was_shared")] == ["1", "1"]
    assert [grades(sharing)["f_brings_other_data"][id] for id in ("cost", "was_shared")] == ["0", "0"]

    workers[1].kill()
    dask("worker", "--no-nanny", prelude=NO_SANDBOX)
    refusal = grader("submissions", "--scheduler", address, "--out", "open", cwd=course, status=3).stderr
    assert "cannot grade" in refusal and "could read" in refusal
