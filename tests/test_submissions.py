"""Scripts and notebooks as students really hand them in."""

import io
import json
import random
import zipfile

import pytest
from courses import DOUBLE, RIGHT, TOTAL, small_course
from helpers import grader, grades, notebook, problem, result
from machines import isolating

from grader.execution.slicing import needed
from grader.submissions.work import Work

pytestmark = isolating
FACTOR = "def double(x):\n    return x * factor\n" + TOTAL
FOREVER = "while True:\n    pass\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def reading(path, how="pd.read_csv({})"):
    return f"import os, pandas as pd, numpy as np\nfactor = len({how.format(path)})\n{FACTOR}"


FULL_MARKS = {
    "laptop.py": f"import pandas as pd\ndf = pd.read_csv('/Users/me/other.csv')\n{RIGHT}",
    "asks.py": f"name = input('Name? ')\n{RIGHT}",
    "leaves.py": f"import sys\nsys.exit()\n{RIGHT}",
    "shows.py": f"import matplotlib.pyplot as plt\nplt.show()\nassert 1 == 2\n{RIGHT}",
    "needed_fails.py": f"factor = 2\nfactor = int(input())\n{FACTOR}",
    "colab.ipynb": notebook(
        "from google.colab import drive\ndrive.mount('/content/drive')\nimport cv2, numpy as np",
        "from utils import *",
        "def double(x):\n    return np.multiply(x, 2)\n" + TOTAL,
    ),
    "trains.py": f"import time, numpy as np\n{RIGHT}X = np.ones(9)\nfor _ in range(600):\n    double(X); time.sleep(1)",
    "loops.py": RIGHT + FOREVER,
    "guarded.py": f"{FACTOR}if __name__ == '__main__':\n    factor = 2\n    while True:\n        double(1)\n",
    "entangled.py": f"factors = [2]\n{RIGHT.replace('2', 'factors[0]')}while factors:\n    pass\n",
    "later.ipynb": notebook(
        "def double(x):\n    return helper(x)", TOTAL, "N = 2", "helper = lambda x: x * N"
    ),
    "in_place.py": "t = {'k': 0}\nalias = t\nalias['k'] += 1\ndef bump():\n    t['k'] += 1\nbump()\n"
    + RIGHT.replace("2", "t['k']"),
    "magics.ipynb": notebook(
        "%matplotlib inline\n!pip install nothing\nimport numpy as np\nnp.sum?",
        "%%time\ndef double(x):\n    return x * factor",
        "%time factor = (8\n% 3)",
        "%%bash\nexit 1",
        "def total(x):\n    !ls\n    display(x)\n    return x.sum()",
    ),
    "exported.py": "get_ipython().run_line_magic('matplotlib', 'inline')\n"
    f"get_ipython().run_cell_magic('time', '', {DOUBLE!r})\n{TOTAL}",
    "bad_cell.ipynb": notebook(DOUBLE, "x = (1,\ndef oops(:\n    pass", TOTAL),
    "bad_function.py": f"{DOUBLE}def oops(x):\n    return (x +\n\n{TOTAL}",
    "indented.ipynb": notebook({"cell_type": "code", "source": "  factor = 2"}, FACTOR),
    "drafts.ipynb": json.dumps(
        {
            "cells": [
                {"id": "a", "cell_type": "code", "source": [text]}
                for text in (DOUBLE.replace("2", "3"), RIGHT)
            ]
        }
    ),
    "nan_output.ipynb": notebook({"cell_type": "code", "source": RIGHT, "outputs": [float("nan")]}),
    "windows.py": b"\xef\xbb\xbf" + f"# \N{ROCKET}\n{RIGHT}".replace("\n", "\r\n").encode(),
    "zoë.py": RIGHT,
    "latin.py": f"# José\n{RIGHT}".encode("cp1252"),
    "hints.py": "from __future__ import annotations\ndef double(x: Array) -> Array:\n    return x * 2\n"
    + TOTAL,
    "shadows.py": f"sum = list = 0\nx = 'mine'\n{RIGHT}",
    "copy/hw4.ipynb": notebook("def double(x):\n    return x", TOTAL),
    "copy/hw4 (2).ipynb": notebook(RIGHT),
    "wrapped.zip": zipped(
        {
            "hw/hw4.py": RIGHT,
            "__MACOSX/hw/._hw4.py": "\0",
            "hw/.ipynb_checkpoints/hw4-checkpoint.py": "double = 0",
        }
    ),
    "named/random.py": "raise SystemExit",
    "named/numpy.py": "import numpy as np\ndef double(x):\n    return np.add(x, x)\n" + TOTAL,
    "helper/hw.ipynb": notebook(
        "from tools import factor\nimport lib.more as m", FACTOR.replace("x.sum()", "m.add(x)")
    ),
    "helper/tools.py": f"open('/Users/me/x')\nfactor = 2\n{FOREVER}",
    "helper/lib/more.py": "def add(x):\n    return sum(x)",
    "split/one.py": DOUBLE,
    "split/two.py": "from one import double\n" + TOTAL,
    "written.ipynb": notebook("%%writefile mine.py\nfactor = 2", "from mine import *", FACTOR),
    "starter_too/homework.py": "def double(x):\n    ...\ndef total(x):\n    raise NotImplementedError",
    "starter_too/homework.ipynb": notebook("import grader", RIGHT, "grader.check('double')"),
    "path_mac.py": reading("'/Users/me/Downloads/table.csv'"),
    "path_windows.py": reading(r"r'C:\Users\me\Table.csv'"),
    "path_colab.py": reading("os.path.join('/content/drive/My Drive', 'table.csv')"),
    "path_url.py": reading("'https://example.invalid/data/table.csv?raw=1'"),
    "path_numpy.py": reading("'../data/table.csv'", "np.loadtxt({}, delimiter=',', skiprows=1)"),
    "own_data/hw.py": reading("'mine.csv'"),
    "own_data/mine.csv": "a\n1\n2\n",
}
EXPLAINED = {
    "camel.py": (DOUBLE.replace("double", "Double") + TOTAL, "`Double` is, at camel.py, line 1"),
    "typo.py": (DOUBLE.replace("double", "doubel") + TOTAL, "`doubel`"),
    "markdown.ipynb": (
        notebook({"cell_type": "markdown", "source": DOUBLE}, TOTAL),
        "Markdown cell (markdown.ipynb, cell 1)",
    ),
    "python2.py": (f"def double(x):\n    print 'hi'\n    return x * 2\n{TOTAL}", "this is Python 2"),
    "syntax.ipynb": (notebook(TOTAL, "\ndef double(x):\n    return x * * 2"), "cell 2, line 2"),
    "nested.py": (f"class A:\n    def double(x):\n        return x * 2\n{TOTAL}", "indented inside"),
    "cause.ipynb": (
        notebook("raw = open('/nowhere/f.txt').read()", "factor = int(raw)", FACTOR),
        "cause.ipynb, cell 1, line 1",
    ),
    "broken_helper.py": (
        "def twice(x:\n    pass\ndef double(x):\n    return twice(x)\n" + TOTAL,
        "broken_helper.py, line 1 has a syntax error",
    ),
    "lost_helper.py": ("from utils import *\n" + FACTOR, "No module named 'utils'"),
}
NOTHING = {
    "empty.py": (b"", "0", "holds no code"),
    "starter.py": ("def double(x):\n    pass\ndef total(x):\n    ...", "0", "placeholder"),
    "truncated.ipynb": (notebook(RIGHT)[:60], "", "cut short"),
    "page.ipynb": ("<!DOCTYPE html><html></html>", "", "web page"),
    "binary.py": (bytes(range(256)), "", "UTF-8"),
    "deep.py": ("x = " + "(" * 5000 + ")" * 5000 + "\ny = " + "1+" * 9000 + "1", "0", "not defined"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = FULL_MARKS | {name: each[0] for name, each in (EXPLAINED | NOTHING).items()}
    folder = small_course(tmp_path_factory.mktemp("real"), files)
    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    grader("submissions", cwd=folder, env=ascii_locale)
    return folder


@pytest.mark.parametrize("student", sorted({name.split("/")[0].split(".")[0] for name in FULL_MARKS}))
def test_right_functions_earn_full_marks(course, student):
    assert grades(course)[student]["total"] == "5"


@pytest.mark.parametrize("student", ["trains", "loops", "guarded", "helper"])
def test_unneeded_work_is_not_waited_for(course, student):
    assert "was stopped" not in " ".join(result(course, student)["notes"])


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("laptop", "laptop.py, line 2"),
        ("asks", "asks.py, line 1"),
        ("shows", "shows.py, line 3"),
        ("needed_fails", "line 2 (`factor = int(input())`) raised EOFError"),
        ("entangled", "line 6 (`while factors:`) was stopped"),
        ("bad_cell", "cell 2, line 1 has a syntax error"),
        ("bad_function", "line 4 has a syntax error"),
    ],
)
def test_a_note_names_the_line(course, student, note):
    assert note in " ".join(result(course, student)["notes"])


