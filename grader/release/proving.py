"""Proving an imported course: the source earns full marks, and an empty notebook earns none."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import load_assignment
from grader.assignment.notebook.cells import Cell, write_cells
from grader.assignment.notebook.handout import blanked
from grader.grading.examiner import Examiner
from grader.records import ProblemResult
from grader.release.handout import answers_left_in
from grader.sandbox.host import Sandbox


@dataclass
class Proof:
    solved: list[ProblemResult]
    empty: list[ProblemResult]
    free_on_handout: list[str] = field(default_factory=list)  # ids
    marker_faults: list[str] = field(default_factory=list)


def prove(config: Path, ids: list[str]) -> Proof:
    """Grades the problems with these ids, as a class would be graded."""
    with Sandbox() as sandbox:
        assignment = load_assignment(config)
        notebook = assignment.notebook
        assert notebook is not None
        keys = load_keys(assignment, sandbox, ids)

        def grade(content: bytes) -> list[ProblemResult]:
            files = {notebook.path.name: content}
            return Examiner.of(assignment, keys).grade("import", files, ids, sandbox).problems

        proof = Proof(grade(notebook.path.read_bytes()), grade(write_cells([Cell("code", "import grader")])))
        proof.free_on_handout = list(answers_left_in(assignment, keys, sandbox))
    for cell in notebook.cells:
        proof.marker_faults += [str(notebook.error(cell, why, line)) for line, why in blanked(cell).faults]
    return proof
