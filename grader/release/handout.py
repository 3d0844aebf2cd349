"""What must hold before a notebook's handout goes out: above all, that no answer is left in it."""

import re

from grader.assignment.loading import Assignment
from grader.assignment.notebook.cells import Cell, write_cells
from grader.assignment.notebook.handout import blanked
from grader.assignment.notebook.markers import MARK_THE_CODE
from grader.assignment.notebook.solved import SolvedNotebook
from grader.errors import UsageError
from grader.grading.examiner import Examiner
from grader.kinds.base import Key
from grader.sandbox.host import Sandbox
from grader.submissions.sources import Source, Statement, read_source
from grader.text import number

_GIVEN = re.compile(r"^#+ *GIVEN\b", re.MULTILINE)


def check_handout(assignment: Assignment, keys: list[Key], sandbox: Sandbox) -> None:
    """Raises a UsageError that names every cell at fault. `keys` are the secret ones."""
    notebook = assignment.notebook
    if notebook is None:
        return
    faults = [
        notebook.error(cell, why, line) for cell in notebook.cells for line, why in blanked(cell).faults
    ]
    for name, cell in assignment.gathered.outside.items():
        message = f"{name} is outside the notebook's folder, where students will not have it. Move it inside."
        faults.append(notebook.error(notebook.cells[cell - 1], message))
    faults = faults or list(answers_left_in(assignment, keys, sandbox).values())
    if faults:
        raise UsageError("\n".join(["Nothing was released.", *map(str, faults)]))


def answers_left_in(assignment: Assignment, keys: list[Key], sandbox: Sandbox) -> dict[str, UsageError]:
    """By problem, where the handout earns points as it stands, or shows an answer."""
    notebook = assignment.notebook
    if notebook is None:
        return {}
    files = assignment.starter_files(key.for_students() for key in keys)
    ids = [id for id, question in notebook.questions.items() if not _GIVEN.search(question.end.text)]
    faults = {}
    for problem in Examiner.of(assignment, keys).grade("handout", files, ids, sandbox).problems:
        id, cell = problem.id, _given_answer(assignment, notebook, problem.id)
        meant = f"If this is meant, add the line `# GIVEN` to `%%problem {id}`."
        if problem.earned:
            earns = f"the blank handout earns {number(problem.earned)} of {number(problem.points)} for `{id}`"
            if cell := cell or _unmarked_cell(assignment, notebook, id):
                faults[id] = notebook.error(cell, f"{earns}. {MARK_THE_CODE} {meant}")
            else:
                free = " and ".join(f"`{case.name}`" for case in problem.cases if case.status == "passed")
                fix = "Mark more of the answer as solution, or give such a case `weight: 0`."
                faults[id] = notebook.error(notebook.questions[id].end, f"{earns}, on {free}. {fix} {meant}")
        elif cell and problem.points:
            faults[id] = notebook.error(
                cell, f"the answer to `{id}` would be handed out. {MARK_THE_CODE} {meant}"
            )
    return faults


def _given_answer(assignment: Assignment, notebook: SolvedNotebook, id: str) -> Cell | None:
    """The cell that answers a question in which students have nothing to fill in.

    The blank handout does not show such an answer up if it needs an earlier one, which is blank there.
    """
    question, ids = notebook.questions[id], list(notebook.questions)
    names = assignment.specs[id].graded_names()
    earlier = {name for other in ids[: ids.index(id)] for name in assignment.specs[other].graded_names()}
    cells = _cells_by_statement(notebook, id)
    source = Source("", statements=list(cells))
    asked_before = set(source.makers(earlier))
    here = {statement for statement, cell in cells.items() if cell in question.cells}
    own = here | set(source.makers(names)) - asked_before
    if any(_is_marked(statement, cells[statement]) for statement in own):
        return None
    setting = [cell for statement, cell in cells.items() if statement in own and _sets(statement, names)]
    return setting[-1] if setting else None


def _unmarked_cell(assignment: Assignment, notebook: SolvedNotebook, id: str) -> Cell | None:
    names = {re.sub(r"\W", "_", id), *assignment.specs[id].graded_names()}
    cells = _cells_by_statement(notebook, id)
    unmarked = [cell for each, cell in cells.items() if _sets(each, names) and not _is_marked(each, cell)]
    return unmarked[-1] if unmarked else None


def _cells_by_statement(notebook: SolvedNotebook, id: str) -> dict[Statement, Cell]:
    code = write_cells(notebook.code_down_to(notebook.questions[id].end))
    statements = read_source("solved.ipynb", code).statements
    return {each: notebook.cells[int(each.place.rpartition(" ")[2]) - 1] for each in statements}


def _sets(statement: Statement, names: set[str]) -> bool:
    return bool(statement.facts.binds & names) and not statement.facts.imports


def _is_marked(statement: Statement, cell: Cell) -> bool:
    return any(
        statement.node.lineno <= line <= (statement.node.end_lineno or 0) for line in blanked(cell).lines
    )
