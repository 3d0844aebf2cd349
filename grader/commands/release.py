"""`grader release`."""

import shutil
from pathlib import Path

import click

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import KIT_KEY, load_assignment
from grader.commands.options import config_option
from grader.errors import UsageError
from grader.release.kit import kit_files
from grader.reports.terminal import say
from grader.sandbox.host import Sandbox
from grader.text import plural, write_files


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@config_option
@click.option(
    "--git", metavar="URL", help="Students install the grader from here, and not from a wheel in the kit."
)
def command(folder: Path, config: Path, git: str | None) -> None:
    """Write the student kit: prompts, starter files and the visible cases. It holds nothing secret."""
    earlier = [path.parent for path in folder.glob(f"problems/*/{KIT_KEY}")]
    if any(folder.glob("problems/*/problem.yaml")) or (any(folder.glob("[!.]*")) and not earlier):
        raise UsageError(f"{folder} is neither empty nor an earlier kit. Name a new folder.")
    with Sandbox() as sandbox:
        assignment = load_assignment(config)
        files = kit_files(assignment, load_keys(assignment, sandbox), git)
    # Staff may have added to the starter files, and a student may have worked in them.
    kept = [
        n for n in ("homework.py", "homework.ipynb", "answers.yaml") if _differs(folder / n, files.get(n))
    ]
    for name in kept:
        shutil.copy(
            folder / name, _spare(folder.resolve().with_name(f"{folder.resolve().name}-earlier"), name)
        )
    for problem in earlier:
        shutil.rmtree(problem)
    write_files(folder, files)
    say(f"Wrote {plural(len(assignment.specs), 'problem')} to {folder}. Try it there: python -m grader check")
    if kept:
        say(f"The earlier {', '.join(kept)} went to {folder.resolve().name}-earlier, beside it.")


def _differs(path: Path, content: bytes | None) -> bool:
    return content is not None and path.is_file() and path.read_bytes() != content


def _spare(folder: Path, name: str) -> Path:
    folder.mkdir(exist_ok=True)
    return folder / f"{len(list(folder.iterdir())) + 1}-{name}"
