"""`grader import`, on small made-up sources, and work done on the old tools' handouts."""

import json
import re

import pytest
import yaml
from helpers import ROOT, grader, grades, notebook, problem, write
from machines import isolating

from grader.assignment.importers.importing import import_source
from grader.assignment.importers.writing import course_files
from grader.errors import UsageError

SAMPLES = ROOT / "tests/samples/importing"
CHECKS = "def check_even(n):\n    assert n % 2 == 0"
pytestmark = isolating


def cells_of(text):
    """A cell starts with `--- KIND`, then nbgrader's metadata if it has any. `=> TEXT` is its saved output."""
    cells = []
    for kind, role, body in re.findall(r"(?ms)^--- (\w+) ?([^\n]*)\n(.*?)(?=^--- |\Z)", text):
        source, _, output = body.rstrip("\n").partition("\n=> ")
        cell = {
            "cell_type": kind,
            "source": source,
            "metadata": {"nbgrader": json.loads(role)} if role else {},
        }
        shown = {"output_type": "execute_result", "data": {"text/plain": output}}
        cells.append(cell | {"outputs": [shown] if output else []})
    return cells


def sample(name):
    return cells_of((SAMPLES / f"{name}.txt").read_text("utf-8"))


def filled_in(handout, answers, is_blank):
    answers = iter(sample(answers))
    return notebook(
        *(cell | {"source": next(answers)["source"]} if is_blank(cell) else cell for cell in handout)
    )


def sources(path):
    return ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]


def specs(cells):
    found = [cell.split("\n", 1) for cell in cells if cell.startswith("%%problem")]
    return {first.split()[1]: yaml.load(body, yaml.BaseLoader) for first, body in found}


def marks(course, student, ids):
    return [float(grades(course)[student][id]) for id in ids.split()]


@pytest.fixture(scope="module")
def otter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    files = {"parcels.csv": "kg\n1\n2\n8.5\n", "van.png": b"png", "unrelated.txt": "x"}
    write(folder, files | {"hw.ipynb": notebook(*sample("otter_source"))})
    said = grader("import", "hw.ipynb", "course", cwd=folder).stdout
    for name in ("right", "partly_right", "equal_to_everything"):
        work = filled_in(sample("otter_handout"), f"otter_{name}", lambda cell: cell["source"] == "ANSWER")
        write(folder, {f"course/submissions/{name}.ipynb": work})
    grader("submissions", cwd=folder / "course", status=None)
    return folder / "course", said


@pytest.fixture(scope="module")
def nbgrader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbgrader")
    source = sample("nbgrader_source")
    write(folder, {"source/ps/hw.ipynb": notebook(*source), "source/ps/checks.py": CHECKS})
    write(folder, {"autotests.yml": (SAMPLES / "autotests.yml").read_bytes()})
    said = grader("import", "source/ps/hw.ipynb", "course", cwd=folder).stdout
    handout = [
        cell | {"source": re.sub(r"(?s)### BEGIN HIDDEN.*END HIDDEN TESTS", "", cell["source"])}
        for cell in source
    ]
    for name in ("right", "partly_right"):
        work = filled_in(handout, f"nbgrader_{name}", lambda cell: re.search(r"'a\d'", str(cell["metadata"])))
        write(folder, {f"course/submissions/{name}.ipynb": work})
    grader("submissions", cwd=folder / "course", status=None)
    return folder / "course", said


def test_work_on_otters_handout_gets_otters_points(otter):
    course, _ = otter
    assert marks(course, "right", "q1 q2 q3") == [4, 4, 2]
    assert marks(course, "partly_right", "q1 q2 q3") == [1, 2, 0]
    assert "far heavier" in problem(course, "right", "why", staff=True)["work"]


def test_values_are_judged_outside_the_students_process(otter):
    assert marks(otter[0], "equal_to_everything", "q1 q2 q3") == [0, 0, 0]


def test_the_table_accounts_for_everything_and_ends_with_the_proof(otter):
    _, said = otter
    assert re.search(r"^q2 +4 +3 +1 +3$", said, re.MULTILINE)
    assert re.search(r"^why +5 +1$", said, re.MULTILINE)
    assert "scales the total to 100" in said
    assert "cell 5 of the source fails" in said
    assert "Of 10 points that are marked automatically, the source earns 10 and an empty notebook 0." in said


def test_the_course_is_readable_and_holds_only_the_files_that_it_needs(otter):
    course, _ = otter
    cells = sources(course / "hw.ipynb")
    assert specs(cells)["q1"]["cases"] == [
        {
            "name": "test 1",
            "weight": "0",
            "call": "answer",
            "test": "isinstance(value, float)",
            "hint": "Give one number.",
        },
        {"name": "test 2", "weight": "1", "call": "answer", "test": "1 < value < 10"},
        {"name": "test 3", "hidden": "true", "weight": "3", "call": "round(answer, 2)", "expect": "3.83"},
    ]
    assert not re.search("otter|for the staff", "".join(cells))
    assert (course / "van.png").is_file() and not (course / "unrelated.txt").exists()


