"""Proving an imported course: the source earns full marks, and an empty notebook earns none."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import Assignment, load_assignment
from grader.assignment.notebook.cells import Cell, write_cells
from grader.assignment.notebook.handout import blanked
from grader.errors import UsageError
from grader.grading.examiner import Examiner
from grader.records import ProblemResult
from grader.release.handout import answers_left_in
from grader.sandbox.host import Sandbox


@dataclass
class Proof:
    solved: list[ProblemResult]
    empty: list[ProblemResult]
    free_on_handout: list[str] = field(default_factory=list)  # ids
    faults: list[str] = field(default_factory=list)


def prove(config: Path, ids: list[str]) -> Proof:
    """Grades the problems with these ids, as a class would be graded."""
    assignment = load_assignment(config)
    notebook = assignment.notebook
    assert notebook is not None
    unbuilt = _unbuilt(assignment, ids)
    ids = [id for id in ids if id not in unbuilt]
    with Sandbox() as sandbox:
        keys = load_keys(assignment, sandbox, ids)

        def grade(content: bytes) -> list[ProblemResult]:
            files = {notebook.path.name: content}
            return Examiner.of(assignment, keys).grade("import", files, ids, sandbox).problems

        proof = Proof(grade(notebook.path.read_bytes()), grade(write_cells([Cell("code", "import grader")])))
        proof.free_on_handout = list(answers_left_in(assignment, keys, sandbox))
    proof.faults += unbuilt.values()
    for cell in notebook.cells:
        proof.faults += [str(notebook.error(cell, why, line)) for line, why in blanked(cell).faults]
    return proof


def _unbuilt(assignment: Assignment, ids: list[str]) -> dict[str, str]:
    """The error of each problem whose key cannot be built. The others' keys are then in the cache."""
    errors = {}
    waiting = list(ids)
    while waiting:
        with Sandbox() as sandbox:  # a key that fails closes its sandbox
            try:
                while waiting:
                    load_keys(assignment, sandbox, [id := waiting.pop(0)])
            except UsageError as error:
                errors[id] = str(error)
    return errors
