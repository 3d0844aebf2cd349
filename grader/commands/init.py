"""`grader init`."""

import json
import re
import secrets
from pathlib import Path

import click

from grader.assignment.notebook.cells import Cell, write_cells
from grader.errors import UsageError
from grader.release.schemas import schema_files
from grader.release.wheel import PACKAGE
from grader.reports.terminal import say
from grader.text import write_files

_EDITOR = {"yaml.schemas": {"schemas/config.json": "config.yaml", "schemas/problem.json": "problem.yaml"}}
_SEED = "# Secret: it fixes the random cases and each student's quiz.\nseed: {}\n"
_PARTS = ("config.yaml", "problems", "submissions", "data", "private", "bike_hire.ipynb")
_FIRST_NOTEBOOK = [
    Cell("markdown", "# Homework"),
    Cell("code", "import numpy as np\n\nimport grader\n\nwages = np.array([21, 24, 25, 28, 190])"),
    Cell("markdown", "Set `typical` to the median of `wages`."),
    Cell("code", "typical = np.median(wages)  # SOLUTION"),
    Cell("code", "%%problem typical\npoints: 2"),
    Cell("markdown", "Which of these would change most if the highest wage doubled?"),
    Cell("code", "%%problem most_changed\nkind: answer\nchoices:\n  a: the median\n  b: the mean\nanswer: b"),
    Cell(
        "markdown",
        "Why does the median suit these wages better than the mean?\n\n<!-- BEGIN SOLUTION -->\n"
        "One very high wage pulls the mean above what anyone else earns.\n<!-- END SOLUTION -->",
    ),
    Cell("code", "%%problem why_median\nkind: manual\npoints: 2"),
]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--notebook", is_flag=True, help="A course that is written as one solved notebook.")
@click.option("--empty", is_flag=True, help="The least to start from, in place of the example.")
def command(folder: Path, notebook: bool, empty: bool) -> None:
    """Write an example course, with made-up submissions and a fresh secret seed."""
    course = _least(notebook) if empty else _example(notebook)
    needed = ["config.yaml", "problems", "submissions", *course]
    if taken := [name for name in needed if (folder / name).exists()]:
        raise UsageError(f"{folder / taken[0]} already exists. Name a new folder.")
    config = re.sub(r"(?m)^(#.*\n)*seed:.*\n", "", course["config.yaml"].decode())
    files: dict[str, bytes | str] = {
        **course,
        "config.yaml": config + _SEED.format(secrets.token_hex(16)),
        ".gitignore": "results/\nquiz/\n",
        ".vscode/settings.json": json.dumps(_EDITOR, indent=2) + "\n",
        **schema_files(),
    }
    write_files(folder, {name: content for name, content in files.items() if not (folder / name).exists()})
    (folder / "submissions").mkdir(exist_ok=True)
    if notebook:
        solved = next(name for name in course if name.endswith(".ipynb") and "/" not in name)
        say(f"Wrote {folder}. Next, there: edit {solved} in Jupyter, then: grader release kit/")
    else:
        (folder / "problems").mkdir(exist_ok=True)
        say(f"Wrote {folder}. Next, there: grader {'new first_problem' if empty else 'submissions/'}")


def _least(notebook: bool) -> dict[str, bytes]:
    if not notebook:
        return {"config.yaml": b"title: Homework\n"}
    return {"config.yaml": b"title: Homework\nnotebook: hw.ipynb\n", "hw.ipynb": write_cells(_FIRST_NOTEBOOK)}


def _example(notebook: bool) -> dict[str, bytes]:
    """A wheel carries the examples inside the package. A checkout has them beside it."""
    if (PACKAGE / "example").is_dir():
        example = PACKAGE / "example" / ("bike_hire" if notebook else "")
    else:
        example = PACKAGE.parent / ("examples/bike_hire" if notebook else "")
    if not (example / "config.yaml").is_file():
        raise UsageError("This is a student's copy of the grader, which has no example. Pass --empty.")
    paths = [path for name in _PARTS for path in [example / name, *sorted((example / name).rglob("*"))]]
    return {
        path.relative_to(example).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
