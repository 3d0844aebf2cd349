"""The grader from Python."""

import contextlib
import functools
import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from grader.grading.grade_class import grade_class
from grader.grading.kit_layout import find_config, load_kit
from grader.grading.live import check_live
from grader.records import Result, ScoredProblem, checked, failures, passes
from grader.reports import pages, terminal, wording
from grader.sandbox.host import Sandbox


def grade(
    path: str | PathLike[str],
    *,
    config: str | PathLike[str] = "config.yaml",
    out: str | PathLike[str] = "results",
    only: str | list[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Grade as the command does, and give grades.csv with the student as index. No mark is NaN."""
    from grader.reports import folder  # a student's copy, which only checks, need not be able to load it

    def tell(message: str) -> None:
        terminal.say(message, err=True, fg="yellow")

    only = ",".join(only) if isinstance(only, list) else only
    outcome = grade_class(
        Path(path), Path(config), Path(out), tell, only=only, jobs=jobs, scheduler=scheduler
    )
    for message in outcome.messages:
        tell(message)
    results = outcome.results
    header, *rows = folder.grade_rows(results)
    marks = [problem.id for problem in results[0].problems]
    return (
        pd.DataFrame(rows, columns=header)
        .astype(dict.fromkeys([*marks, "total"], float))
        .set_index("student")
    )


@dataclass(repr=False)
class Check:
    """Shows as feedback in a notebook or at a prompt, and is true if nothing failed."""

    result: Result

    def __bool__(self) -> bool:
        return not any(map(failures, self.result.problems))

    def __repr__(self) -> str:
        with contextlib.redirect_stdout(io.StringIO()) as text:
            terminal.show_check(self.result)
        # A script's piped output on Windows has no ticks in its code page, and printing one would raise.
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return text.getvalue().strip().encode(encoding, "replace").decode(encoding)

    def _repr_html_(self) -> str:
        notes = [*self.result.notes, terminal.check_summary(self.result)]
        return pages.fragment(
            replace(self.result, problems=list(map(_by_cases, self.result.problems)), notes=notes)
        )


def _by_cases(problem: ScoredProblem) -> ScoredProblem:
    """A check counts the cases that it ran. Points would charge the student for the hidden ones."""
    ran = checked(problem)
    if not ran:
        return replace(problem, score=None)
    if wording.steps(problem):  # every one of them ran, so the points are the real ones
        return problem
    if any(case.points != 0 for case in ran):  # each then counts as one, sanity checks too
        ran = [replace(case, points=None, earned=None) for case in ran]
    status = next((case.status for case in failures(problem)), "passed")
    return replace(problem, cases=ran, status=status, points=len(ran), score=passes(problem))


def check(problem: str | Callable[..., object] | None = None) -> Check:
    """Check the caller's live definitions against the visible cases of one problem, or of all."""
    problem = problem.__name__ if callable(problem) else problem
    config = find_config(Path())
    with Sandbox() as sandbox:
        kit = load_kit(config, sandbox)
    return Check(check_live(kit, problem, sys._getframe(1).f_globals, config.parent))


def pytest_checks(test_file: str) -> Callable[[str], None]:
    """A test for each problem of the kit that `test_file` is in. The work is run once for them all."""
    import pytest

    kit_folder = Path(test_file).parent
    with Sandbox() as sandbox:
        kit = load_kit(kit_folder / "config.yaml", sandbox)

    @functools.cache
    def results() -> dict[str, ScoredProblem]:
        with Sandbox() as sandbox:
            return {problem.id: problem for problem in kit.check(kit_folder, sandbox).problems}

    @pytest.mark.parametrize("id", kit.examiner.ids)
    def test_problem(id: str) -> None:
        problem = results()[id]
        if failures(problem):
            pytest.fail(terminal.inert(terminal.failure_text(problem)), pytrace=False)
        if not passes(problem):
            pytest.skip("marked only in the official run")

    return test_problem
