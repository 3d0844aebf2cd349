"""The kit: what is in it and what is not, how much it installs, and how a notebook sets it up."""

import email
import io
import json
import shutil
import zipfile
from importlib import metadata

import nbformat
import pytest
import yaml
from courses import FILES, RIGHT, small_course
from helpers import ROOT, grader, notebook, write
from jupyter_client import KernelManager
from machines import linux_only
from nbclient import NotebookClient
from students_python import StudentsPython, closure, files_of

from grader.release import wheel

ROWS = "a,b\n" + "31415,92653\n" * 3
MAGICS = (ROOT / "tests/samples/kit/right_with_magics.ipy").read_text("utf-8")


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def requirements(kit):
    """All that requirements.txt asks for, with the wheel's own needs in place of the wheel."""
    first, *others = (kit / "requirements.txt").read_text().splitlines()
    (text,) = (
        text for name, text in unzipped((kit / first).read_bytes()).items() if name.endswith("/METADATA")
    )
    return [*email.message_from_bytes(text).get_all("Requires-Dist"), *others]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """Of a course that uses only numpy and pandas. Two of its problems read one data file."""
    course = small_course(tmp_path_factory.mktemp("course"))
    also_reads = FILES["problems/double/problem.yaml"].replace("points: 2", "data: ../summed/table.csv")
    write(course, {"problems/summed/table.csv": ROWS, "problems/double/problem.yaml": also_reads})
    grader("release", "hw1", cwd=course)
    return course / "hw1"


def test_data_is_stored_once_and_the_zip_is_the_folder(kit):
    files = {name: content for name, content in contents(kit).items() if "__pycache__" not in name}
    assert [name for name, content in files.items() if b"31415,92653" in content] == ["table.csv"]
    assert unzipped(kit.with_suffix(".zip").read_bytes()) == files


@linux_only
def test_a_kit_adds_at_most_60_mb_to_numpy_and_pandas(kit):
    added = files_of(closure(requirements(kit)) - closure(["numpy", "pandas"]))
    own = unzipped(next(kit.glob("tools/*.whl")).read_bytes())
    with_bytecode = 3 * sum(map(len, own.values()))
    assert sum(path.stat().st_blocks * 512 for path in added) + with_bytecode < 60e6


@linux_only
@pytest.mark.slow
def test_a_check_needs_only_the_kits_requirements(kit, tmp_path):
    packages = closure([*requirements(kit), "pip"])
    assert packages.isdisjoint({"ipython", "matplotlib", "scipy", "scikit-learn", "flask"})
    student = StudentsPython(tmp_path / "venv", packages)
    copy = shutil.copytree(kit, tmp_path / "hw1")
    student.run("-m", "pip", "install", "--no-compile", "-r", "requirements.txt", cwd=copy)

    # The handout itself, set-up cell and all, with answers among magics, and with the kit's zip lying there.
    handout = nbformat.read(copy / "homework.ipynb", 4)
    handout.cells.insert(4, nbformat.v4.new_code_cell(MAGICS))
    handout.cells = [cell for cell in handout.cells if cell.source == MAGICS or "def " not in cell.source]
    nbformat.write(handout, copy / "homework.ipynb")
    shutil.copy(kit.with_suffix(".zip"), copy)
    printed = student.run("-m", "grader", "check", cwd=copy)
    assert "✓ double" in printed and "✓ summed" in printed

    script = f"import grader\n{RIGHT}\nresult = grader.check()\nprint(bool(result), result._repr_html_())"
    assert student.run("-c", script, cwd=copy).startswith("True")


