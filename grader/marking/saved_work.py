"""A student's files for reading, with the outputs that were saved in them. None of it can run."""

import json
import mimetypes
import re
from base64 import b64encode
from itertools import dropwhile
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from grader.records import ScoredProblem
from grader.reports.html import markdown
from grader.reports.markdown import clean
from grader.submissions import written
from grader.submissions.cells import NotCode, read_cells
from grader.submissions.submission import LEFT_OUT, Files
from grader.text import decode, shorten

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
_LONGEST_OUTPUT = 5_000  # characters
_LONGEST_TEXT = 200_000
_MOST_OUTPUTS = 30  # of one cell
_CELLS_BEFORE, _CELLS_AFTER = 3, 1
_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")


class Piece(Struct):
    """A cell's text, one of its outputs, or a file. It has one of these three."""

    text: str = ""
    html: Markup = Markup()
    image: str = ""  # a data: address


class SavedCell(Struct):
    number: int
    source: Piece
    outputs: list[Piece]
    is_answer: bool = False


class File(Struct):
    name: str
    cells: list[SavedCell] = []
    content: Piece | None = None  # None for a notebook, and for what can only be downloaded

    def has_figure_in_answer(self) -> bool:
        """Or in the cell below it."""
        cells = dropwhile(lambda cell: not cell.is_answer, self.cells)
        return any(output.image for cell in cells for output in cell.outputs)


def whole_submission(files: Files) -> list[File]:
    """Notebooks and scripts come first."""
    names = sorted(files, key=lambda name: (PurePosixPath(name).suffix not in (".ipynb", ".py"), name))
    return [_file(name, files[name]) for name in names]


def around_answer(files: Files, answer: ScoredProblem, prompt: str) -> File | None:
    """The answer's cells and their neighbours, and the last figure above them, which it may be about."""
    for name, content in files.items():
        stored = _stored_cells(name, content)
        if not stored or (at := _answer_cell(name, content, stored, answer, prompt)) is None:
            continue
        end = at + 1
        while (
            end < len(stored) and (text := _text(stored[end].get("source")).strip()) and text in answer.work
        ):
            end += 1
        near = range(max(at - _CELLS_BEFORE, 0), min(end + _CELLS_AFTER, len(stored)))
        figure = [n for n in range(at + 1) if any(map(_image_in, _outputs(stored[n])))][-1:]
        return File(name, [_cell(n + 1, stored[n], at <= n < end) for n in sorted({*figure, *near})])
    return None


def _answer_cell(
    name: str, content: bytes, stored: list[dict[str, Any]], answer: ScoredProblem, prompt: str
) -> int | None:
    """Its position: where the grader found it, or else the last cell that has its text or its id."""
    where = answer.defined_at
    if answer.manual:
        found = written.in_cells(name, written.read_notebook(content), answer.id, prompt)
        where = found[0].where if found else ""
    if where:
        cell = re.match(rf"{re.escape(name)}, cell (\d+)", where)
        return int(cell[1]) - 1 if cell and int(cell[1]) <= len(stored) else None
    longest_line = max(answer.work.split("\n"), key=len).strip()
    for clue in (longest_line if answer.manual else "", answer.id):
        if having := [n for n, cell in enumerate(stored) if clue and clue in _text(cell.get("source"))]:
            return having[-1]
    return None


def _file(name: str, content: bytes) -> File:
    if content == LEFT_OUT:
        return File(name, content=Piece("This file was too large to keep, or could not be unpacked."))
    if stored := _stored_cells(name, content):
        return File(name, [_cell(number, cell) for number, cell in enumerate(stored, 1)])
    if (kind := mimetypes.guess_type(name)[0]) in _IMAGES:
        return File(name, content=Piece(image=f"data:{kind};base64,{b64encode(content).decode()}"))
    if b"\0" in content or content.startswith(b"%PDF"):
        return File(name)
    most = _LONGEST_OUTPUT if kind in ("text/csv", "application/json") else _LONGEST_TEXT
    return File(name, content=Piece(shorten(decode(content), most)))


def _stored_cells(name: str, content: bytes) -> list[dict[str, Any]]:
    """Empty for a file that is no notebook. A student's notebook may hold anything in any field."""
    try:
        if ".ipynb" not in name.lower() or not read_cells(name, content):
            return []
        return json.loads(decode(content))["cells"]
    except (NotCode, ValueError, KeyError, TypeError, RecursionError):
        return []


def _cell(number: int, stored: dict[str, Any], is_answer: bool = False) -> SavedCell:
    text = shorten(_text(stored.get("source")), _LONGEST_TEXT)
    if stored.get("cell_type") != "markdown":
        return SavedCell(number, Piece(text), list(map(_output, _outputs(stored)[:_MOST_OUTPUTS])), is_answer)
    pasted = [_image_in({"data": each}) for each in _mapping(stored.get("attachments")).values()]
    pictures = [Piece(image=image) for image in pasted[:_MOST_OUTPUTS] if image]
    return SavedCell(number, Piece(html=markdown(text)), pictures, is_answer)


def _outputs(stored: dict[str, Any]) -> list[dict[str, Any]]:
    outputs = stored.get("outputs")
    return list(map(_mapping, outputs)) if isinstance(outputs, list) else []


def _output(output: dict[str, Any]) -> Piece:
    data = _mapping(output.get("data"))
    if image := _image_in(output):
        return Piece(image=image)
    if (html := clean(_text(data.get("text/html"))[:_LONGEST_TEXT])).striptags():
        return Piece(html=html)
    if source := _text(data.get("text/markdown")):
        return Piece(html=markdown(source[:_LONGEST_TEXT]))
    error = f"{output['ename']}: {output.get('evalue')}" if "ename" in output else ""
    text = error or _text(output.get("text")) or _text(data.get("text/plain"))
    return Piece(shorten(_COLOR_CODE.sub("", text), _LONGEST_OUTPUT) or "(an interactive output)")


def _image_in(output: dict[str, Any]) -> str:
    """An SVG can run nothing inside an `img`."""
    data = _mapping(output.get("data"))
    for kind in _IMAGES:
        if text := _text(data.get(kind)):
            encoded = b64encode(text.encode(errors="replace")).decode() if "svg" in kind else text
            return f"data:{kind};base64,{''.join(encoded.split())}"
    return ""


def _text(value: Any) -> str:
    return "".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else ""


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
