"""A mark is what Jupyter gives where the question ends, whatever else is graded."""

import json
import os
import shutil
import subprocess
import sys

import nbclient
import nbformat
import psutil
import pytest
import running
from helpers import command, environment, grader, grades, notebook, problem, result, write
from machines import isolating, linux_only, root_only
from running import SAMPLES, answers, assert_verdict, flags

pytestmark = isolating
NEEDS_A_LIBRARY = "weight-unmarked_missing_library"


@pytest.fixture(scope="module")
def parcels(tmp_path_factory):
    folder = running.set_up("parcels", tmp_path_factory.mktemp("parcels"))
    opening = (folder / "opening.ipy").read_text()
    adds_up = notebook(opening, "total = pd.read_csv('mine.csv', nrows=5).kg.sum()")
    postage = (folder / "problems/postage/solution.py").read_text()
    write(folder / "submissions", {
        "latin.py": f"# coding: latin-1\ncafé = 3\n{postage}".replace("3 *", "café *").encode("latin-1"),
        "wide.py": postage.encode("utf-16"),
        "marked.ipynb": notebook(postage).encode("utf-8-sig"),
        "large/hw.ipynb": adds_up,
        "large/postage.py": postage,
        "large/mine.csv": (folder / "parcels.csv").read_bytes(),
        "many/answer.py": postage,
        **{f"many/note_{number}.py": "pass" for number in range(200)},
    })  # fmt: skip
    os.truncate(folder / "submissions/large/mine.csv", 60_000_000)
    (folder / "told").write_text(grader("submissions", cwd=folder).stderr)
    return folder


@pytest.mark.parametrize("student", answers("parcels"))
def test_a_notebook_gets_the_verdict_in_its_name(parcels, student):
    assert_verdict(parcels, student)


@pytest.mark.parametrize("student", ["latin", "wide", "marked"])
def test_a_file_is_read_in_its_own_encoding(parcels, student):
    assert grades(parcels)[student]["postage"] == "1"


@pytest.mark.parametrize(("name", "reason"), [("marimo", "marimo export ipynb"), ("quarto", "quarto.qmd")])
def test_a_student_is_told_which_format_cannot_be_read(parcels, name, reason):
    assert reason in json.dumps(result(parcels, f"postage-unmarked_{name}"))


def test_one_name_answers_two_questions(parcels):
    marks = grades(parcels)
    assert marks["most-full_one_name_for_two_questions"]["least"] == "1"
    assert marks["most-zero_flagged_answers_swapped"]["least"] == "0"


def test_a_data_file_that_is_too_large_withholds_only_the_marks_that_need_it(parcels):
    assert [grades(parcels)["large"][id] for id in ("weight", "postage", "heavy")] == ["", "1", "0"]
    assert "mine.csv" in flags(parcels, "large", "weight")[0]["message"]


def test_an_answer_past_the_200th_file_is_not_a_zero(parcels):
    assert grades(parcels)["many"]["postage"] == ""
    assert "200" in json.dumps(result(parcels, "many", staff=True)["flags"])


def test_staff_are_told_once_what_to_install(parcels):
    told = (parcels / "told").read_text()
    assert told.count("imports absent_scales") == 1 and "absent_plotter" not in told
    assert grades(parcels)[NEEDS_A_LIBRARY]["heavy"] == "0"


def test_a_missing_library_is_graded_when_it_appears(tmp_path):
    course = running.set_up("parcels", tmp_path / "course", [NEEDS_A_LIBRARY])
    library = write(tmp_path / "library", {"absent_scales.py": "def weigh(table): return table.kg.sum()"})

    def mark(prelude=""):
        grader("submissions", "--only", "weight", cwd=course, prelude=prelude)
        return grades(course)[NEEDS_A_LIBRARY]["weight"]

    assert mark() == ""
    assert mark(f"import site; site.ENABLE_USER_SITE, site.USER_SITE = True, {str(library)!r}") == "1"


