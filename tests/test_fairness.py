"""A mark depends on that answer alone, however it is written and whatever else is run."""

import pickle

import pytest
from helpers import grader, grades, notebook, problem, write
from machines import isolating

pytestmark = isolating

FRAME = "s = pd.Series([3, 1, 4], pd.date_range('2024-01-01', periods=3, freq='MS'))"
DAYS = "s = pd.Series([30, 10, 40], ['Wed', 'Thu', 'Fri'])"
PLOTS = "import matplotlib.pyplot as plt, numpy as np\n"
FIT = "from sklearn.linear_model import LinearRegression\n"
SORTED = "import pandas as pd\ns = pd.Series([2, 1])\n"


def function(given, more=""):
    return f"call: NAME(s)\ncases:\n  - name: c\n    given: |\n      {given}\n{more}"


# The spec, the reference, right answers and wrong answers. NAME is the problem's id.
PROBLEMS = {
    "dates": (
        function(FRAME, "compare: plot"),
        PLOTS + "def NAME(s): plt.plot(s.index, s.values)",
        ["def NAME(s): s.plot()"],
        [PLOTS + "def NAME(s): plt.plot(s.values)"],
    ),
    "bars": (
        function(DAYS, "compare: plot"),
        PLOTS + "def NAME(s): plt.bar(s.index, s.values)",
        [
            "def NAME(s): s.plot.bar()",
            PLOTS + "def NAME(s): plt.bar([1, 2, 3], s, tick_label=s.index); plt.show()",
        ],
        [PLOTS + "def NAME(s): plt.bar(sorted(s.index), s.values)", "def NAME(s): s.plot.barh()"],
    ),
    "lines": (
        function("s = np.arange(5.0)", "compare: plot"),
        PLOTS + "def NAME(s): plt.plot(s, s**2, label='actual'); plt.plot(s, 2.5 * s, label='fit')",
        [PLOTS + "def NAME(s): plt.plot([0, 4], [0, 10]); plt.plot([*s, 5], [*s**2, np.nan])"],
        [PLOTS + "def NAME(s): plt.plot(s, s**2, label='fit'); plt.plot(s, 2.5 * s, label='actual')"],
    ),
    "figure": (
        "call: NAME\ncompare: plot",
        PLOTS + "NAME, axes = plt.subplots()\naxes.plot([1, 3, 2])",
        [PLOTS + "NAME = plt.figure()\nplt.plot([1, 3, 2])\nplt.show()"],
        [PLOTS + "NAME = plt.figure()"],
    ),
    "whole": (
        function("s = 25"),
        "import math\ndef NAME(s): return math.factorial(s)",
        ["import math\ndef NAME(s): return math.prod(range(1, s + 1))"],
        ["import math\ndef NAME(s): return float(math.factorial(s)) + 1e10"],
    ),
    "tiny": (
        function("s = 90"),
        "def NAME(s): return 0.5**s",
        ["def NAME(s): return 1 / 2**s"],
        ["NAME = lambda s: 0"],
    ),
    "single": (
        function("s = np.arange(99) / 7"),
        "def NAME(s): return s.var()",
        ["def NAME(s): return (s + 1).astype('float32').var()"],
        ["def NAME(s): return s.var(ddof=1)"],
    ),
    "nan": (function("s = 1"), "def NAME(s): return float('nan')", [], ["def NAME(s): print('nan')"]),
    "fitted": (
        "call: NAME\nrequire: sklearn.linear_model.LinearRegression.fit",
        FIT + "NAME = LinearRegression().fit([[0], [1]], [0, 2]).coef_[0]",
        [FIT + "model = LinearRegression()\nmodel.fit([[0], [1]], [0, 2])\nNAME = model.coef_[0]"],
        ["NAME = 2"],
    ),
    "unaided": (
        "call: NAME\nforbid: pandas.Series.sort_values",
        "NAME = [1, 2]",
        [SORTED + "s.sort_values()\nNAME = sorted(s)\ns = s.sort_values()"],
        [SORTED + "s.sort_values(inplace=True)\nNAME = list(s)"],
    ),
    "package": (
        function("s = np.arange(4.0)", "forbid: [sklearn, scipy.stats, random]"),
        "def NAME(s): return 1.0",
        ["import scipy.stats\nZ = scipy.stats.norm.cdf(0)\ndef NAME(s): return 2 * Z"],
        [
            FIT + "def NAME(s): return LinearRegression().fit(s[:, None], s).coef_[0]",
            "from scipy.stats import linregress\ndef NAME(s): return linregress(s, s).slope",
        ],
    ),
    "plain": (
        function("s = 3"),
        "def NAME(s): return 2 * s",
        [
            "def NAME(s): return 2 * s\nNAME = NAME(1)",
            "from dataclasses import dataclass\nfrom typing import ClassVar\n@dataclass\nclass C:\n"
            "    K: ClassVar[int] = 2\n    s: int\ndef NAME(s): return C(s).s * C.K",
            "import shutil\nopen('a', 'w').write('2')\nshutil.copy('a', 'b')\ndef NAME(s): return s * int(open('b').read())",
            "import pandas as pd\nbase = 1\nk = pd.eval('base + 1')\ndef NAME(s): return k * s",
            "import multiprocessing\ndef NAME(s):\n    with multiprocessing.Pool(2) as pool: return sum(pool.map(abs, [s, s]))",
            "import PIL\ndef NAME(s): return PIL.Image.new('L', (2, s)).width * s",
            {
                "hw.py": "import pickle\nclass range: k = 2\nK = pickle.load(open('k.pkl', 'rb'))().k\ndef NAME(s): return K * s",
                "k.pkl": pickle.dumps(range, 2, fix_imports=False).replace(b"builtins", b"__main__"),
            },
            {
                "hw.py": "from lib import twice\nNAME = twice",
                "lib/__init__.py": "from .core import twice",
                "lib/core.py": "def twice(s): return 2 * s",
            },
            {
                "hw.py": "import importlib\nNAME = importlib.import_module('utils').twice",
                "utils.py": "def twice(s): return 2 * s",
            },
            {
                "hw.py": "from code import twice\nNAME = twice",
                "code.py": "def twice(s): return 2 * s",
                "code.ipynb": notebook("1"),
            },
            {
                "src/hw.py": "def NAME(s): return s * int(open('k.txt').read())",
                "src/k.txt": "2",
                "answers.yaml": "a: 1",
            },
            {
                "hw.ipynb": notebook(
                    "%%writefile k.txt\n2", "def NAME(s): return s * int(open('k.txt').read())"
                )
            },
        ],
        ["def NAME(s): return 2 * s\nNAME = lambda s: s"],
    ),
    "Kind": (
        "call: NAME(2).n",
        "class NAME:\n    def __init__(self, n): self.n = n",
        [{"z.py": "class NAME:\n    ...", "a.py": "class NAME:\n    def __init__(self, n): self.n = n"}],
        ["class NAME:\n    ..."],
    ),
}
ANSWERS = {
    f"{id}-{verdict}-{number}": (id, answer, mark)
    for id, (_, _, *answers) in PROBLEMS.items()
    for verdict, mark, listed in zip(("right", "wrong"), "10", answers, strict=True)
    for number, answer in enumerate(listed)
}


