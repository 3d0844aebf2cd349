"""How Otter and nbgrader are set up to grade a made-up notebook class: one test for each question."""

import contextlib
import pickle

from measure import write
from notebook_classes import Course, write_data
from peer_setups import Bench, Plan, nbgrader_cell, with_nbgrader, with_otter
from students import code_cell, notebook

_CASES_MODULE = """
import pickle
from pathlib import Path
import numpy as np

def check(id, value):
    expected = pickle.loads(Path(__file__).with_suffix(".pickle").read_bytes())[id]
    try:
        value, expected = np.array(value, float), np.array(expected, float)
    except (ValueError, TypeError):
        assert str(value) == str(expected)
    else:
        assert value.shape == expected.shape and np.allclose(value, expected, rtol=1e-8)
"""
_OTTER_TEST = """
@test_case(points=1)
def test_it(env):
    import cases
    cases.check({id!r}, eval({value!r}, dict(env)))
"""


def _prepare(course: Course, bench: Bench) -> tuple[dict[str, str], list[str]]:
    """Gives the expression that each test looks at, and the names of the data files."""
    write_data(course, bench.folder)
    data = [file.name for file in bench.folder.iterdir()]
    values = {id: question.value or id for id, question in course.questions.items()}
    names: dict[str, object] = {}
    with contextlib.chdir(bench.folder):
        for cell in [*course.opening, *course.solutions.values()]:
            exec(cell, names)
            if pyplot := names.get("plt"):
                pyplot.close("all")
    expected = {id: eval(value, names) for id, value in values.items()}
    write(bench.folder, {"cases.py": _CASES_MODULE})
    (bench.folder / "cases.pickle").write_bytes(pickle.dumps(expected))
    return values, data


def otter(course: Course, bench: Bench) -> Plan:
    values, data = _prepare(course, bench)
    for student in bench.students:
        cells = [*course.opening, *student.answers.values()]
        write(bench.folder, {f"class/{student.id}.ipynb": notebook(list(map(code_cell, cells)))})
    tests = {id: _OTTER_TEST.format(id=id, value=value) for id, value in values.items()}
    return with_otter(bench, tests, ".ipynb", data)


def nbgrader(course: Course, bench: Bench) -> Plan:
    values, data = _prepare(course, bench)
    cells = list(map(code_cell, course.opening))
    for id, value in values.items():
        test = f"import cases\ncases.check({id!r}, {value})"
        cells += [nbgrader_cell("", id, is_test=False), nbgrader_cell(test, f"{id}-test", is_test=True)]
    return with_nbgrader(bench, cells, lambda student: student.answers, data)
