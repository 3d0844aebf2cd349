"""What must hold before a handout goes out."""

from grader.assignment.loading import Assignment
from grader.assignment.notebook.handout import blanked
from grader.kinds.base import Key
from grader.sandbox.host import Sandbox


def check_handout(assignment: Assignment, keys: list[Key], sandbox: Sandbox) -> None:
    """Raises UsageError, naming the cell."""
    if notebook := assignment.notebook:
        for cell in notebook.cells:
            for line, message in blanked(cell).faults:
                raise notebook.error(cell, message, line)
