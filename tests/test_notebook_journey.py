"""From a solved notebook to a handout, a student's check in a real kernel, and the official marks."""

import copy
import subprocess
import sys

import nbclient
import nbformat
import pytest
from helpers import ROOT, environment, grader, grades, problem, write
from msgspec import msgpack
from notebooks import cells_of, notebook_course, saved

from grader.grading.kit_layout import KitKey

SOLVED = (ROOT / "tests/samples/notebook/solved.py").read_text()
FILES = {
    "data/week1.csv": "town,kg\nAyr,1\nWick,3\n",
    "data/week2.csv": "town,kg\nAyr,2\nAyr,240\n",
    "week3.csv": "town,kg\nSECRET town,7\n",
    "data/unused.csv": "a\n1\n",
    "rates.csv": "town,rate\nAyr,3\nWick,5\n",
    "heavy.csv": "left by the instructor's last run\n",
    "labels.py": "def tidy(town):\n    return town.strip().title()\n",
    "images/the depot.png": b"a picture",
    "images/worked.png": b"the answer",
    "config.yaml": "title: Parcels\nseed: s3cret-seed\nnotebook: hw.ipynb\nreveal: solutions\n",
    "problems/double/problem.yaml": "kind: code\ncall: double(4)\n",
    "problems/double/solution.py": "def double(x):\n    return 2 * x\n",
}
RIGHT = {
    "heavy = ...": "heavy = parcels.query('kg > 2')",
    "heavy_kg = ...": "heavy_kg = sum(heavy['kg'])",
    "    ...": "    return kg * dict(pd.read_csv('rates.csv').values)[tidy(town)]",
    "rounding = ...": "rounding = 'a'\ndouble = lambda x: x + x",
    "*Write your answer here.*": "It is pulled up by one parcel.",
}
WRONG = {"    ...": "    return {'Ayr': 3, 'Wick': 5}[tidy(town)]", "rounding = ...": "rounding = 'b'"}


def filled_in(handout, answers):
    notebook = copy.deepcopy(handout)
    for cell in notebook.cells:
        cell.source = "\n".join(answers.get(line, line) for line in cell.source.split("\n"))
    return notebook


