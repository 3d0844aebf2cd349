"""`grader new`."""

import keyword
from pathlib import Path

import click

from grader.assignment.loading import check_id, read_config, read_notebook
from grader.commands.options import config_option
from grader.errors import UsageError
from grader.kinds import KINDS
from grader.reports.terminal import say
from grader.text import write_files


@click.command()
@click.argument("id")
@click.option(
    "--kind", type=click.Choice(list(KINDS), case_sensitive=False), default="code", show_default=True
)
@config_option
def command(id: str, kind: str, config: Path) -> None:
    """Start a problem that already works, to edit into your own."""
    notebook = read_notebook(*read_config(config))
    check_id(id)
    if not id.isidentifier() or keyword.iskeyword(id):
        raise UsageError(
            f"`{id}` is not a Python name, and students answer under it. Try one like row_score."
        )
    folder = config.parent / "problems" / id
    if folder.exists():
        raise UsageError(f"{folder} already exists. Choose another id.")
    if notebook and id in notebook.questions:
        raise UsageError(f"{notebook.path} already has a problem `{id}`. Choose another id.")
    files = {name: text.replace("NAME", id) for name, text in KINDS[kind].Spec.template.items()}
    write_files(folder, files)
    say(f"Wrote {' and '.join(str(folder / name) for name in files)}. Edit, then: grader verify --only {id}")
