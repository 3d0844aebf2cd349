"""`grader init`."""

import json
import re
import secrets
import shutil
from pathlib import Path

import click

from grader.errors import UsageError
from grader.release.schemas import schema_files
from grader.release.wheel import PACKAGE
from grader.reports.terminal import say
from grader.text import write_files

_EDITOR = {"yaml.schemas": {"schemas/config.json": "config.yaml", "schemas/problem.json": "problem.yaml"}}
_SEED = "# Secret: it fixes the random cases and each student's quiz.\nseed: {}\n"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--empty", is_flag=True, help="A course with no problems, in place of the example.")
def command(folder: Path, empty: bool) -> None:
    """Write the example course, with made-up submissions and a fresh secret seed."""
    if taken := [name for name in ("config.yaml", "problems", "submissions") if (folder / name).exists()]:
        raise UsageError(f"{folder / taken[0]} already exists. Name a new folder.")
    # A wheel carries the example inside the package. A checkout has it beside the package.
    example = PACKAGE / "example" if (PACKAGE / "example").is_dir() else PACKAGE.parent
    if not (empty or (example / "config.yaml").is_file()):
        raise UsageError("This is a student's copy of the grader, which has no example. Pass --empty.")
    config = "title: Homework\n" if empty else (example / "config.yaml").read_text("utf-8")
    for name in ("problems", "submissions"):
        if empty:
            (folder / name).mkdir(parents=True)
        else:
            shutil.copytree(example / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    files: dict[str, bytes | str] = {
        "config.yaml": re.sub(r"(?m)^(#.*\n)*seed:.*\n", "", config) + _SEED.format(secrets.token_hex(16)),
        ".gitignore": "results/\nquiz/\n",
        ".vscode/settings.json": json.dumps(_EDITOR, indent=2) + "\n",
        **schema_files(),
    }
    write_files(folder, {name: content for name, content in files.items() if not (folder / name).exists()})
    say(f"Wrote {folder}. Next, there: grader {'new first_problem' if empty else 'submissions/'}")
