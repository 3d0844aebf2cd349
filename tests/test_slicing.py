"""Leaving out top-level statements never changes a graded value."""

import random

import numpy as np
import pytest

from grader.execution.slicing import needed
from grader.submissions.sources import compile_statement, read_source

# Letters stand for names that are drawn afresh for each statement: A and B values, F and G functions.
PIECES = [
    "A = N",
    "A = [N]",
    "A = {'k': [N]}",
    "A = np.zeros(2)",
    "A = B",
    "A = B[:]",
    "A = [B, B]",
    "A, B = B, A",
    "A = B['k']",
    "A += B",
    "A[0] = N",
    "A.append(N)",
    "np.add(A, N, out=A)",
    "del A",
    "for A in range(N): pass",
    "for item in A: item.append(N)",
    "str(A := N)",
    "[A := n for n in range(N)]",
    "A = [A for A in range(N)]",
    "if A: B = N",
    "try: A = B[5]\nexcept Exception: A = N",
    "match N:\n    case A: pass",
    "def F(): return A",
    "def F(A=B): return A",
    "def F(kept=[]):\n    kept.append(N)\n    return len(kept)",
    "def F():\n    global A\n    A = N",
    "def F(): A.append(N)",
    "def F(): return G()",
    "def F():\n    def inner(): return A\n    return inner",
    "def F(): return F.calls",
    "def F(): return np.random.rand()",
    "def F(): return np.extra",
    "def F(): return globals()['A']",
    "def F(): return open('note').read()",
    "def F(): return np.geterr()['divide']",
    "def F():\n    n = [0]\n    def count():\n        n[0] += 1\n        return n[0]\n    return count",
    "def mark(f):\n    A.append(N)\n    return f\n@mark\ndef F(): return N",
    "@functools.cache\ndef F(): return A",
    "class F:\n    shared = []\n    def __init__(self): self.shared.append(N); self.n = len(self.shared)",
    "class F:\n    n = 0\n    def __init__(self): type(self).n += 1; self.n = self.n",
    "class F:\n    def __init__(self): self.n = A",
    "F = lambda: A",
    "F = G",
    "F = G()",
    "F.calls = N",
    "setattr(F, 'calls', N)",
    "F()",
    "F()",
    "A = F()",
    "A = F().n",
    "F().append(N)",
    "list(map(lambda f: f(), [F]))",
    "np.random.seed(N)",
    "np.random.rand(N)",
    "A = np.random.rand()",
    "A = rand()",
    "random.random()",
    "A = random.random()",
    "np.extra = N",
    "A = np\nA.extra = N",
    "np.seterr(divide='ignore')",
    "exec('A = N')",
    "globals()['A'] = N",
    "with open('note', 'w') as file: file.write('N')",
    "A = open('note').read()",
    "if __name__ == '__main__':\n    A = N\n    F()",
]
START = "import functools, random\nimport numpy as np\nfrom numpy.random import rand\n"


def program(dice):
    lines = [START, "a, b = [1], [2]" if dice.random() < 0.5 else "a = [1]\nb = 2\nc = [[3]]"]
    for piece in dice.choices(PIECES, k=dice.randint(4, 16)):
        for letter, names in (("A", "abc"), ("B", "abc"), ("F", "fg"), ("G", "fg"), ("N", "123")):
            piece = piece.replace(letter, dice.choice(names))
        lines.append(piece)
    return "\n".join(lines)


def value_after(statements, name, note):
    note.unlink(missing_ok=True)
    vars(np).pop("extra", None)
    namespace = {"__name__": "__main__"}
    random.seed(0)
    np.random.seed(0)
    with np.errstate():
        for statement in statements:
            try:  # noqa: SIM105
                exec(compile_statement(statement), namespace)
            except Exception:
                pass
        random.seed(0)
        np.random.seed(0)
        try:
            return plain(namespace[name])
        except Exception as error:
            return type(error)


def plain(value, depth=0):
    if depth > 4 or type(value).__name__ == "module":
        return None
    if callable(value):
        return plain(value(), depth + 1)
    if isinstance(value, (list, tuple, dict)):
        return [plain(item, depth + 1) for item in (value.values() if isinstance(value, dict) else value)]
    return repr(getattr(value, "n", value)).partition(" at 0x")[0]


def check_programs(seeds, folder):
    skipped = 0
    for seed in seeds:
        dice = random.Random(seed)
        text, name = program(dice), dice.choice("abcfg")
        statements = read_source("hw.py", text.encode()).statements
        kept = needed(statements, [name])
        note = folder / "note"
        assert value_after(kept, name, note) == value_after(statements, name, note), f"{name} in\n{text}"
        skipped += sum(not statement.facts.inert for statement in statements if statement not in kept)
    return skipped


@pytest.mark.filterwarnings("ignore")
def test_skipping_gives_the_same_values_as_running_everything(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check_programs(range(400), tmp_path) > 400  # and it does skip
    vars(np).pop("extra", None)


def test_training_that_only_uses_the_graded_functions_is_skipped():
    text = """
import numpy as np
from sklearn.cluster import KMeans
from matplotlib.image import imread
K, EPS = 16, 1e-9
INF = float("inf")
def nearest(x, centers):
    return np.argmin([INF] + [abs(x - c) for c in centers]) - 1
def quantize(image, seed):
    np.random.seed(seed)
    return [nearest(x, np.random.rand(3)) for x in image]
np.random.seed(0)
image = imread("photo.jpg")
for x in range(10**9):
    centers = quantize(image, x)
KMeans(K).fit(image)
"""
    kept = needed(read_source("hw.py", text.encode()).statements, ["quantize"])
    assert [statement.node.lineno for statement in kept] == [2, 6, 7, 9]
