"""`grader PATH`."""

import contextlib
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from grader.commands.options import config_option, only_option, out_option
from grader.errors import GraderError
from grader.grading.grade_class import grade_class
from grader.text import plural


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
    with _progress_bar() as progress:
        outcome = grade_class(path, config, out, _tell, progress, **options)

    from grader.reports.terminal import say, show_class, show_moves

    results = outcome.results
    show_class(results)
    show_moves(outcome.before, results)
    for message in outcome.messages:
        _tell(message)
    if waiting := sum(result.status == "partial" for result in results):
        marking = _command_to_mark(config, out)
        say(f"\nTotals are not final for {plural(waiting, 'student')}. Mark the rest with: {marking}")
    unchanged = f", {outcome.unchanged:,} unchanged" if outcome.unchanged else ""
    seconds = time.perf_counter() - started
    say(f"Graded {plural(outcome.graded, 'submission')}{unchanged}, in {seconds:.1f} s.", bold=True)
    say(f"Marks: {out / 'grades.csv'}   Staff page: {out / 'index.html'}   To hand back: {out / 'students'}")
    if faults := [result for result in results if result.status == "fault"]:
        cause = next(flag.message for flag in faults[0].flags if flag.kind == "fault")
        raise GraderError(f"{plural(len(faults), 'student')} got no total through a fault of ours: {cause}")


def _command_to_mark(config: Path, out: Path) -> str:
    words = ["grader", "mark"]
    for option, given, default in (("--config", config, "config.yaml"), ("--out", out, "results")):
        if given != Path(default):
            words += [option, str(given)]
    return shlex.join(words)


def _tell(message: str) -> None:
    from grader.reports.terminal import say

    say(message, err=True, fg="yellow")


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """The bar appears with the first student, when the number to grade is known."""
    with contextlib.ExitStack() as stack:
        bars = []

        def progress(done: int, of: int) -> None:
            if done == 1:
                hidden = not sys.stderr.isatty()
                bar = click.progressbar(
                    length=of, label="Grading", file=sys.stderr, show_pos=True, hidden=hidden
                )
                bars.append(stack.enter_context(bar))
            bars[0].update(1)

        yield progress
