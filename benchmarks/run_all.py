"""How many of a notebook's variables get, from the grader, the value that a real kernel gives them.

    python benchmarks/run_all.py NOTEBOOK.ipynb ...

The notebooks run unconfined in their own folders, so read them first. Each variable that holds data becomes a
problem whose reference only loads the kernel's value, and the notebook is handed in as it stands.
"""

import csv
import json
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from grader.sandbox.child.calls import SEED

_SEEDING = f"__import__('random').seed({SEED}); __import__('numpy').random.seed({SEED})"
_FIRST = """
_opened = {}
__import__("sys").addaudithook(
    lambda event, given: event == "open" and _opened.setdefault(str(given[0]), "r" in str(given[1]))
)
"""
_LAST = """
def _save(names, file):
    import datetime, numbers, os, pickle
    import numpy as np, pandas as pd
    from builtins import all, bytes, dict, isinstance, list, map, open, range, set, str, tuple, type

    def is_data(value):
        if isinstance(value, (list, tuple, set, dict)):
            return all(map(is_data, value.items() if isinstance(value, dict) else value))
        plain = (numbers.Number, str, bytes, range, datetime.date, type(None), np.generic, np.ndarray)
        tables = (pd.DataFrame, pd.Series, pd.Index, pd.Categorical)
        if isinstance(value, np.ndarray) and value.dtype == object:
            return all(map(is_data, value.flat))
        return isinstance(value, plain + tables) or type(value).__name__ in ("Table", "DataFrame", "Series")

    values = dict()
    for name, value in list(names.items()):
        if name in {assigned} and name[0] != "_" and value is not None and is_data(value):
            try:
                values[name] = pickle.dumps(np.asarray(value) if isinstance(value, np.ndarray) else value)
            except Exception:
                pass
    read = [os.path.abspath(path) for path, reads in list(_opened.items()) if reads and os.path.isfile(path)]
    with open(file, "wb") as out:
        pickle.dump((values, [path for path in read if not path.startswith({ours!r})]), out)
_save(globals(), {file!r})
"""


def run_all(path: Path, first: str, folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """The pickled variables, and the files that were read. A cell that fails does not stop the next."""
    notebook, file = nbformat.read(path, as_version=4), folder / "values"
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    targets = re.findall(r"(?m)^\s*([\w ,*()]+?) *=(?!=)|\bfor ([\w ,()]+?) in\b", code)
    assigned = sorted(set(re.findall(r"\w+", " ".join(map(" ".join, targets)))))
    ours = (sys.prefix, sys.base_prefix, "/usr", "/etc", "/proc", "/sys", str(Path.home()))
    last = _LAST.format(assigned=assigned, ours=ours, file=str(file))
    notebook.cells = [nbformat.v4.new_code_cell(first), *notebook.cells, nbformat.v4.new_code_cell(last)]
    manager = AsyncKernelManager(transport="ipc", ip=str(folder / "kernel"))  # so that it needs no network
    client = NotebookClient(notebook, manager, allow_errors=True)
    client.execute(cwd=path.parent, stderr=subprocess.DEVNULL, cleanup_kc=True)
    return pickle.loads(file.read_bytes())


def make_course(course: Path, path: Path, values: dict[str, bytes], read: list[str]) -> None:
    (course / "submissions").mkdir()
    shutil.copy(path, course / "submissions" / "student.ipynb")
    # A real reference does the notebook's work, and so raises the default limit. This one only loads a value.
    (course / "config.yaml").write_text("title: Run All\nfollow_through: false\nlimits: {cpu_seconds: 300}")
    for number, (name, value) in enumerate(values.items()):
        (problem := course / "problems" / f"v{number}").mkdir(parents=True)
        (problem / f"v{number}.pickle").write_bytes(value)
        spec = {"kind": "code", "call": name, "data": [f"v{number}.pickle", *read]}
        (problem / "problem.yaml").write_text(json.dumps(spec))
        loading = f"import pickle as _pickle\n{name} = _pickle.load(open('v{number}.pickle', 'rb'))\n"
        (problem / "solution.py").write_text(loading)


def measure(path: Path, course: Path) -> Counter[tuple[str, bool]]:
    """The first run has the grader's seeds. A variable is steady if a run without them agrees with it."""
    values, read = run_all(path, _FIRST + _SEEDING, course)
    unseeded = run_all(path, _FIRST, course)[0]
    make_course(course, path, values, read)
    subprocess.run([sys.executable, "-m", "grader", "submissions"], cwd=course, stdout=subprocess.DEVNULL)
    with open(course / "results" / "grades.csv", encoding="utf-8-sig") as file:
        (marks,) = csv.DictReader(file)
    counts: Counter[tuple[str, bool]] = Counter()
    for number, (name, value) in enumerate(values.items()):
        kind, mark = "steady" if unseeded.get(name) == value else "random", marks[f"v{number}"]
        counts[kind, mark == "1"] += 1
        if mark != "1":
            print(f"  {name} (v{number}, {kind}): {mark or 'no mark'}")
    return counts


def report(title: str, counts: Counter[tuple[str, bool]]) -> None:
    parts = [f"{counts[k, True]} of {counts[k, True] + counts[k, False]} {k}" for k in ("steady", "random")]
    print(f"{title}: {', '.join(parts)}", flush=True)


if __name__ == "__main__":
    total: Counter[tuple[str, bool]] = Counter()
    for path in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            report(path.name, counts := measure(path.resolve(), Path(folder)))
        total += counts
    report("In all", total)