@linux_only
@pytest.mark.slow
def test_one_cell_and_the_zip_set_up_a_notebook_on_a_hub(kit, tmp_path):
    student = StudentsPython(tmp_path / "venv", closure([*requirements(kit), "pip", "ipykernel"]))
    earlier_grader = {
        "grader/__init__.py": "",
        "grader-0.1.0.dist-info/METADATA": "Name: grader\nVersion: 0.1.0",
    }
    write(
        student.site, earlier_grader | {"grader-0.1.0.dist-info/RECORD": ",,\n".join([*earlier_grader, ""])}
    )
    home = write(tmp_path / "home", {"homework.ipynb": "my work so far"})
    set_up = nbformat.read(kit / "homework.ipynb", 4).cells[0].source
    cells = {
        "without the zip": set_up,
        "upload": f"import shutil\nshutil.copy({str(kit.with_suffix('.zip'))!r}, '.')",
        "with the zip": set_up,
        "answer": RIGHT,
        "check": "bool(grader.check()), len(open('table.csv').read())",
        "another kit": "!sed -i s/hw1/hw0/ tools/files.json",
        "beside another kit": set_up,
    }
    document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells.values())))
    manager = KernelManager()
    manager.kernel_spec.argv[0] = str(student.python)
    client = NotebookClient(document, km=manager, allow_errors=True, resources={"metadata": {"path": home}})
    client.execute(env=student.env | {"IPYTHONDIR": str(tmp_path), "PIP_NO_COMPILE": "0"}, cleanup_kc=True)
    outputs = {name: cell.outputs for name, cell in zip(cells, document.cells, strict=True)}
    assert "Upload hw1.zip" in outputs["without the zip"][0].text
    assert outputs["with the zip"] == []
    assert outputs["check"][0].data["text/plain"] == f"(True, {len(ROWS)})"
    assert "a folder of their own" in outputs["beside another kit"][0].evalue
    assert (home / "homework.ipynb").read_text() == "my work so far"


def test_a_student_is_told_what_is_wrong_with_the_kit(kit, tmp_path):
    write(tmp_path, {"hw.py": RIGHT, "config.yaml": "some: other tool"})
    refusal = grader("check", cwd=tmp_path, status=2).stderr
    assert "kit is not in" in refusal and "grader init" not in refusal
    copy = shutil.copytree(kit, tmp_path / "kit")
    write(copy, {"table.csv": ROWS.replace("a,b", "a;b")})
    assert "table.csv has been changed" in grader("check", cwd=copy, status=2).stderr
    write(copy, {"table.csv": ROWS.replace("\n", "\r\n").encode(), "homework.py": RIGHT})
    grader("check", cwd=copy)


def test_the_wheel_has_its_licences_and_a_version_that_follows_its_content(kit, monkeypatch):
    name, content = wheel.build_wheel()
    assert (kit / "tools" / name).read_bytes() == content
    licences = {
        path.rpartition("/")[2]: text for path, text in unzipped(content).items() if "/licenses/" in path
    }
    assert (
        licences["LICENSE"] == (ROOT / "LICENSE").read_bytes() and b"IPython" in licences["LICENSE-IPython"]
    )
    files = wheel._own_files()
    monkeypatch.setattr(wheel, "_own_files", lambda: files | {"grader/cli.py": b"changed"})
    assert wheel.build_wheel()[0] != name


LIBRARIES = {
    "config.yaml": """
        title: "Libraries: é"
        seed: s3cret-seed
        libraries: [sklearn, not-installed-here>=2]
        not_allowed: [statsmodels]
        before_each_cell: import random; random.seed(1)
    """,
    "problems/spread/solution.py": """
        import math

        def spread(df, power=271828):
            return df.a.max() - df.a.min()

        def show(df):
            import seaborn
            df.plot()
    """,
    "problems/spread/problem.yaml": """
        kind: code
        call: spread(df)
        cases: [{name: two, given: "df = pd.DataFrame({'a': [1, 4]})"}]
    """,
    "starter/.git/objects/ab": "a deleted solution",
    "starter/parts/.env": "a deleted solution",
    "starter/parts/extra.ipynb": notebook("import statsmodels", "%time import polars"),
    "starter/dropped.txt": "a hint that staff take back",
    "starter/requirements.txt": "tqdm\n",
}


