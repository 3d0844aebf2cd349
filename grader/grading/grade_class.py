"""The start of a class run, for the command line and the Python API. It imports little, to start at once."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import UsageError
from grader.sandbox.host import Sandbox

if TYPE_CHECKING:
    from grader.grading.class_run import ClassOutcome

_PRIVATE = (
    *("problems", "solution.py", "submissions", "quiz", "printed.json", ".git", ".grader-cache"),
    *("marks.csv", "marks-history.jsonl", "rubric.yaml", "roster.csv"),
)


def grade_class(
    path: Path,
    config: Path,
    out: Path,
    tell: Callable[[str], None],
    progress: Callable[[int, int], None] = lambda done, of: None,
    **options: Any,
) -> "ClassOutcome":
    """`options` are those of `class_run.Options`."""
    if out.resolve().is_relative_to(path.resolve()) and not (path / config.name).exists():
        raise UsageError(f"The results folder {out} is inside {path}. Pass another --out.")
    private = [*(config.parent / name for name in _PRIVATE), *config.parent.glob("*.ipynb")]
    with Sandbox([path, config, out, *private], trusted=False) as sandbox:  # it warms up during the imports
        from grader.assignment.loading import load_assignment

        assignment = load_assignment(config)
        sandbox.expect(assignment.libraries)
        from grader.grading.class_run import ClassRun, Options

        return ClassRun(assignment, path, out, sandbox, Options(**options), tell, progress).run()