def run_in_a_kernel(notebook, folder):
    """What each cell showed, by its first line."""
    client = nbclient.NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}})
    client.execute(env=environment())
    return {
        cell.source.split("\n")[0]: "".join(
            output.get("text") or output.get("evalue") or output.data["text/plain"] for output in cell.outputs
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = notebook_course(tmp_path_factory.mktemp("journey") / "course", SOLVED, FILES)
    cells = cells_of(SOLVED)
    cells[0].attachments = {"shown.png": {"image/png": "c2hvd24="}}
    cells[-3].attachments = {"secret.png": {"image/png": "SECRETIMAGE="}}
    cells[3].outputs = [nbformat.v4.new_output("stream", text="SECRET output")]
    cells[3].metadata = {"note": "SECRET note"}
    write(folder, {"hw.ipynb": saved(cells, widgets={"state": "SECRET widget"})})
    assert "holds the whole answer to heavy, since" in grader("release", "../kit", cwd=folder).stdout
    return folder


@pytest.fixture(scope="module")
def handout(course):
    return nbformat.read(course.parent / "kit/hw.ipynb", nbformat.NO_CONVERT)


def test_the_handout_keeps_the_story_and_every_question(handout):
    nbformat.validate(handout)
    text = "\n".join(cell.source for cell in handout.cells)
    for kept in (
        "A depot weighed",
        "%matplotlib inline",
        "round(2.5)",
        "three",
        "misleading",
        "That is all.",
    ):
        assert kept in text
    for id in ("heavy", "heavy_kg", "price", "rounding"):
        assert f'grader.check("{id}")' in text
    assert [list(cell.attachments) for cell in handout.cells if "attachments" in cell] == [["shown.png"]]


def test_the_kit_has_the_files_that_the_notebook_uses_and_no_secret(course):
    kit = course.parent / "kit"
    files = {path.relative_to(kit).as_posix(): path for path in kit.rglob("*") if path.is_file()}
    used = {"data/week1.csv", "data/week2.csv", "rates.csv", "labels.py", "images/the depot.png"}
    assert files.keys() & FILES.keys() == {*used, "config.yaml"}
    secrets = ["SECRET", "SOLUTION", "%%problem", "86753", "s3cret", "kg > 2", "kg.sum", "piano", "Halves"]
    for name in files.keys() - {name for name in files if name.endswith(".whl")}:
        assert [secret for secret in secrets if secret.encode() in files[name].read_bytes()] == [], name
    assert "matplotlib" in files["requirements.txt"].read_text()  # for `%matplotlib inline` alone
    assert (course / "heavy.csv").read_text() == FILES["heavy.csv"]


def test_the_kit_has_no_value_of_a_hidden_case_and_nothing_for_follow_through(course):
    paths = course.parent.glob("kit/problems/*/checks.msgpack")
    keys = {path.parent.name: msgpack.decode(path.read_bytes(), type=KitKey).key for path in paths}
    with_values = {
        id: [keys[id].cases[trial.case].name for trial in keys[id].trials]
        for id in ("heavy", "heavy_kg", "price")
    }
    assert with_values == {"heavy": ["the table"], "heavy_kg": [], "price": ["to Ayr"]}
    for key in map(keys.get, with_values):
        assert not (key.reference or key.solution or key.uses_earlier or any(each.data for each in key.cases))


def test_a_student_checks_in_a_kernel_and_gets_the_official_marks(course, handout):
    hasty = filled_in(handout, RIGHT | WRONG)
    shown = run_in_a_kernel(hasty, course.parent / "kit")
    assert "✓" in shown['grader.check("heavy")']
    assert "The rate is for each kilogram." in shown['grader.check("price")']

    students = {"ada": filled_in(handout, RIGHT), "hasty": hasty, "blank": handout}
    write(
        course,
        {f"submissions/{name}.ipynb": nbformat.writes(work).encode() for name, work in students.items()},
    )
    grader("submissions", cwd=course)
    ids = ["heavy", "heavy_kg", "price", "rounding", "why", "double"]
    assert {student: [row[id] for id in ids] for student, row in grades(course).items()} == {
        "ada": ["2", "1", "3", "1", "", "1"],
        "hasty": ["2", "1", "0", "0", "", "0"],
        "blank": ["0", "0", "0", "0", "", "0"],
    }
    why = problem(course, "ada", "why", staff=True)
    assert why["work"] == "It is pulled up by one parcel."
    assert "One piano" in why["rubric"]
    handed_back = b"".join(path.read_bytes() for path in course.glob("results/students/*"))
    assert b"piano" not in handed_back and b"Halves go to" in handed_back  # other solutions are revealed
    assert not problem(course, "blank", "why", staff=True).get("work")


def test_a_problem_cell_tries_its_cases_in_the_authors_kernel(tmp_path):
    """Nothing has been saved, and there is no course yet."""
    write(tmp_path, {"kg.csv": "kg\n1\n3\n"})
    cells = cells_of("""
        # %%
        import grader
        weights = [int(line) for line in list(open("kg.csv"))[1:]]
        # %%
        load = sum(weights  # a slip that the author then mends
        # %%
        load = sum(weights)
        # %%
        %%problem load
        # %%
        %%problem twice
        call: 2 * load
        cases: [{name: by hand, expect: 9}]
    """)
    shown = run_in_a_kernel(nbformat.v4.new_notebook(cells=cells), tmp_path)
    assert shown["%%problem load"].split()[-1] == "4"
    assert "cell 5, line 3: the reference disagrees with `expect`" in shown["%%problem twice"]


def test_importing_the_grader_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import grader; print(set(sys.modules) - before)"
    done = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True, text=True)
    assert done.stdout.strip() == "{'grader'}"


def test_release_stops_at_answers_left_in_and_names_their_cells(tmp_path):
    grader("init", tmp_path, "--notebook", "--empty", cwd=tmp_path)
    notebook = nbformat.read(tmp_path / "hw.ipynb", 4)
    notebook.cells += cells_of("""
        # %%
        lowest = wages.min()
        # %%
        %%problem lowest
        # %%
        gap = wages.max() - typical  # The blank handout earns nothing here, since `typical` is blank.
        # %%
        %%problem gap
        # %%
        letter = "a"
        # %%
        %%problem letter
        kind: answer
        answer: a
        # %%
        count = len(wages)
        # %%
        %%problem count
        # GIVEN
    """)
    nbformat.write(notebook, tmp_path / "hw.ipynb")
    _, *faults = grader("release", "kit", cwd=tmp_path, status=2).stderr.splitlines()
    assert [fault.partition(". ")[0] for fault in faults] == [
        "hw.ipynb, cell 10: the blank handout earns 1 of 1 for `lowest`",
        "hw.ipynb, cell 12: the answer to `gap` would be handed out",
        "hw.ipynb, cell 14: the blank handout earns 1 of 1 for `letter`",
    ]
    assert not (tmp_path / "kit").exists()


def test_a_live_check_points_at_the_right_cell_and_gives_no_number_of_a_plot(tmp_path):
    solved = """
        # %%
        import pandas as pd
        trips = pd.DataFrame({"km": [1.25, 7.75]})  # SOLUTION
        # %%
        %%problem first
        cases: [{name: the table, call: trips}]
        # %%
        trips_copy = trips.copy()  # SOLUTION
        # %%
        %%problem second
        cases: [{name: the copy, call: trips_copy}]
        # %%
        trips["m"] = trips.km * 1000  # SOLUTION
        bars = trips.km.plot.bar()  # SOLUTION
        # %%
        %%problem third
        cases: [{name: metres, call: trips.m}, {name: bars, call: bars, compare: plot}]
        # %%
        %%problem plot
        # GIVEN
        cases: [{name: bars, call: bars, compare: plot}]
    """
    grader("release", "../kit", cwd=notebook_course(tmp_path / "course", solved, {}))
    cells = [
        "import grader, pandas as pd\ntrips = pd.DataFrame({'km': [1.25, 7.75]})",
        "grader.check('second')  # not started",
        "trips_copy = trips.cpy()",
        "grader.check('second')  # after an error",
        "trips['m'] = trips.km * 100\nbars = trips.m.plot.bar()",
        "grader.check('third')",
        "grader.check('plot')",
    ]
    work = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    shown = list(run_in_a_kernel(work, tmp_path / "kit").values())
    assert "`trips_copy` is not defined in any cell that you have run" in shown[1]
    assert "`trips_copy` has no value: the code at Cell In[3], line 1" in shown[3]
    assert "your answer starts at Cell In[5], line 1" in shown[5]
    assert "a bar has the wrong length" in shown[6] and "1.25" not in shown[6]


def test_a_plot_of_a_wrong_table_follows_through_however_it_is_drawn(tmp_path):
    solved = """
        # %%
        import matplotlib.pyplot as plt
        import pandas as pd
        km = pd.Series({"Ayr": 2, "Wick": 5}) * 2  # SOLUTION
        # %%
        %%problem km
        # %%
        fig, ax = plt.subplots()
        ax.bar(km.index, km)  # SOLUTION
        # %%
        %%problem bars
        call: fig
        compare: plot
    """
    course = notebook_course(tmp_path / "course", solved, {})
    slip = "import matplotlib.pyplot as plt\nimport pandas as pd\nkm = pd.Series({'Ayr': 2, 'Wick': 5})"
    plots = {
        "on_axes": "fig, ax = plt.subplots()\nkm.plot.bar(ax=ax)",
        "current": "plt.bar(km.index, km)\nfig = plt.gcf()",
        "own_slip": "plt.bar(km.index, km + 1)\nfig = plt.gcf()",
        "blank": "fig, ax = plt.subplots()\n...",
    }
    for name, plot in plots.items():
        cells = list(map(nbformat.v4.new_code_cell, [slip, plot]))
        write(course, {f"submissions/{name}.ipynb": saved(cells)})
    grader("submissions", cwd=course)
    marks = {student: row["bars"] for student, row in grades(course).items()}
    assert marks == {"on_axes": "1", "current": "1", "own_slip": "0", "blank": "0"}
    assert "km + 1" in problem(course, "own_slip", "bars")["work"]
