"""`grader mark`."""

from pathlib import Path

import click

from grader.commands.options import config_option, out_option
from grader.errors import UsageError


@click.command("mark")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 for any.")
@config_option
@out_option
def command(port: int, config: Path, out: Path) -> None:
    """Mark written answers, override marks and go through flags, in the browser."""
    from grader.assignment.loading import load_assignment
    from grader.grading.class_results import ClassResults
    from grader.reports.terminal import say

    assignment = load_assignment(config)
    if not (out / "staff").is_dir():
        raise UsageError(f"{out} holds no results. Grade the class first.")

    from grader.marking.server import serve

    def ready(address: str) -> None:
        say("Open this address in a browser. Whoever has it can read and change every mark.")
        click.secho(address, bold=True)
        say("Each mark is saved at once. Ctrl-C stops the app.")

    graded = ClassResults(assignment, out)
    serve(graded, port, lambda message: say(message, err=True), ready)
    say(f"Stopped. The marks are in {graded.marks.path}, and {out} is up to date.")
