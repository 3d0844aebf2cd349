"""`grader PATH`."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.commands.options import config_option, only_option, out_option
from grader.errors import GraderError, UsageError
from grader.sandbox.host import Sandbox

if TYPE_CHECKING:
    from grader.grading.class_run import ClassRun, GradeOne
    from grader.records import Result


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@config_option
@out_option
@only_option
@click.option("--jobs", type=click.IntRange(1, 512), help="Submissions at a time.  [default: cores + 1]")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--unconfined", is_flag=True, help="Grade even where students' code cannot be isolated.")
def command(path: Path, config: Path, out: Path, **options: Any) -> None:
    """Grade a class: a folder of submissions, or an LMS download."""
    started = time.perf_counter()
    run, results, graded = grade_class(path, config, out, **options)

    from grader.reports.terminal import say, show_class, show_moves
    from grader.text import plural

    show_class(results)
    show_moves(
        [(run.previous[result.student], result) for result in results if result.student in run.previous]
    )
    for message in run.decisions.unmatched(results):
        say(message, err=True, fg="yellow")
    if waiting := sum(result.status == "partial" for result in results):
        say(f"\nTotals are not final for {plural(waiting, 'student')}: put the missing marks in marks.csv.")
    unchanged = f", {len(run.submissions) - graded:,} unchanged" * (graded < len(run.submissions))
    say(
        f"Graded {plural(graded, 'submission')}{unchanged}, in {time.perf_counter() - started:.1f} s.",
        bold=True,
    )
    say(f"Marks: {out / 'grades.csv'}   Staff page: {out / 'index.html'}   To hand back: {out / 'students'}")
    if faults := [result for result in results if result.status == "fault"]:
        cause = next(flag.message for flag in faults[0].flags if flag.kind == "fault")
        raise GraderError(f"{plural(len(faults), 'student')} got no total through a fault of ours: {cause}")


def grade_class(
    path: Path,
    config: Path,
    out: Path,
    only: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    unconfined: bool = False,
) -> "tuple[ClassRun, list[Result], int]":
    """The run, its results, and how many submissions had to be graded."""
    if out.resolve().is_relative_to(path.resolve()) and not (path / config.name).exists():
        raise UsageError(f"The results folder {out} is inside {path}. Pass another --out.")
    private = ["problems", "submissions", "marks.csv", "roster.csv", "printed.json", "quiz", ".git"]
    secrets = [path, config, out, *(config.parent / name for name in private)]
    with Sandbox(secrets, trusted=False) as sandbox:  # it warms up while the rest is imported
        from grader.assignment.loading import load_assignment
        from grader.grading import store
        from grader.grading.class_run import ClassRun
        from grader.reports import folder
        from grader.reports.terminal import say

        assignment = load_assignment(config)
        ids, title = assignment.select(only), assignment.config.title
        with store.locked(out, lambda: say(f"Waiting for another run that is using {out} ...", err=True)):
            store.claim(out, title, config)
            run = ClassRun(assignment, path, out, ids, partial(folder.write_student, out, title))
            if not run.submissions:
                raise UsageError(
                    f"{path} holds no submission: no .py, .ipynb, .yaml or .zip file, and no folder."
                )
            if changed := run.keep_unchanged():
                with (
                    _marking(run, path, sandbox, scheduler, unconfined) as (mark, threads),
                    contextlib.closing(run.grade(changed, mark, jobs or threads)) as done,
                    click.progressbar(
                        done,
                        len(changed),
                        "Grading",
                        file=sys.stderr,
                        show_pos=True,
                        hidden=not sys.stderr.isatty(),
                    ) as bar,
                ):
                    for _ in bar:
                        pass
            results = run.finished()
            folder.write_class(out, title, results, assignment.starter_files())
    return run, results, len(changed)


@contextlib.contextmanager
def _marking(
    run: "ClassRun", path: Path, sandbox: Sandbox, scheduler: str | None, unconfined: bool
) -> "Iterator[tuple[GradeOne, int]]":
    """The function that marks a student, here or on a cluster, and how many threads keep it busy."""
    import grader.kinds.code.judging  # noqa: F401  (pandas loads here while it loads in the fork server)
    from grader.grading.examiner import Examiner
    from grader.reports.terminal import say
    from grader.sandbox.probe import prove

    assignment = run.assignment
    if not scheduler:
        inside = (file for file in path.rglob("*") if file.is_file()) if path.is_dir() else iter([path])
        files = [assignment.config_file.path, *assignment.folder.glob("problems/*/solution.py"), next(inside)]
        isolation = prove(sandbox, files, unconfined)
    examiner = Examiner.of(assignment, run.key_cache.keys(sandbox, run.ids))
    for key in examiner.keys:
        for warning in key.warnings:
            say(f"For the author of {key.id}: {warning}.", err=True, fg="yellow")
    if scheduler:
        from grader.grading.cluster import on_cluster

        with on_cluster(scheduler, examiner, unconfined) as marking:
            yield marking
    else:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        yield partial(examiner.grade, sandbox=sandbox, isolation=isolation), cores + 1
