"""An autograder for data-science homework and quizzes.

`grade` is for staff, `check` for a student's notebook and `pytest_checks` for the kit's test file.
"""

TYPE_CHECKING = False  # the fork server imports this file too, so it imports nothing
if TYPE_CHECKING:
    from grader.api import check, grade, pytest_checks

__all__ = ["check", "grade", "pytest_checks"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module("grader.api"), name)
