"""How each peer is set up to grade the benchmark's class, in its fastest documented way.

The peers share one module of cases, with precomputed answers and a bare comparison. Setting up and
reading the marks back are not timed, and no peer is asked for pages or any other optional report.
"""

import json
import os
import pickle
import re
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import CORES, Command, Marks, run, seconds, write
from students import code_cell, notebook, write_scripts
from workload import CALLS, CASES, SOLUTION, arguments, given

_CASES_MODULE = """
import pickle
from pathlib import Path
import numpy as np
import pandas as pd

CASES = pickle.loads(Path(__file__).with_suffix(".pickle").read_bytes())

def inputs(id, case):
    return [value if isinstance(value, int) else value.copy() for value in CASES[id, case][0]]

def same(actual, expected):
    if isinstance(expected, tuple):
        return len(actual) == len(expected) and all(map(same, actual, expected))
    if isinstance(expected, pd.Series):
        if not (isinstance(actual, pd.Series) and actual.index.equals(expected.index)):
            return False
        actual, expected = actual.to_numpy(), expected.to_numpy()
    return np.shape(actual) == np.shape(expected) and bool(np.all(abs(actual - expected) < 1e-8))

def check(id, case, function):
    assert same(function(*inputs(id, case)), CASES[id, case][1]), f"{id} is wrong on case {case}"
"""
_PEDAL = """
import json
import numpy, pandas, sklearn.cluster
from pedal import *
import cases

run()
marks = dict.fromkeys([id for id, _ in cases.CASES], 0)
for (id, case), (_, expected) in cases.CASES.items():
    ATTEMPT
    if passed:
        marks[id] += 1
        give_partial(1 / len(cases.CASES))
    else:
        gently(f"{id} is wrong on case {case}", label="wrong_value")
print("MARKS", json.dumps([get_submission().main_file, marks]))
"""
# Not `call`, which passes a small array as its printed text.
_IN_SANDBOX = """get_student_data()["_inputs"] = cases.inputs(id, case)
    evaluate(f"{id}(*_inputs)", target="_answer")
    passed = get_exception() is None and cases.same(get_student_data()["_answer"], expected)"""
_OUTSIDE_SANDBOX = """try:
        passed = cases.same(get_student_data()[id](*cases.inputs(id, case)), expected)
    except Exception:
        passed = False"""
_UNITTEST = """
import runpy, sys, unittest
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
import cases

work = runpy.run_path(sys.argv[1])

class Tests(unittest.TestCase):
    pass

for id, case in cases.CASES:
    test = weight(1)(lambda self, id=id, case=case: cases.check(id, case, work[id]))
    setattr(Tests, f"test_{id}_{case}", test)
JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Tests))
"""
_OTTER_TEST = """
@test_case(points=1)
def test_{case}({id}):
    import cases
    cases.check("{id}", {case}, {id})
"""
_OTTER = """
import json, sys
from otter.api import grade_submission

for path in sys.argv[1:]:
    results = grade_submission(path, "autograder.zip", quiet=True)
    print("MARKS", json.dumps([path, {id: results.get_score(id) for id in results.test_files}]))
"""
_NBGRADER_MARKS = """
import collections, json, sys
from nbgrader.api import Gradebook

for course in sys.argv[1:]:
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        for submission in gradebook.assignment_submissions("hw"):
            marks = collections.Counter()
            for grade in submission.notebooks[0].grades:
                marks[grade.name.rpartition("-")[0]] += grade.score
            print("MARKS", json.dumps([submission.student_id, marks]))
"""