@pytest.mark.parametrize("name", EXPLAINED)
def test_feedback_says_what_was_found(course, name):
    student = name.split(".")[0]
    assert EXPLAINED[name][1] in problem(course, student, "double")["cause"]["message"]
    assert (grades(course)[student]["double"], grades(course)[student]["total"]) == ("0", "3")


@pytest.mark.parametrize("name", NOTHING)
def test_a_file_with_nothing_to_grade_has_a_row_and_a_reason(course, name):
    student, (_, total, reason) = name.split(".")[0], NOTHING[name]
    assert grades(course)[student]["total"] == total
    assert reason in json.dumps(result(course, student))


def test_two_different_answers_are_flagged_with_the_choice(course):
    (flag,) = result(course, "copy", staff=True)["flags"]
    assert flag == {
        "kind": "ambiguous",
        "message": "double: graded hw4 (2).ipynb; a different answer is in hw4.ipynb",
    }
    assert result(course, "copy")["files"] == ["hw4 (2).ipynb"]
    assert (
        not result(course, "starter_too", staff=True)["flags"] + result(course, "split", staff=True)["flags"]
    )


def test_check_is_unaffected_by_files_named_like_libraries(course):
    assert (
        "passes"
        in grader("check", "--config", course / "config.yaml", cwd=course / "submissions/named").stdout
    )


def fuzz(seeds):
    """Reading and planning, which happen in the grader's own process, survive any damage to a file."""
    samples = [
        (name, text if isinstance(text, bytes) else text.encode()) for name, text in FULL_MARKS.items()
    ]
    noise = [
        *(bytes([byte]) for byte in b"()[]{}'\"\\%!?@:,\n\t\0\xff "),
        b'"""',
        b"\\n",
        b"%%time\\n",
        b"null",
        b"\\ud800",
    ]
    statements = 0
    for seed in seeds:
        dice = random.Random(seed)
        name, data = dice.choice(samples)
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(data) + 1)
            data = (
                data[:at]
                + dice.choice(noise) * dice.choice([1, 1, 1, 300])
                + data[at + dice.choice([0, 1, 7]) :]
            )
        work = Work("s", {name: data}, [])
        assert work.why_missing("double")
        for source in work.sources:
            statements += sum(bool(each.text) for each in needed(source.statements, ["double", "total"]))
    return statements


def test_damaged_files_are_read_as_far_as_they_go():
    assert fuzz(range(500)) > 200
