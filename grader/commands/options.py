"""Options that several commands share."""

from pathlib import Path

import click

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    default="config.yaml",
    show_default=True,
    help="The course's config, with problems/ beside it.",
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="The results folder.",
)
only_option = click.option(
    "--only",
    metavar="ID,ID",
    multiple=True,
    callback=lambda _context, _option, given: ",".join(given) if given else None,
    help="Just these problems.",
)
