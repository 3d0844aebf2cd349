"""Specs: every option through the command line, and every mistake with its file, line and fix."""

import json
import random

import jsonschema
import pytest
import yaml
from courses import DOUBLE, FILES
from helpers import ROOT, grader, grades, problem, write
from machines import isolating

from grader.assignment.loading import load_assignment
from grader.errors import UsageError
from grader.release.schemas import schema_files
from grader.sandbox.host import Sandbox

START = "kind: code\ncall: double(x)\ncases:\n  - name: a\n    given: x = 1\n"


def course_with(folder, spec, solution=DOUBLE):
    files = {"config.yaml": "title: T", "problems/p/problem.yaml": spec, "problems/p/solution.py": solution}
    return write(folder, files) / "config.yaml"


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as opened:
        yield opened


@pytest.mark.parametrize(
    ("spec", "line", "fix"),
    [
        (START + "pionts: 3", 6, "Did you mean `points`?"),
        (START + "    hiden: true", 6, "Did you mean `hidden`?"),
        (START + "call: double(2)", 6, "duplicate key `call`"),
        (START + "points: many", 6, "needs a number"),
        (START + "prompt: Question #3 is this", 6, "drops the text"),
        (START + "      hidden: true", 6, "Check the indentation"),
        (START.replace("double(x)", "print(double(x))"), 2, "None on every case"),
        (START + "points:", 6, "has no value"),
        ((START + "\thidden: true").encode(), 6, "with a tab"),
        (START + "points: -1", 6, ">= 0"),
        (START + "points: nan", 6, "finite"),
        (START + "    repeat: 2.5", 6, "whole number"),
        (START + "    hidden: maybe", 6, "true, yes"),
        (START + "compare: lables", 6, "labels"),
        (START + "limits: {cpu: 3}", 6, "cpu_seconds"),
        (START + "    expect: df.apply(lambda f: f)", 6, "under `expect: |`"),
        (START + "title: 'open\npoints: 2", 6, "not valid YAML"),
        (START + "title: " + "[" * 2000, 6, "50 levels"),
        (START + "  - name: a", 1, "two cases are named"),
        ("title: x", 1, "Add `kind:`"),
        ("kind: essay", 1, "code, answer"),
        ("kind: code", 1, "`call` is missing"),
        ("", 1, "empty"),
        (START.replace("x = 1", "x = ("), 5, "SyntaxError"),
        (START.replace("x = 1", "x = nothing"), 5, "NameError"),
        (START.replace("x = 1", "x = (n for n in [1])"), 5, "generator"),
        (START.replace("x = 1", "y = 1"), 4, "name 'x' is not defined"),
        (START.replace("double", "doubel"), 2, "Did you mean `double`?"),
        (START + "    expect: 3", 6, "expected 3, got 2"),
        (START + "    raises: KeyError", 4, "did not raise KeyError"),
        (START + "forbid: numpy.no_such", 6, "cannot find"),
        (START + "require: numpy.mean", 4, "asks you to use numpy.mean"),
        (START + "unchanged: y", 6, "no case sets `y`"),
        (START + "compare: {function: near}", 6, "in compare.py"),
        (START + "data: solution.py", 6, "students could read"),
        (START + "mistakes:\n  - hint: h\n    code: 'def ('", 8, "SyntaxError"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_has_its_line_and_a_fix(tmp_path, sandbox, spec, line, fix):
    with pytest.raises(UsageError) as raised:
        course = load_assignment(course_with(tmp_path, spec))
        course.specs["p"].build(course.context("p", sandbox))
    assert f"problem.yaml, line {line}: " in str(raised.value) and fix in str(raised.value)


def test_a_bad_spec_exits_with_2(tmp_path):
    course_with(tmp_path, START + "pionts: 3")
    write(tmp_path, {"submissions/ann.py": DOUBLE})
    assert "line 6" in grader("submissions", cwd=tmp_path, status=2).stderr
    assert "Did you mean verify?" in grader("verfy", cwd=tmp_path, status=2).stderr


def test_values_mean_what_the_author_typed(tmp_path):
    spec = "\ufeffKind: Code\r\ntitle:\xa0no\r\npoints:\t.5\r\ncall: double(x)\r\ncompare: {atol: 1e-6}\r\ncases:\r\n"
    spec += "  - {name: 010, given: x = 1, hidden: Yes, expect: [1, (2, 3)]}\r\nprompt:\r\n"
    read = load_assignment(course_with(tmp_path, spec.encode())).specs["p"]
    assert (read.title, read.points, read.compare.atol) == ("no", 0.5, 1e-6)
    assert (read.cases[0].name, read.cases[0].hidden, read.cases[0].expect) == ("010", True, "[1, (2, 3)]")


def fuzz(seeds, folder):
    texts = [path.read_text("utf-8") for path in sorted(ROOT.glob("problems/*/problem.yaml"))]
    noise = [
        *":-[]{}&*!|>'\"#\t\n\0%@`?",
        ": ",
        "- ",
        "&a ",
        "*a",
        "<<: ",
        "1e999",
        "!!python/x ",
        "---\n",
        "é",
    ]
    loaded = 0
    for seed in seeds:
        dice = random.Random(seed)
        text = dice.choice(texts)[:1200]
        for _ in range(dice.randint(1, 3)):
            at = dice.choice([n + 1 for n, character in enumerate(text) if character in ": \n"])
            text = text[:at] + dice.choice(noise) + text[at + dice.choice([0, 0, 1, 9]) :]
        try:
            loaded += bool(load_assignment(course_with(folder, text.encode())))
        except UsageError as error:
            assert "problem.yaml" in str(error)
    return loaded


def test_damaged_specs_load_or_give_a_message(tmp_path):
    assert 10 < fuzz(range(300), tmp_path) < 300


def test_the_shipped_schemas_are_current_and_fit_the_examples():
    for name, content in schema_files().items():
        shipped = json.loads((ROOT / name).read_bytes())
        assert {n: set(d["properties"]) for n, d in shipped["$defs"].items()} == {
            n: set(d["properties"]) for n, d in json.loads(content)["$defs"].items()
        }, "run `python -m grader.release.schemas`"
    problems = jsonschema.Draft202012Validator(json.loads((ROOT / "schemas/problem.json").read_bytes()))
    for path in [*ROOT.glob("problems/*/problem.yaml"), *ROOT.glob("examples/*/problems/*/problem.yaml")]:
        problems.validate(yaml.safe_load(path.read_bytes()))
    assert not problems.is_valid(yaml.safe_load(START + "pionts: 3"))


OPTIONS = {
    "config.yaml": "title: Options",
    "problems/mean/solution.py": """
        import numpy as np
        def mean(x):
            if not len(x):
                raise ValueError("empty")
            return x.sum() / len(x)
    """,
    "problems/mean/problem.yaml": """
        kind: code
        points: 4
        call: mean(x)
        forbid: [np.mean, statistics]
        unchanged: x
        oracle: {call: "np.average(x) + (len(x) == 3)", name: NumPy}
        cases:
          - {name: pair, given: "x = np.array([1.0, 2.0])", weight: 2}
          - {name: three, given: "x = np.array([3.0, 1.0, 2.0])"}
          - {name: empty, given: "x = np.array([])", raises: ValueError}
    """,
    "problems/root/solution.py": "def root(n):\n    return n ** 0.5",
    "problems/root/compare.py": """
        def squares_back(actual, expected, inputs):
            assert abs(actual**2 - inputs["n"]) < 1e-9, f"{actual} squared is not {inputs['n']}"
    """,
    "problems/root/problem.yaml": """
        kind: code
        call: root(n)
        compare: {function: squares_back}
        cases: [{name: nine, given: n = 9}]
    """,
    "problems/top/solution.py": "import numpy as np\ntop = np.sort([3, 1, 2])[-1]",
    "problems/top/problem.yaml": "kind: code\ncall: top\nrequire: numpy.sort",
}
GUARD = "import numpy as np\ndef mean(x):\n    if not len(x): raise UnicodeError\n    "
STUDENTS = {
    "right": GUARD
    + "return sum(x) / len(x)\nT = [np.mean([1])]\ndef root(n): return -3 * T[0]\ntop = np.sort([3])[0]",
    "aliased": "from numpy import mean as m\n" + GUARD + "return m(x)\ndef root(n): return 4\ntop = 3",
    "lazy": GUARD + "import statistics\n    return statistics.fmean(x)\ndef root(n): return 'three'",
    "sorts": "def mean(x):\n    x.sort()\n    return x.sum() / max(len(x), 1)",
}


@isolating
def test_each_option_decides_marks(tmp_path):
    write(tmp_path, OPTIONS | {f"submissions/{name}.py": text for name, text in STUDENTS.items()})
    assert "NumPy disagrees with the reference on `three`" in grader("submissions", cwd=tmp_path).stderr
    marks = {name: [row[id] for id in ("mean", "root", "top")] for name, row in grades(tmp_path).items()}
    assert marks == {
        "right": ["4", "1", "1"],
        "aliased": ["1", "0", "0"],
        "lazy": ["1", "0", "0"],
        "sorts": ["2", "0", "0"],
    }
    assert problem(tmp_path, "right", "mean")["cases"][0]["oracle"] == "Your result agrees with NumPy."
    assert [case["summary"] for case in problem(tmp_path, "sorts", "mean")["cases"][1:]] == [
        "the call changed its input `x`",
        "expected ValueError, but nothing was raised",
    ]
    assert problem(tmp_path, "aliased", "root")["cases"][0]["detail"]["message"] == "4 squared is not 9"
    assert "NumPy disagrees" in grader("verify", "--only", "mean", cwd=tmp_path, status=1).stdout


def test_verify_names_what_is_weak_or_wrong(tmp_path):
    spec = (
        START.replace("x = 1", "x = 2")
        + "  - {name: drawn, given: 'x = np.random.default_rng().random() * 0 + 2'}\n"
    )
    spec += "mistakes: [{hint: squares, code: 'double = lambda x: x * x'}]\nalternatives: ['double = lambda x: x']"
    course_with(tmp_path, spec)
    write(
        tmp_path,
        {
            name.replace("double", "q"): text.replace("rng.normal", "np.random.default_rng().normal")
            for name, text in FILES.items()
            if "/double/" in name
        },
    )
    printed = grader("verify", cwd=tmp_path, status=1).stdout
    assert '✗ the mistake "squares" earns full marks' in printed
    assert "✗ alternative 1 fails `a`: expected 4, got 2" in printed
    assert "line 2: `x * 2` → `x + 2`" in printed
    assert "✗ `floats` changes from one build to the next" in printed


def test_numbered_problems_are_in_the_order_of_their_numbers(tmp_path):
    files = {
        f"problems/{id}/problem.yaml": "kind: manual\nprompt: Why?" for id in ("q10", "q2", "q1_10", "q1_9")
    }
    assignment = load_assignment(write(tmp_path, files | {"config.yaml": "title: T"}) / "config.yaml")
    assert list(assignment.specs) == ["q1_9", "q1_10", "q2", "q10"]
