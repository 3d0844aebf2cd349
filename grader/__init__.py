"""An autograder for data-science homework and quizzes.

`grade` is for staff, `check` for a student's notebook and `pytest_checks` for the kit's test file.
In a notebook, importing this also makes `%%problem` cells work.
"""

import sys

TYPE_CHECKING = False  # the fork server imports this file too, so it loads nothing
if TYPE_CHECKING:
    from grader.api import check, grade, pytest_checks

__all__ = ["check", "grade", "pytest_checks"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module("grader.api"), name)


def _add_cell_magic() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return

    def problem(line: str, cell: str) -> None:
        """End a question of a solved notebook, and try its cases. The cell's body is the problem's YAML."""
        from grader.magic import try_problem

        try_problem(shell, line, cell)

    shell.register_magic_function(problem, "cell")
    shell.input_transformers_cleanup.append(_allow_empty_problem)


def _allow_empty_problem(lines: list[str]) -> list[str]:
    """IPython refuses a cell magic that has no body."""
    is_empty = len(lines) == 1 and lines[0].startswith("%%problem")
    return [*lines, "\n"] if is_empty else lines


_add_cell_magic()
