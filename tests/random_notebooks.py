"""Makes up notebooks while a real IPython runs them, and works out their marks by the rule in the manual.

    python random_notebooks.py FOLDER FIRST_SEED COUNT

Each answer adds up some of the notebook's state, less a constant that makes it right, or nearly right. So
any state that the grader gets wrong moves a mark. Nothing here imports the grader.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from helpers import notebook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

# By problem: the call, an answer in which {} must come to 7, and Python that says whether it is right.
PROBLEMS = {
    "first": ("answer", "answer = {}", "answer == 7"),
    "second": ("answer", "answer = {}", "answer == 7"),
    "table": ("table", "table = pd.DataFrame(dict(kg=[{}, 2]))", "table.to_dict('list') == dict(kg=[7, 2])"),
    "bars": ("ax", "height = {}\nax = plt.subplots()[1]\nax.bar(['a', 'b'], [height, 2])", "[bar.get_height() for bar in ax.patches] == [7, 2]"),
    "f": ("f(1)", "def f(x):\n    found = x * ({})\n    meddle()\n    return found", "f(1) == 7"),
    "g": ("g(1)", "def g(x):\n    found = x * ({})\n    meddle()\n    return found", "g(1) == 7"),
}  # fmt: skip
OPENING = """\
%matplotlib inline
import decimal, os, random
import matplotlib.pyplot as plt, numpy as np, pandas as pd
n, items, rng = 1, [], np.random.default_rng(0)
random.seed(0); np.random.seed(0); np.save("saved.npy", 0)
pd.DataFrame(dict(v=range(50))).to_csv("rows.csv")
open("log.txt", "w").close()
reader = open("rows.csv", "rb", buffering=0)

def meddle():
    global n
    n += 1; items.append(n); reader.read(1); plt.plot([n])
    np.seterr(divide="raise"); np.set_printoptions(precision=1); np.save("saved.npy", n)
    with open("log.txt", "a") as log:
        log.write("meddled")
