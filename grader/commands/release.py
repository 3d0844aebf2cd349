"""`grader release`."""

from pathlib import Path

import click

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import load_assignment
from grader.commands.options import config_option
from grader.kinds import code
from grader.release.kit import kit_files
from grader.release.kit_folder import earlier_folder, require_room, write_kit, zip_path
from grader.reports.terminal import say
from grader.sandbox.host import Sandbox
from grader.text import plural


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@config_option
@click.option(
    "--git", metavar="URL", help="Students install the grader from here, and not from a wheel in the kit."
)
def command(folder: Path, config: Path, git: str | None) -> None:
    """Write the student kit to DIR and DIR.zip: prompts, starter files and visible cases, and no secret."""
    require_room(folder, config.parent)
    archive = zip_path(folder).name
    with Sandbox() as sandbox:
        assignment = load_assignment(config)
        keys = load_keys(assignment, sandbox)
        files = kit_files(assignment, keys, sandbox, archive, git)
    written = write_kit(folder, files)
    say(f"Wrote {plural(len(assignment.specs), 'problem')} to {folder}, and to {archive} beside it.")
    if assignment.data:
        say(f"Students get these data files: {_some(list(assignment.data))}.")
    if given_away := [key.id for key in keys if isinstance(key, code.Key) and key.is_given_away()]:
        say(
            f"The kit holds the whole answer to {_some(given_away)}, since a visible case needs its value. "
            "A check never shows it, but a student could dig it out. Add a hidden case on other `data`.",
            fg="yellow",
        )
    if written.moved:
        say(f"Moved to {earlier_folder(folder).name}, beside the kit: {_some(written.moved)}.")
    if written.foreign:
        say(f"Left in {folder}, but not part of the kit or its zip: {_some(written.foreign)}.")
    say(f"Try it in {folder}: python -m grader check")


def _some(names: list[str], most: int = 10) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