@dataclass
class Bench:
    """A peer's own folder, its environment's programs, and the class."""

    folder: Path
    programs: Path
    students: list[Any]  # each has an id

    def run(self, command: Command, inside: str = "") -> str:
        env = {**os.environ, "PYTHONPATH": str(self.folder), "PYTHONDONTWRITEBYTECODE": ""}
        env["PATH"] = f"{self.programs}{os.pathsep}{env['PATH']}"  # where a kernel finds its Python
        return run([self.programs / command[0], *command[1:]], self.folder / inside, env)

    def shares(self) -> dict[str, list[Any]]:
        """The class, cut into one run of students for each core."""
        step = -(-len(self.students) // CORES)
        return {f"share{n}": self.students[n : n + step] for n in range(0, len(self.students), step)}


@dataclass
class Plan:
    commands: list[Command]  # timed, as many at a time as there are cores
    marks: Callable[[list[str]], Marks]  # from the commands' outputs

    def timed(self, bench: Bench, runs: int = 3) -> tuple[float, Marks]:
        outputs: list[list[str]] = []
        with ThreadPoolExecutor(CORES) as pool:
            taken = seconds(lambda: outputs.append(list(pool.map(bench.run, self.commands))), runs=runs)
        return taken, self.marks(outputs[-1])


def write_cases(folder: Path) -> None:
    cases = {}
    for id in CALLS:
        for case in range(CASES):
            names: dict[str, Any] = {}
            exec(f"{SOLUTION}\n{given(id, case)}", names)
            cases[id, case] = [names[name] for name in arguments(id)], eval(CALLS[id], names)
    write(folder, {"cases.py": _CASES_MODULE})
    (folder / "cases.pickle").write_bytes(pickle.dumps(cases))


def pedal(bench: Bench, attempt: str = _IN_SANDBOX) -> Plan:
    write(bench.folder, {"grade.py": _PEDAL.replace("ATTEMPT", attempt)})
    for name, share in bench.shares().items():
        write_scripts(bench.folder / name, share)
    options = ["--skip_run", "--skip_tifa"]
    return Plan([["pedal", "feedback", "grade.py", name, *options] for name in bench.shares()], _printed)


def pedal_direct(bench: Bench) -> Plan:
    """Pedal only loads the file, and the script calls the functions itself: no runtime feedback."""
    return pedal(bench, _OUTSIDE_SANDBOX)


def gradescope_utils(bench: Bench) -> Plan:
    def marks(outputs: list[str]) -> Marks:
        found = {student.id: dict.fromkeys(CALLS, 0.0) for student in bench.students}
        for student, output in zip(bench.students, outputs, strict=True):
            for test in json.loads(output)["tests"]:
                found[student.id][re.findall(r"test_(\w+)_\d", test["name"])[0]] += test["score"]
        return found

    write_scripts(write(bench.folder, {"run_tests.py": _UNITTEST}) / "class", bench.students)
    return Plan([["python", "run_tests.py", f"class/{s.id}.py"] for s in bench.students], marks)


def otter(bench: Bench) -> Plan:
    tests = {id: "".join(_OTTER_TEST.format(id=id, case=case) for case in range(CASES)) for id in CALLS}
    write_scripts(bench.folder / "class", bench.students)
    return with_otter(bench, tests, ".py")


def with_otter(bench: Bench, tests: dict[str, str], suffix: str, data: Sequence[str] = ()) -> Plan:
    """The submissions are in class/."""
    for id, functions in tests.items():
        head = f'from otter.test_files import test_case\nOK_FORMAT = False\nname = "{id}"\n'
        write(bench.folder, {f"tests/{id}.py": head + functions, "grade.py": _OTTER})
    bench.run(["otter", "generate", *data])
    paths = [[f"class/{student.id}{suffix}" for student in share] for share in bench.shares().values()]
    return Plan([["python", "grade.py", *share] for share in paths], _printed)


def nbgrader(bench: Bench) -> Plan:
    tests = [
        nbgrader_cell(f"import cases\ncases.check({id!r}, {case}, {id})", f"{id}-{case}", is_test=True)
        for id in CALLS
        for case in range(CASES)
    ]
    cells = [nbgrader_cell("", "work", is_test=False), *tests]
    return with_nbgrader(bench, cells, lambda student: {"work": student.script})


def nbgrader_cell(code: str, id: str, is_test: bool) -> dict[str, object]:
    role = {"grade": is_test, "locked": is_test, "solution": not is_test} | ({"points": 1} if is_test else {})
    return code_cell(code, nbgrader={"grade_id": id, "schema_version": 3, "task": False, **role})


def with_nbgrader(
    bench: Bench,
    cells: list[dict[str, object]],
    answers: Callable[[Any], dict[str, str]],
    data: Sequence[str] = (),
) -> Plan:
    """`answers` gives a student's code by cell id. Each core has a course, so none waits for the database."""
    for name, share in bench.shares().items():
        course = write(bench.folder / name, {"source/hw/hw.ipynb": notebook(cells)})
        for file in data:
            shutil.copy(bench.folder / file, course / "source/hw")
        bench.run(["nbgrader", "generate_assignment", "hw"], name)
        released = json.loads((course / "release/hw/hw.ipynb").read_bytes())
        for student in share:
            for cell in released["cells"]:
                id = cell["metadata"].get("nbgrader", {}).get("grade_id")
                cell["source"] = answers(student).get(id, cell["source"])
            write(course, {f"submitted/{student.id}/hw/hw.ipynb": json.dumps(released)})
    return Plan(
        [
            ["nbgrader", "autograde", "hw", "--force", f"--CourseDirectory.root={bench.folder / name}"]
            for name in bench.shares()
        ],
        lambda _: _printed([bench.run(["python", "-c", _NBGRADER_MARKS, *bench.shares()])]),
    )


def _printed(outputs: list[str]) -> Marks:
    lines = re.findall(r"^MARKS (.*)", "\n".join(outputs), re.M)
    return {Path(file).stem: marks for file, marks in map(json.loads, lines)}