def course(folder, problems, students):
    files = {"config.yaml": "title: Fair\nlimits: {memory_mb: 200}"}
    for id, (spec, solution) in problems.items():
        files[f"problems/{id}/problem.yaml"] = f"kind: code\n{spec}".replace("NAME", id)
        files[f"problems/{id}/solution.py"] = solution.replace("NAME", id)
    return write(folder, files | {f"submissions/{name}": text for name, text in students.items()})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    students = {
        f"{student}/{name}": text if isinstance(text, bytes) else text.replace("NAME", id)
        for student, (id, answer, _) in ANSWERS.items()
        for name, text in (answer if isinstance(answer, dict) else {"hw.py": answer}).items()
    }
    folder = course(
        tmp_path_factory.mktemp("fair"), {id: each[:2] for id, each in PROBLEMS.items()}, students
    )
    grader("submissions", cwd=folder)
    return folder


@pytest.mark.parametrize("student", ANSWERS)
def test_the_mark(graded, student):
    id, _, mark = ANSWERS[student]
    assert grades(graded)[student][id] == mark, problem(graded, student, id, staff=True)["cases"]


def test_a_problem_gets_the_same_mark_alone_as_with_the_others(tmp_path):
    problems = {
        "q1": ("call: f(1)\nlimits: {cpu_seconds: 0.1}\ncases: [{name: a}]", "def f(n): return n"),
        "q2": ("call: g(1)", "def g(n): return n"),
        "q3": ("call: scores", "scores = [2, 1]"),
    }
    right = "scores = [2, 1]\ndef f(n): return n\ndef g(n): return n\n"
    students = {
        "two/hw.py": right,
        "two/try2.py": "def g(n): return 0",
        "sorts.py": right + "def f(n):\n    scores.sort()\n    return n",
        "hoards.py": right
        + "kept = []\ndef f(n):\n    while True: kept.append(bytes(10**7))\ng = lambda n: len(bytes(10**8)) and n",
        "slow.py": right + "import time\nONE = time.sleep(1.5) or 1\ndef g(n): return ONE",
    }
    course(tmp_path, problems, students)
    grader("submissions", cwd=tmp_path)
    grader("submissions", "--only", "q2", "--out", "alone", cwd=tmp_path)
    assert {(row["q2"], row["q3"]) for row in grades(tmp_path).values()} == {("1", "1")}
    assert {row["q2"] for row in grades(tmp_path, "alone").values()} == {"1"}


def test_another_course_cannot_replace_these_results_and_old_marks_keep_their_share(tmp_path):
    for name in ("hw1", "hw2"):
        course(tmp_path / name, {"q": ("call: q", "q = 1")}, {"ann.py": "q = 1", "bo.py": "q = 1"})
        write(tmp_path, {f"{name}/config.yaml": f"title: {name}"})
    grader("hw1/submissions", "--config", "hw1/config.yaml", cwd=tmp_path)
    assert (
        "another course"
        in grader("hw2/submissions", "--config", "hw2/config.yaml", cwd=tmp_path, status=2).stderr
    )
    write(tmp_path, {"hw1/problems/q/problem.yaml": "kind: code\ncall: q\npoints: 10"})
    grader("hw1/submissions/ann.py", "--config", "hw1/config.yaml", cwd=tmp_path)
    assert grades(tmp_path)["bo"]["total"] == "10"


def test_a_kit_keeps_a_hidden_answer_back_but_says_whether_it_is_there(tmp_path):
    course(
        tmp_path,
        {"q": ("call: heavy\ncompare: {function: near}", "heavy = 4242")},
        {"a.py": "heavvy = 3", "b.py": "heavy = 3"},
    )
    write(
        tmp_path, {"problems/q/compare.py": "def near(actual, expected, inputs): return abs(actual) == 4242"}
    )
    grader("release", "kit", cwd=tmp_path)
    assert b"4242" not in (tmp_path / "kit/problems/q/checks.msgpack").read_bytes()
    assert "`heavvy`" in grader("check", "../submissions/a.py", cwd=tmp_path / "kit", status=1).stdout
    assert "only the official run" in grader("check", "../submissions/b.py", cwd=tmp_path / "kit").stdout