@root_only
def test_a_full_disk_leaves_no_mark_on_the_answers_that_it_reached(tmp_path):
    course = running.set_up("parcels", tmp_path / "course", [])
    opening = (course / "opening.ipy").read_text()
    for student, path in answers("disk").items():
        write(
            course, {f"submissions/{student}.ipynb": notebook(opening, *running.cells_in(path.read_text()))}
        )
    (small := tmp_path / "small").mkdir()
    on_small_disk = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs -o size=4m tmpfs "$TMPDIR" && "$@"', "sh"]
    env = environment(TMPDIR=str(small))
    if subprocess.run([*on_small_disk, "true"], env=env).returncode:
        pytest.skip("needs a mount namespace")
    grade = command("submissions", "--only", "weight", "--jobs", 1)
    done = subprocess.run([*on_small_disk, *grade], cwd=course, env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    for student in answers("disk"):
        assert_verdict(course, student)
    assert "Free some space" in flags(course, "weight-unmarked_saving_an_array", "weight")[0]["message"]


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    folder = running.set_up("rules", tmp_path_factory.mktemp("rules"))
    shutil.copytree(SAMPLES / "rules/two_files", folder / "submissions/two_files")
    grader("submissions", "--jobs", 1, cwd=folder)
    return folder


@pytest.mark.parametrize("student", answers("rules"))
def test_no_other_problem_or_classmate_moves_a_mark(rules, student):
    assert_verdict(rules, student)


def test_other_problems_do_not_choose_the_file_that_is_graded(rules):
    assert [grades(rules)["two_files"][id] for id in ("halve", "double")] == ["1", "1"]
    assert flags(rules, "two_files", "halve")[0]["kind"] == "ambiguous"


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    folder = running.set_up("chains", tmp_path_factory.mktemp("chains"))
    grader("submissions", cwd=folder)
    return folder


@pytest.mark.parametrize("student", answers("chains"))
def test_an_answer_earns_what_its_own_work_does(chains, student):
    assert_verdict(chains, student)


def test_the_kits_script_lets_a_later_answer_change_a_table(chains):
    grader("release", "kit", cwd=chains)
    script = (chains / "kit/homework.py").read_text()
    script = script.replace("squares = ...", "squares = np.arange(9) ** 2")
    script = script.replace("summed = ...", "squares = squares.cumsum()\nsummed = squares[-1]")
    write(chains, {"mine/ann.py": script})
    grader("mine", "--only", "squares,summed", "--out", "scripts", cwd=chains)
    assert grades(chains, "scripts")["ann"]["total"] == "2"


def test_a_new_problem_that_reuses_a_name_has_the_earlier_one_graded_again(tmp_path):
    student = "odd-zero_flagged_only_the_next_question_is_answered"
    problems = running.set_up("chains", tmp_path, [student]) / "problems"
    (problems / "prime").rename(problems / "_prime")
    grader("submissions", "--only", "odd", cwd=tmp_path)
    assert grades(tmp_path)[student]["odd"] == "1"
    (problems / "_prime").rename(problems / "prime")
    grader("submissions", "--only", "odd", cwd=tmp_path)
    assert_verdict(tmp_path, student)


def test_a_follow_through_that_runs_out_of_time_is_not_a_zero(tmp_path):
    student = "predict-full_flagged_after_a_blank_fit"
    running.set_up("chains", tmp_path, [student])
    no_time_for_a_second_run = """
from grader.execution import confined
def check_time(session, share):
    if session.program.altered:
        raise confined._OutOfTime
confined._Session.check_time = check_time"""
    grader("submissions", "--only", "predict", cwd=tmp_path, prelude=no_time_for_a_second_run)
    assert grades(tmp_path)[student]["predict"] == ""


def test_other_problems_hidden_inputs_do_not_fill_the_memory_limit(tmp_path):
    spec = {"kind": "code", "cases": [{"name": "large", "given": "x = np.ones(1_000_000)", "hidden": True}]}
    files = {"config.yaml": "title: Large\nlimits: {memory_mb: 24}", "submissions/ann.py": "import numpy\n"}
    for id in "abcdefg":
        solution = f"def {id}(x):\n    return (x * 2).sum()\n"
        files |= {f"problems/{id}/problem.yaml": json.dumps(spec | {"call": f"{id}(x)"})}
        files |= {
            f"problems/{id}/solution.py": solution,
            "submissions/ann.py": files["submissions/ann.py"] + solution,
        }
    grader("submissions", cwd=write(tmp_path, files))
    assert grades(tmp_path)["ann"]["total"] == "7"


# Counts the times that the grader waited for a statement that mentions `endless`.
COUNTING_WAITS = """
from grader.execution import confined
exchange = confined.Connection.exchange
def counted(self, requests):
    done = 0
    try:
        for outcome in exchange(self, requests):
            yield outcome
            done += 1
    except confined.Stopped:
        with open("waits", "ab") as file:
            file.write(b"." * (b"endless" in requests[done].message))
        raise
confined.Connection.exchange = counted
"""


@pytest.fixture(scope="module")
def limits(tmp_path_factory):
    folder = running.set_up("limits", tmp_path_factory.mktemp("limits"))
    (folder / "tmp").mkdir()
    grader("submissions", cwd=folder, prelude=COUNTING_WAITS, env={"TMPDIR": str(folder / "tmp")})
    return folder


@linux_only
@pytest.mark.parametrize("student", answers("limits"))
def test_a_limit_costs_only_what_it_stopped_and_is_flagged(limits, student):
    assert_verdict(limits, student)


def test_a_stopped_cell_is_waited_for_at_most_twice(limits):
    assert len((limits / "waits").read_bytes()) in (1, 2)
    assert grades(limits)["week-zero_flagged_endless_cell"]["hours"] == "1"  # by follow-through


@linux_only
def test_no_copy_of_a_notebook_outlives_the_run(limits):
    ours = [each for each in psutil.process_iter(["cwd"]) if str(limits / "tmp") in (each.info["cwd"] or "")]
    assert not psutil.wait_procs(ours, timeout=10)[1]


def test_a_default_limit_is_ten_times_what_the_reference_needs_and_the_authors_limit_rules(tmp_path):
    work = (SAMPLES / "limits/opening.ipy").read_text() + "\ndef slow():\n    return work({})\n"
    spec = "kind: code\ncall: slow()\n"
    write(tmp_path, {
        "config.yaml": "title: Slow",
        "problems/default/problem.yaml": spec,
        "problems/stated/problem.yaml": spec + "limits: {cpu_seconds: 0.4}",
        **{f"problems/{id}/solution.py": work.format(0.15) for id in ("default", "stated")},
        "submissions/ann.py": work.format(1.25),
    })  # fmt: skip
    grader(
        "submissions", cwd=tmp_path, prelude="from grader.kinds.code import limits; limits.CALL_SECONDS = 1"
    )
    assert [problem(tmp_path, "ann", id)["status"] for id in ("default", "stated")] == ["passed", "time"]


@pytest.fixture(scope="module")
def kit(rules):
    grader("release", "kit", cwd=rules)
    return rules / "kit"


def test_a_check_leaves_a_real_kernel_as_it_found_it(kit):
    meddling = (SAMPLES / "kernel/meddling.ipy").read_text()
    checking = "before = state()\nassert grader.check('halve')\nafter = state()"
    cells = [
        f"{meddling}\n{checking}",
        "print([pair for pair in zip(before, after) if len(set(pair)) > 1][:3])",
    ]
    document = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, ["before = after = 0", *cells]))
    )
    nbclient.NotebookClient(document, resources={"metadata": {"path": kit}}).execute(env=environment())
    assert document.cells[-1].outputs[0].text == "[]\n"


def test_display_is_harmless_where_ipython_is_not_installed(tmp_path):
    """The installed IPython is hidden from the finder that would look for it."""
    hidden = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name.startswith("IPython") else find(name, *rest)
from grader.sandbox.child import jupyter
jupyter.imitate()
"""
    code = hidden + (SAMPLES / "kernel/displaying.ipy").read_text()
    done = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("drawn\n", "")
