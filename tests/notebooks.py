"""Solved notebooks for tests, written as text in which `# %%` starts a cell."""

import re
import textwrap

import nbformat
from helpers import write

from grader.assignment.loading import load_assignment


def cells_of(text):
    _, *parts = re.split(r"(?m)^# %%( markdown)?\n", textwrap.dedent(text))
    makers = {None: nbformat.v4.new_code_cell, " markdown": nbformat.v4.new_markdown_cell}
    return [makers[kind](source.strip("\n")) for kind, source in zip(parts[::2], parts[1::2], strict=True)]


def saved(cells, **metadata):
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=metadata)).encode()


def notebook_course(folder, text, files=()):
    config = "title: Parcels\nseed: s3cret-seed\nnotebook: hw.ipynb\n"
    return write(folder, {"config.yaml": config, "hw.ipynb": saved(cells_of(text)), **dict(files)})


def loaded(folder, text, files=()):
    return load_assignment(notebook_course(folder, text, files) / "config.yaml")