def test_the_new_handout_holds_no_answer_hidden_test_or_seed(otter):
    course, _ = otter
    grader("release", "kit", cwd=course)
    handout = "\n".join(sources(course / "kit/hw.ipynb"))
    assert "def countdown(n):\n    ..." in handout
    assert not re.search(r"yield from|\.mean\(|pulls it up|5050|seed", handout)


def test_work_on_nbgraders_handout_gets_nbgraders_points(nbgrader):
    course, said = nbgrader
    ids = "cubes uses-cubes sums wettest in-part"
    assert marks(course, "right", ids) == [2, 1, 1.5, 1, 2]
    assert marks(course, "partly_right", ids) == [0, 0, 0, 1, 1]
    ids = "alias by-module by-leftovers by-unittest"
    assert marks(course, "right", ids) == [1, 1, 1, 1]
    assert marks(course, "partly_right", ids) == [0, 1, 0, 0]
    assert "the source earns 11.5 and an empty notebook 0." in said


def test_nbgraders_hidden_tests_and_mark_schemes_stay_secret(nbgrader):
    found = specs(cells := sources(nbgrader[0] / "hw.ipynb"))
    assert found["cubes"]["cases"][1:] == [
        {"name": "test 2", "call": "cubes(0)", "raises": "ValueError"},
        {"name": "test 3", "hidden": "true", "call": "cubes(5)", "expect": "[1, 8, 27, 64, 125]"},
    ]
    assert "3025" not in str(found["sums"]) and "md5(value" in found["sums"]["cases"][-1]["test"]
    assert found["style"] == {"kind": "manual", "points": "1", "rubric": "One point for good names."}
    assert "Keep your code tidy." in cells and "nose" not in "".join(cells)


def converted(folder, cells, **files):
    write(folder, {"hw.ipynb": notebook(*cells), **files})
    imported = import_source(folder / "hw.ipynb")
    write(folder, {"out.ipynb": course_files(imported.original, imported.converted, "s")["hw.ipynb"]})
    return sources(folder / "out.ipynb")


def nbgrader_test(code, id="q"):
    return cells_of(f'--- code {{"grade_id": "{id}", "grade": true, "points": 1}}\n{code}')[0]


def test_otters_old_format(tmp_path):
    cells = converted(tmp_path, ["import numpy as np", *sample("otter_old_source")])
    found = specs(cells)
    assert {id: spec["points"] for id, spec in found.items()} == {"1_a": "4", "total_2": "3"}
    assert [case["call"] for case in found["1_a"]["cases"]] == ["double", "repr(np.array([double]))"]
    assert cells[-2].startswith("<!-- BEGIN SOLUTION -->\n**SOLUTION:**")


def test_a_solved_notebook_with_test_files_beside_it(tmp_path):
    cases = [{"code": ">>> half(4)\n2.0", "hidden": False, "points": 1}]
    cases.append({"code": ">>> half('a')\nTraceback (most recent call last):\nTypeError: no"})
    function = "@test_case(points=2, hidden=True)\ndef test(env):\n    assert env['half'](1) < 1"
    files = {"tests/q1.py": f"test = { {'name': 'q1', 'points': 3, 'suites': [{'cases': cases}]} }"}
    files["tests/q2.py"] = f"from otter.test_files import test_case\nname = 'q2'\n{function}"
    found = specs(converted(tmp_path, ["half = lambda n: n / 2  # SOLUTION", "grader.check('q1')"], **files))
    assert found["q1"]["cases"] == [
        {"name": "test 1", "weight": "1", "call": "half(4)", "expect": "2.0"},
        {"name": "test 2", "hidden": "true", "weight": "2", "call": "half('a')", "raises": "TypeError"},
    ]
    assert found["q2"] == {
        "points": "2",
        "cases": [{"name": "test 1", "hidden": "true", "call": "half(1)", "test": "value < 1"}],
    }