@pytest.fixture(scope="module")
def released_twice(tmp_path_factory):
    """The course, its first kit's files, and what the second release printed."""
    course = write(tmp_path_factory.mktemp("libraries"), LIBRARIES)
    write(course, {"problems/gone/problem.yaml": "kind: answer\nanswer: 4", "kit.zip": "someone's own"})
    grader("release", "kit", cwd=course)
    first = contents(course / "kit")
    shutil.rmtree(course / "problems/gone")
    (course / "starter/dropped.txt").unlink()
    tried = dict.fromkeys(("homework.py", "answers.yaml", ".ipynb_checkpoints/hw.ipynb"), "tried out")
    write(course / "kit", tried | {"notes.txt": "mine", ".git/HEAD": "mine"})
    write(course, {"starter/homework.ipynb": first["homework.ipynb"]})
    return course, first, grader("release", "kit", cwd=course).stdout


def test_no_secret_comes_with_the_starter_files(released_twice):
    everything = b"".join(released_twice[1].values())
    assert b"deleted solution" not in everything and b"s3cret" not in everything


def test_the_references_default_arguments_stay_out(released_twice):
    files = released_twice[1]
    assert b"def spread(df, power=...):" in files["homework.py"]
    assert [name for name, content in files.items() if b"271828" in content] == []


def test_a_second_release_leaves_nothing_old_and_loses_nobodys_work(released_twice):
    course, first, printed = released_twice
    packed, files = unzipped((course / "kit.zip").read_bytes()), contents(course / "kit")
    assert first.keys() - files.keys() == {"dropped.txt", "answers.yaml", "problems/gone/checks.msgpack"}
    assert not (course / "kit/problems/gone").exists()
    assert files.keys() - packed.keys() == {"notes.txt", ".git/HEAD"} and ".git, notes.txt" in printed
    assert contents(course / "kit-earlier") == {
        "1-kit.zip": b"someone's own",
        **dict.fromkeys(["1-homework.py", "1-answers.yaml", ".ipynb_checkpoints/1-hw.ipynb"], b"tried out"),
    }


def test_a_kit_that_does_not_list_its_files_is_moved_aside_whole(kit, tmp_path):
    old = {"problems/double/checks.msgpack": "", "problems/double/data/old.csv": "1", ".hidden/key.py": "2"}
    grader("release", write(tmp_path / "hw1", old), cwd=kit.parent)
    assert contents(tmp_path / "hw1") == unzipped((tmp_path / "hw1.zip").read_bytes())
    assert set(contents(tmp_path / "hw1-earlier").values()) == {b"1", b"2"}


def test_every_notebook_starts_with_one_set_up_cell(released_twice):
    for name in ("homework.ipynb", "parts/extra.ipynb"):
        document = json.loads((released_twice[0] / "kit" / name).read_bytes())
        nbformat.validate(document)
        assert [n for n, cell in enumerate(document["cells"]) if "%run" in cell["source"]] == [0]


def test_libraries_and_public_settings_reach_the_kit_and_gradescope(released_twice):
    course = released_twice[0]
    assert yaml.safe_load((course / "kit/config.yaml").read_bytes()) == {
        "title": "Libraries: é",
        "not_allowed": ["statsmodels"],
        "before_each_cell": "import random; random.seed(1)",
    }
    assert (course / "kit/requirements.txt").read_text().splitlines()[1:] == [
        *("pytest", "matplotlib>=3.8", "not-installed-here>=2"),
        *("polars", "scikit-learn>=1.5", "seaborn", "tqdm"),
    ]
    grader("gradescope", "zip", cwd=course)
    packed = unzipped((course / "autograder.zip").read_bytes())
    pins = {f"{name}=={metadata.version(name)}" for name in ("seaborn", "polars", "scipy", "ipython")}
    assert pins | {"not-installed-here>=2"} <= set(packed["requirements.txt"].decode().splitlines())
    assert b"libseccomp2" in packed["setup.sh"] and "course/starter/parts/extra.ipynb" in packed
