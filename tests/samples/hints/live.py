"""Runs each cell as a notebook would, checks, and prints what the checks said."""

import json
import sys

import grader

notebook, said = {"__name__": "__main__", "grader": grader, "_ih": [""]}, []
for cell in json.loads(sys.argv[1]):
    notebook["_ih"].append(cell)
    exec(cell, notebook)
    before = dict(notebook)
    said.append(repr(eval("grader.check('steps'), grader.check('heavy')", notebook)))
    assert notebook.keys() == before.keys() and all(notebook[name] is before[name] for name in before)
print(json.dumps(said))
