"""What `given` makes arrives as that object, in the same bytes every time, and without the solution."""

import pickle
import subprocess
import sys
import textwrap
import types

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from helpers import ROOT, environment
from hypothesis import given, settings
from random_values import assert_same, inputs_of_any_kind

from grader import inputs, wire
from grader.compare.describe import as_code

SAMPLES = (ROOT / "tests/samples/values/inputs.py").read_text("utf-8").split("\n# %% ")[1:]
SOLUTION = """\
from enum import Enum
RATE = 0.25
def secret(x):
    return x * 31337
def helper(x):  # a note for staff
    return x * RATE
def uses_secret(x):
    return secret(x)
def adder(n):
    return lambda x: x + n
class Stack:
    def __init__(self):
        self.items = []
class Suit(Enum):
    CLUBS = 1
class Card:
    def rank(self):
        return 7
answer = 42
"""
GRADED = {"secret", "adder", "Stack", "answer"}


def made_by(source, solution=""):
    names = {"__name__": "__main__", "np": np, "pd": pd}
    exec(compile(solution, "solution.py", "exec"), names)
    exec(compile(source, "<given>", "exec"), names)
    return names


def packed(source, solution=""):
    return inputs.pack({"x": made_by(source, solution)["x"]}, given=source, solution=solution, graded=GRADED)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(inputs_of_any_kind)
def test_an_input_keeps_its_type_and_value(value):
    assert_same(inputs.unpack(inputs.pack({"x": value}))["x"], value)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.partition("\n")[0])
def test_an_input_behaves_as_it_did(sample):
    """Each sample makes `x`, and ends with something that is true of it."""
    *making, check = sample.strip().split("\n")[1:]
    source = "\n".join(making)
    data = packed(source)
    assert data == packed(source)
    x = inputs.unpack(data)["x"]
    assert wire.encode(x) == wire.encode(inputs.unpack(data)["x"])  # or `unchanged` would fail right work
    assert as_code(x) and " at 0x" not in as_code(x)
    exec(check, {"x": x, "np": np, "pd": pd})


def test_packing_does_not_depend_on_the_process():
    script = """
        import sys, pandas as pd
        from grader.inputs import pack
        words = set("the quick brown fox jumps".split())
        table = pd.DataFrame({"a": [words, frozenset(words), {(word, 1) for word in words}]})
        sys.stdout.buffer.write(pack({"x": table}))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    words = {"jumps", "fox", "brown", "quick", "the"}
    table = pd.DataFrame({"a": [words, frozenset(words), {(word, 1) for word in words}]})
    theirs = subprocess.run(command, env=environment(PYTHONHASHSEED="7"), capture_output=True, check=True)
    assert theirs.stdout == inputs.pack({"x": table})


def test_tables_and_functions_travel_without_internals_or_bytecode():
    data = packed("x = pd.DataFrame({'a': ['u'], 'b': pd.Categorical(['v'])}), lambda row: row.a")
    assert b"pandas.core" not in data and b"CodeType" not in data and b"lambda row: row.a" in data
    assert inputs.libraries(data) == {}


def test_a_helper_of_the_reference_travels_alone():
    data = packed("x = lambda v: helper(v) + 1", SOLUTION)
    assert inputs.unpack(data)["x"](8) == 3
    assert b"31337" not in data and b"staff" not in data and b"Stack" not in data


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("x = secret", "needs `secret`"),
        ("x = [{'f': uses_secret}]", "needs `secret`"),
        ("x = lambda v: secret(v)", "needs `secret`"),
        ("x = (lambda f: lambda v: f(v))(secret)", "needs `secret`"),
        ("x = adder(2)", "needs `adder`"),
        ("x = lambda v: v - answer", "needs `answer`"),
        ("x = Stack()", "Use `Stack` in `call`"),
        ("x = (n for n in [1])", "generator"),
        ("import threading\nx = threading.Lock()", "cannot be sent"),
        ("x = eval('lambda: 1')", "cannot be sent"),
    ],
)
def test_what_cannot_or_must_not_travel_is_the_authors_error(source, said):
    with pytest.raises(ValueError, match="the input `x`") as error:
        packed(source, SOLUTION)
    assert said in str(error.value)


def test_an_instance_belongs_to_the_students_class_of_that_name(monkeypatch):
    data = packed("x = Suit.CLUBS, Card()", SOLUTION)
    assert inputs.unpack(data)["x"][1].rank() == 7
    notebook = types.ModuleType("__main__")
    exec(SOLUTION.replace("return 7", "return 8"), vars(notebook))
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    suit, card = inputs.unpack(data)["x"]
    assert suit is notebook.Suit.CLUBS and isinstance(card, notebook.Card) and card.rank() == 8


def test_inputs_that_cannot_open_here_say_why(monkeypatch):
    data = packed("from sklearn.preprocessing import StandardScaler\nx = StandardScaler().fit([[1], [2]])")
    monkeypatch.setattr("sklearn.__version__", "0.1.0")
    with pytest.raises(inputs.CannotOpen, match="made with sklearn .*, and this is sklearn 0.1"):
        inputs.unpack(data)
    with pytest.raises(inputs.CannotOpen, match="need absent, which is not installed"):
        inputs.unpack(b"absent=1.0\n" + pickle.dumps({}))


@pytest.mark.parametrize(
    ("source", "change"),
    [
        ("class N: pass\nx = N(); x.next = N(); x.next.next = x; x.next.value = 1", "x.next.value = 2"),
        (
            "import dataclasses\nN = dataclasses.make_dataclass('N', ['v', 'next'])\nx = N(1, None); x.next = x",
            "x.v = 2",
        ),
        (
            "from sklearn.preprocessing import StandardScaler\nx = StandardScaler().fit([[1], [2]])",
            "x.fit([[1], [5]])",
        ),
        ("import scipy.sparse\nx = scipy.sparse.eye(2).tolil()", "x[0, 1] = 3"),
    ],
)
def test_a_change_to_an_object_shows(source, change):
    x = inputs.unpack(packed(source))["x"]
    before = wire.encode(x)
    exec(change, {"x": x})
    assert wire.encode(x) != before


@pytest.mark.parametrize(
    "source",
    [
        "scipy.sparse.csc_matrix(np.array([[0, 1.5], [2, 0]]))",
        "Counter('aab')",
        "pd.Series(pd.to_datetime(['2024-01-05 09:30', None]))",
        "{1: {2.5, 'a'}, 2: range(3), 3: (np.nan,)}",
        "pd.Series([1, 2], pd.bdate_range('2024-01-05', periods=2, tz='Asia/Tokyo'))",
        "datetime.datetime(2024, 3, 9, tzinfo=ZoneInfo('America/Lima'))",
    ],
)
def test_an_input_shown_as_code_can_be_pasted(source):
    names = made_by("import datetime\nfrom collections import Counter\nfrom zoneinfo import ZoneInfo") | {
        "scipy": scipy
    }
    value = eval(source, names)
    assert_same(eval(as_code(value), names), value)
