"""`grader classroom50`."""

import json
import os
from pathlib import Path

import click

from grader.commands.options import config_option
from grader.errors import GraderError
from grader.grading.kit_layout import load_kit
from grader.reports import hosted, terminal
from grader.sandbox.host import Sandbox
from grader.text import write_atomically


@click.command()
@config_option
def command(config: Path) -> None:
    """Check the working folder against a kit, and write result.json. Failing checks still exit 0."""
    with Sandbox() as sandbox:
        kit = load_kit(config, sandbox)
        result = kit.check(Path(), sandbox)
    terminal.show_check(result)
    Path("result.json").unlink(missing_ok=True)  # a student's own must never stand in for ours
    if any(problem.status == "fault" for problem in result.problems):
        raise GraderError("The grader failed, so no result was written.")
    checkable = {key.id for key in kit.examiner.keys if key.checkable()}
    write_atomically(
        Path("result.json"), json.dumps(hosted.classroom50(result, checkable, os.environ), indent=1)
    )