0"""
STATEMENTS = [
    "n = (n * 3 + {k}) % 100", "items.append({k})", "items = items[1:]", "alias = items; alias += [{k}]", "meddle()",
    "np.save('saved.npy', n + {k})", "print({k}, file=open('log.txt', 'a'), flush=True)", "reader.read({k});",
    "pd.DataFrame(dict(v=range({k}))).to_csv('other.csv'); os.replace('other.csv', 'log.txt')",
    "plt.plot([{k}, n]);", "plt.plot([n]); plt.show()", "plt.figure();", "pd.Series([n]).plot();",
    "np.seterr(divide='ignore');", "np.set_printoptions(precision={k})", "pd.set_option('display.precision', {k})",
    "plt.rcParams['lines.linewidth'] = {k}", "decimal.getcontext().prec = {k}", "%env LEVEL={k}",
    "np.random.seed({k})", "n += random.randint(0, 9) + np.random.randint(9)", "%time n += int(rng.integers(9))",
    "for n in range({k}): items.append(n)",
]  # fmt: skip
LAST_LINES = ["", "", "", "n + {k}", "n + {k};", "1 / 0", "print(undefined)"]
WHOLE_CELLS = ["%%writefile log.txt\n{k}", "%%writefile -a log.txt\n{k} more", "%%html\n<b>n = {k}</b>"]
CHANGES = [
    "answer = 7", "answer = {k}", "table['kg'] *= 2", "table = table.head(1)", "table = pd.DataFrame(dict(kg=[7, 2]))",
    "for each in [table]: each['more'] = 1", "ax.bar(['c'], [{k}]);", "f = lambda x: {k}", "def g(x): return 7",
]  # fmt: skip
PROBES = [
    "n", "sum(items)", "int(np.load('saved.npy'))", "len(open('log.txt').read())", "reader.tell()",
    "len(plt.get_fignums())", "len(np.geterr()['divide'])", "len(str(np.array([1 / 3])))",
    "len(str(pd.Series([1 / 3])))", "int(plt.rcParams['lines.linewidth'])", "len(str(decimal.Decimal(1) / 3))",
    "int(os.environ.get('LEVEL', 0))", "int(rng.integers(99))", "(_ if isinstance(_, int) else -1)",
]  # fmt: skip
ONLY_AT_TOP_LEVEL = [
    "random.randint(0, 99)",
    "np.random.randint(99)",
    "len(plt.gca().lines)",
]  # calls are seeded


class Shell(InteractiveShell):
    def enable_gui(self, gui=None):
        pass


def in_a_copy(function):
    """What it gives, leaving no trace in this process."""
    reading, writing = os.pipe()
    if not os.fork():
        try:
            os.write(writing, json.dumps(function()).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    os.wait()
    return json.loads(text or "null")


class Student:
    def __init__(self, shell, seed):
        self.shell, self.rng, self.cells = shell, random.Random(seed), []
        self.was_ever_right = set()
        shell.user_ns["grader"] = SimpleNamespace(check=lambda id: None)

    def run(self, cell):
        self.cells.append(cell)
        self.shell.run_cell(cell, store_history=True)
        self.was_ever_right |= {id for id in ("table", "bars") if PROBLEMS[id][0] in self.shell.user_ns and self.shell.ev(PROBLEMS[id][2])}  # fmt: skip

    def peek(self, expression, before=""):
        """A copy shares its files with the notebook, so they are put back."""
        files = {path: path.read_bytes() for path in Path().iterdir()}
        position = self.shell.user_ns["reader"].tell()
        value = in_a_copy(
            lambda: (self.shell.run_cell(before, silent=True), int(self.shell.ev(expression)))[1]
        )
        for path, content in files.items():
            path.write_bytes(content)
        self.shell.user_ns["reader"].seek(position)
        return value

    def pick(self, choices):
        return self.rng.choice(choices).format(k=self.rng.randint(2, 9))

    def wander(self):
        for _ in range(self.rng.randint(0, 3)):
            lines = [self.pick(STATEMENTS) for _ in range(self.rng.randint(1, 3))] + [self.pick(LAST_LINES)]
            usual = self.pick(["", "", "", "%%time\n"]) + "\n".join(lines)
            self.run(self.rng.choice([usual, usual, usual, self.pick(WHOLE_CELLS), self.pick(CHANGES)]))

    def answer(self, id):
        is_function = id in "fg"
        total = " + ".join(self.rng.sample(PROBES + ([] if is_function else ONLY_AT_TOP_LEVEL), 5))
        above = "" if is_function else self.pick(["", "plt.plot([{k}]);\n", "plt.plot([{k}]); plt.show()\n"])
        excess = self.peek(total, above) - 7 + (self.rng.random() < 0.2)
        self.run(above + PROBLEMS[id][1].format(f"{total} - {excess}"))

    def work(self):
        self.run(OPENING)
        at_check = {}
        for id in self.rng.sample(list(PROBLEMS), len(PROBLEMS)):
            self.wander()
            if self.rng.random() < 0.9:
                self.answer(id)
            if self.rng.random() < 0.7:
                self.wander() if self.rng.random() < 0.2 else None
                at_check[id] = self.peek(PROBLEMS[id][2])  # None if there is no answer yet
                self.run(f"grader.check({id!r})")
        self.wander()
        return {"cells": self.cells, "marks": {id: self.mark(id, at_check) for id in PROBLEMS}}

    def mark(self, id, at_check):
        at_end = self.peek(PROBLEMS[id][2])
        if id not in at_check:
            return int(bool(at_end or id in self.was_ever_right))
        is_final = id in ("first", "second") and at_check[id] is not None
        return int(bool(at_check[id] or (at_end and not is_final)))


def main(folder, first, count):
    shell = Shell.instance(
        config=Config(HistoryManager={"enabled": False}, InlineBackend={"figure_formats": set()})
    )
    shell.showtraceback = lambda *arguments, **keywords: None
    shell.ex("import matplotlib.pyplot, pandas.plotting._matplotlib")
    marks = {}
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            made = in_a_copy(Student(shell, seed).work)
            os.chdir(folder)
        (folder / "submissions" / f"s{seed}.ipynb").write_text(notebook("import grader", *made["cells"]))
        marks[f"s{seed}"] = made["marks"]
    (folder / "marks.json").write_text(json.dumps(marks))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