def test_a_question_on_imports_and_a_written_one_that_is_stored_as_an_empty_test(tmp_path):
    cases = {"imports": [{"code": ">>> 'matplotlib' in sys.modules\nTrue"}], "why": []}
    files = {f"tests/{id}.py": f"test = { {'suites': [{'cases': cases[id]}]} }" for id in cases}
    texts = ["<!-- BEGIN QUESTION -->\nWhy?", "_Type your answer here, replacing this text._"]
    written = [{"cell_type": "markdown", "source": text} for text in [*texts, "<!-- END QUESTION -->"]]
    cells = ["import matplotlib  # SOLUTION", "grader.check('imports')", *written]
    write(tmp_path, {"hw.ipynb": notebook(*cells), **files})
    said = grader("import", "hw.ipynb", "course", cwd=tmp_path).stdout
    assert "the source earns 1 and an empty notebook 0" in said
    assert list(specs(sources(tmp_path / "course/hw.ipynb"))) == ["imports", "written_5"]
    assert "Type your answer" not in (tmp_path / "course/hw.ipynb").read_text("utf-8")


SPLITS = {
    "assert abs(x - 2.9) < 0.2": ("x", "abs(value - 2.9) < 0.2"),
    "assert x == 2 * xs[0] + 1": ("(x, xs[0])", "x, xs_0 = value\nx == 2 * xs_0 + 1"),
    "assert round(cost, 2) == 1234567.89": ("round(cost, 2)", "value == 1234567.89"),  # no tolerance
    "assert all(n > 0 for n in xs)": ("xs", "all((n > 0 for n in value))"),
    "assert x == 3 or x == -3": ("x", "value == 3 or value == -3"),
    "assert np.array([x]) == 3": ("np.array([x])", "value == 3"),
    "assert x is None or len(xs) == 2": ("x is None or len(xs) == 2", None),  # it may stop early
    "assert ~np.isnan(x)": ("~np.isnan(x)", None),  # ~False would be -1
    "assert isinstance(xs, list)": ("isinstance(xs, list)", None),  # a range comes back as a list
    "assert type(x) != str": ("type(x) != str", None),
    "assert kind != str": ("assert kind != str", None),  # a class is not data
    "assert 'x' in dir()": ("x is not ...", None),
}


def test_how_conditions_are_split(tmp_path):
    tests = [nbgrader_test(code, f"q{n}") for n, code in enumerate(SPLITS)]
    answers = "import numpy as np\nx, xs, kind, cost = 3, [1, 2], int, 1234567.891"
    found = specs(converted(tmp_path, [answers, *tests]))
    cases = [spec["cases"][0] for spec in found.values()]
    assert [(case["call"].strip(), case.get("test")) for case in cases] == list(SPLITS.values())


def test_data_outside_the_folder_moves_in_and_the_source_folder_is_untouched(tmp_path):
    write(tmp_path, {"data/n.txt": "7"})
    cells = [
        "n = int(open('../data/n.txt').read())\nopen('out.txt', 'w').close()",
        nbgrader_test("assert n == 7"),
    ]
    assert "open('data/n.txt')" in converted(tmp_path / "hw", cells)[1]
    assert not (tmp_path / "hw/out.txt").exists()


def test_a_test_that_the_source_fails_is_kept_and_reported(tmp_path):
    tests = [nbgrader_test("1+0", "free"), nbgrader_test("assert x", "sound"), nbgrader_test("assert x == 2")]
    write(tmp_path, {"hw.ipynb": notebook("import absent_library\nx = 1", *tests)})
    said = grader("import", "hw.ipynb", "course", cwd=tmp_path, status=1).stdout
    assert "fails its own test. q, test 1" in said and "Install absent_library" in said
    assert "an empty file passes" in said and "the source earns 1 and" in said
    assert "assert x == 2\n    # FIX" in sources(tmp_path / "course/hw.ipynb")[-1]
    assert "is not empty" in grader("import", "hw.ipynb", "course", cwd=tmp_path, status=2).stderr


QUESTION = "--- raw\n# BEGIN QUESTION\nname: q1\npoints: 1\n--- raw\n# BEGIN TESTS\n--- code\n{}\n--- raw\n# END TESTS\n"
END = "--- raw\n# END QUESTION"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["x = 1"], "neither Otter's questions nor nbgrader's"),
        (cells_of(QUESTION.format("1")), "cell 1: this question is not closed"),
        (cells_of(QUESTION.format("1 +") + END), "cell 3: this test cannot be read"),
        (
            cells_of(QUESTION.format('""" # BEGIN TEST CONFIG\npoints: 2\n""" # END TEST CONFIG\n1') + END),
            "more points",
        ),
        ([nbgrader_test("### AUTOTEST x")], "autotests.yml"),
        ([nbgrader_test("### BEGIN HIDDEN TESTS\nassert x ==")], "cell 1: this test is not Python"),
        (["import os\nos._exit(0)", nbgrader_test("assert x")], "ended Python"),
    ],
)
def test_a_source_that_cannot_be_read_is_named(tmp_path, cells, message):
    with pytest.raises(UsageError, match=message):
        converted(tmp_path, cells)
