"""Reading and writing the cells of a notebook, without the time that importing nbformat takes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec

from grader.errors import UsageError
from grader.text import decode

CellKind = Literal["code", "markdown", "raw"]


@dataclass
class Cell:
    kind: CellKind
    text: str
    number: int = 0  # from 1, counting every cell
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)  # images that were pasted in


class _SavedCell(msgspec.Struct):
    cell_type: CellKind
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}
    attachments: dict[str, Any] | None = None


class _SavedNotebook(msgspec.Struct):
    cells: list[_SavedCell]


def read_cells(path: Path) -> list[Cell]:
    try:
        saved = msgspec.convert(json.loads(decode(path.read_bytes())), _SavedNotebook)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{path} is not a whole Jupyter notebook ({error}). Open it in Jupyter and save it again."
        ) from None
    return [
        Cell(
            cell.cell_type,
            decode("".join(cell.source).encode(errors="replace")),
            number,
            metadata=cell.metadata,
            attachments=cell.attachments or {},
        )
        for number, cell in enumerate(saved.cells, 1)
    ]


def write_cells(cells: Iterable[Cell]) -> bytes:
    """A notebook that has not been run."""
    notebook = {
        "cells": [_saved(cell, number) for number, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode(errors="replace")


def _saved(cell: Cell, number: int) -> dict[str, Any]:
    saved = {
        "cell_type": cell.kind,
        "id": cell.id or f"cell-{number}",
        "metadata": cell.metadata,
        "source": cell.text.splitlines(keepends=True),
    }
    if cell.kind == "code":
        return saved | {"execution_count": None, "outputs": []}
    return saved | {"attachments": cell.attachments} if cell.attachments else saved
