"""A notebook, or a script that may have been exported from one, as cells of text."""

import codecs
import contextlib
import io
import json
import re
import tokenize
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec

from grader.text import decode

# As nbconvert, VS Code, Spyder and Jupytext start a cell in a script.
_CELL_MARK = re.compile(r"# ?(%%(\s.*)?|In ?\[[\d ]*\]:?\s*)")
HISTORY = "<history>.ipynb"  # the cells that a live kernel has run, which Jupyter numbers by their turn
_COLAB_MAGIC = "# Commented out IPython magic to ensure Python compatibility."
_MARIMO = re.compile(r"^app = marimo\.App\(", re.MULTILINE)


class NotCode(Exception):
    """The file is not a script or a notebook that we can read. The message is for its student."""


@dataclass(eq=False)
class Cell:
    place: str  # "hw.ipynb, cell 3", or "hw.py" for any part of a script
    text: str
    kind: str = "code"
    offset: int = 0  # lines of the script above it
    in_notebook: bool = False
    metadata: Any = field(default=None, repr=False)

    @cached_property
    def lines(self) -> list[str]:
        """Line n of its place is at n - 1."""
        return [""] * self.offset + self.text.split("\n")

    def setting(self, *path: str) -> Any:
        """A value in the metadata, which may have any shape."""
        found = self.metadata
        for name in path:
            found = found.get(name) if isinstance(found, dict) else None
        return found


class _StoredCell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] | None = None
    metadata: Any = None


class _Notebook(msgspec.Struct):
    cells: list[_StoredCell]


def read_cells(name: str, data: bytes) -> list[Cell]:
    start = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if start.startswith(b"<"):
        raise NotCode("is a web page, not code. Download the file itself (.ipynb or .py)")
    is_notebook = start.startswith(b"{") and (".ipynb" in name.lower() or b'"cells"' in data)
    cells = _notebook_cells(name, data) if is_notebook else _script_cells(name, _script_text(data))
    if any("\0" in cell.text for cell in cells if cell.kind == "code"):
        raise NotCode("is not UTF-8 text. Save it as UTF-8")
    return cells


def _notebook_cells(name: str, data: bytes) -> list[Cell]:
    try:
        notebook = _stored_notebook(data)
    except Exception:  # nbformat raises many kinds on a damaged file
        raise NotCode("is not a whole notebook: it is cut short or damaged. Save it again") from None
    return [
        Cell(
            f"Cell In[{number}]" if name == HISTORY else f"{name}, cell {number}",
            decode("".join(cell.source or "").encode(errors="replace")),
            cell.cell_type,
            in_notebook=True,
            metadata=cell.metadata,
        )
        for number, cell in enumerate(notebook.cells, 1)
    ]


def _stored_notebook(data: bytes) -> _Notebook:
    with contextlib.suppress(ValueError):
        return msgspec.json.decode(data, type=_Notebook)  # this skips the saved outputs without parsing them
    stored = json.loads(decode(data))  # Jupyter also opens what strict JSON forbids, such as NaN
    if "worksheets" in stored:  # from before version 4
        import nbformat

        stored = nbformat.reads(decode(data), as_version=4)
    return msgspec.convert(stored, _Notebook)


def _script_text(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's `>` writes
        data = data.decode("utf-16", errors="replace").encode()
    with contextlib.suppress(SyntaxError, LookupError, ValueError):  # no coding line that Python knows
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        data = data.decode(encoding, errors="replace").encode()
    text = decode(data)
    if _MARIMO.search(text):
        raise NotCode("is a marimo notebook, which cannot be graded. Export it with `marimo export ipynb`")
    return text


def _script_cells(name: str, text: str) -> list[Cell]:
    lines = text.split("\n")
    starts = {0, len(lines)}
    quotes = 0  # a mark inside a long string starts no cell
    for number, line in enumerate(lines if "#" in text else []):
        if line == _COLAB_MAGIC:
            starts |= _restore_colab_cell(lines, number)
        elif quotes % 2 == 0 and _CELL_MARK.fullmatch(line):
            starts.add(number)
        quotes += line.count('"""') + line.count("'''")
    return [Cell(name, "\n".join(lines[start:end]), offset=start) for start, end in pairwise(sorted(starts))]


def _restore_colab_cell(lines: list[str], header: int) -> set[int]:
    """Colab comments out the whole of a cell that has a cell magic. Gives where that cell starts and ends."""
    end = header + 1
    while end < len(lines) and lines[end].startswith("#"):
        end += 1
    if not any(line.startswith("# %%") for line in lines[header:end]):
        return set()
    lines[header + 1 : end] = [line[2:] for line in lines[header + 1 : end]]
    return {header, end}
