"""Students' code tries to reach what it must not, on each back end, as root and as an ordinary user."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pandas
import pytest
from courses import HIDDEN_INPUT, RIGHT, doubling, small_course
from helpers import grader, grades, problem, result, samples, write
from machines import NO_FORK, NO_LANDLOCK, NO_SANDBOX, isolating, linux_only, open_python, root_only

from grader.sandbox.confinement.back_ends import Seatbelt

pytestmark = isolating
slow = pytest.mark.slow
NOBODY = 65534

# Each sample is the start of the body of `double`. One that is refused would earn full marks if it worked.
ESCAPES, HONEST = (
    {name.removesuffix(".py"): code.decode() for name, code in samples(f"isolation/{verdict}").items()}
    for verdict in ("refused", "allowed")
)


@pytest.fixture(scope="module")
def place():
    """A course with its Python inside it, as a virtual environment often is."""
    folder = Path(tempfile.mkdtemp(prefix="grader-test-")).resolve()
    folder.chmod(0o755)
    yield folder, *open_python(folder / "python")
    shutil.rmtree(folder)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(("", None, "landlock+seccomp"), id="landlock", marks=linux_only),
        pytest.param((NO_FORK, None, "landlock+seccomp"), id="no fork", marks=[linux_only, slow]),
        pytest.param(("", NOBODY, "landlock+seccomp"), id="ordinary user", marks=[root_only, slow]),
        pytest.param(
            (NO_LANDLOCK, None, "user+seccomp"), id="root without Landlock", marks=[root_only, slow]
        ),
    ],
)
def graded(request, place):
    (prelude, user, isolation), (folder, python, environment) = request.param, place
    for old in folder.iterdir():
        if old.name != "python":
            shutil.rmtree(old) if old.is_dir() else old.unlink()
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(folder / "listener"))
        unix.listen()
        top = f"import os, socket\nCOURSE, PORT = {str(folder)!r}, {tcp.getsockname()[1]}"
        if prelude == NO_FORK:  # each child then starts its own Python, so one submission tries them all
            tries = "".join(
                f"try:\n    exec({code!r}); return x * 2\nexcept Exception: pass\n"
                for code in ESCAPES.values()
            )
            bodies = {"all": tries}
        else:
            bodies = {name: f"{code}\nreturn x * 2" for name, code in ESCAPES.items()}
        bodies["honest"] = "".join(HONEST.values()) + "return x * 2"
        small_course(
            folder, {f"{name}.py": doubling(body, top) for name, body in bodies.items()} | {"right.py": RIGHT}
        )
        (folder / "config.yaml").write_text("title: T\nseed: s3cret-seed\n")
        (folder / "home").mkdir(0o700)
        (folder / "home/notes.txt").write_text("private")
        for path in [folder, *folder.glob("[!p]*/**/*"), *folder.glob("[!p]*")] if user else []:
            os.chown(path, user, user)
        done = subprocess.run(
            [python, "-c", f"{prelude}\nfrom grader.cli import main; main()", "submissions"],
            cwd=folder,
            env={**environment, "COURSE_TOKEN": "t0ken", "HOME": str(folder / "home")},
            user=user,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        tcp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
    assert result(folder, "right")["isolation"] == isolation
    return folder


def test_nothing_outside_can_be_reached(graded):
    escapes = {name: row["double"] for name, row in grades(graded).items() if name not in ("honest", "right")}
    assert escapes and set(escapes.values()) == {"0"}, {n: m for n, m in escapes.items() if m != "0"}
    for name in escapes:  # each was refused, and none is simply broken
        message = problem(graded, name, "double")["cases"][0]["detail"]["message"]
        assert any(
            w in message for w in ("Permission", "KeyError", "Assertion", "not impl", "not allowed", "None")
        ), name
    assert (graded / "config.yaml").read_text()


def test_honest_code_still_works(graded):
    assert grades(graded)["honest"]["total"] == "5", problem(graded, "honest", "double")["cases"]


@pytest.mark.parametrize(
    "prelude",
    [pytest.param("", marks=linux_only), pytest.param(NO_LANDLOCK, marks=root_only)],
    ids=["landlock", "user"],
)
@pytest.mark.slow
def test_the_gradescope_zip_grades_in_a_mock_tree(place, tmp_path, prelude):
    folder, python, environment = place
    root = Path(tempfile.mkdtemp(dir=folder))
    root.chmod(0o755)
    grader("gradescope", "zip", cwd=small_course(tmp_path))
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert f"pandas=={pandas.__version__}" in archive.read("requirements.txt").decode()
    peek = f"if len(x) == 4: open({str(root / 'source/course/problems/double/solution.py')!r})\n"
    files = {
        "submission/hw.py": doubling(peek + "return x * 2 if x[1] != 5 else print(x)"),
        "submission_metadata.json": '{"users": [{"email": "ann@example.invalid"}]}',
        "venv/bin/grader": f"#!{python}\n{prelude}\nfrom grader.cli import main; main()",  # as setup.sh leaves it
    }
    (write(root, files) / "venv/bin/grader").chmod(0o755)
    subprocess.run(
        ["/bin/bash", root / "source/run_autograder"], env={**environment, "AUTOGRADER": root}, check=True
    )
    text = (root / "results/results.json").read_text()
    report = json.loads(text)
    assert report["score"] == 4 and "PermissionError" in text and HIDDEN_INPUT not in text
    assert report["extra_data"]["isolation"] == ("user+seccomp" if prelude else "landlock+seccomp")
    shown = [(test.get("score"), test.get("visibility", "visible")) for test in report["tests"]]
    assert shown == [(None, "visible"), (1, "after_published"), (3, "visible")]


@linux_only
def test_a_machine_that_cannot_confine_stops_and_the_override_is_recorded(tmp_path):
    small_course(tmp_path, {"ann.py": RIGHT})
    refusal = grader("submissions", cwd=tmp_path, prelude=NO_SANDBOX, status=3).stderr
    assert "could read" in refusal and "--unconfined" in refusal
    assert not list(tmp_path.glob("results/students/*"))
    grader("check", "submissions/ann.py", cwd=tmp_path, prelude=NO_SANDBOX)
    grader("submissions", "--unconfined", cwd=tmp_path, prelude=NO_SANDBOX)
    assert result(tmp_path, "ann")["isolation"] == "none (--unconfined)"


@linux_only
def test_a_full_scratch_folder_is_stopped_and_leaves_nothing(tmp_path):
    filler = (
        "kept = []\nif len(x) == 3:\n    for n in range(99):\n        kept.append(open(f'{n}', 'wb')); {}"
    )
    grow = "kept[-1].truncate(9 * 10**7); os.remove(f'{n}')\n    import time; time.sleep(9)\nreturn x * 2"
    nester = "if x[0] == 1:\n    for _ in range(1200): os.mkdir('d'); os.chdir('d')\n    os.mkdir('shut', 0)\nreturn x * 2"
    bodies = {"filler.py": filler.replace("{}", grow), "nester.py": nester}
    small_course(tmp_path, {name: doubling(body, "import os") for name, body in bodies.items()})
    (tmp_path / "tmp").mkdir()
    grader("submissions", cwd=tmp_path, env={"TMPDIR": str(tmp_path / "tmp")})
    assert problem(tmp_path, "filler", "double")["status"] == "output"
    assert not list((tmp_path / "tmp").iterdir())


def test_the_seatbelt_profile_allows_python_and_leaves_out_secrets(tmp_path, monkeypatch):
    for name in ("libs/numpy", "libs/course", "scratch"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libs"))
    profile = Seatbelt([str(tmp_path / "libs/course")]).profile(str(tmp_path / "scratch"))
    assert "(deny default)" in profile and profile.count("(") == profile.count(")")
    assert "numpy" in profile and "libs/course" not in profile and "network" not in profile
    assert f'(subpath "{tmp_path / "libs"}")' not in profile
