"""marks.csv in memory. Rows that we do not change are written back exactly as they were."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grader.gradebook.deadlines import Deadline
from grader.gradebook.marks import COLUMNS, FREE_COLUMNS, Mark, MarksRow, read_row
from grader.lms.spreadsheets import Row, Spreadsheet, squash
from grader.text import shorten

_KNOWN = {heading for headings in COLUMNS.values() for heading in headings}
_MARK_COLUMNS = ("problem", "score", "comment", "marker", "rubric_items", "marked_on", "flags_checked")
# The heading `marked_on (save 12)` tells which of our saves the file holds. Spreadsheets keep it.
_SAVE_HEADING = re.compile(r"markedon(?:save(\d{1,12}))?")


@dataclass(slots=True)
class _Entry:
    cells: list[str]
    text: str  # as in the file, with its line ending and any blank lines after it
    row: MarksRow | None = None


class MarksTable:
    def __init__(self, path: Path, points: dict[str, float], deadline: Deadline) -> None:
        """Raises UsageError, naming the line, for anything that would be misread or left unread."""
        self._points, self._deadline = points, deadline
        self._separator, self._encoding, self._newline = ",", "utf_8", "\r\n"
        self._preamble = "\ufeff"  # without it, Excel takes UTF-8 for Windows-1252
        self._header = _Entry(list(COLUMNS), "")
        self._entries: list[_Entry] = []
        self.last_save = 0
        table = Spreadsheet(path, _KNOWN) if path.exists() else None
        if table and table.header.cells:
            self._read(table)
        else:
            self._columns = self._find_columns()

    def rows(self) -> list[MarksRow]:
        return [entry.row for entry in self._entries if entry.row]

    def put(self, student: str, problem: str, mark: Mark, is_theirs: Callable[[str], bool]) -> None:
        """Replace the student's mark on the problem. Raises ValueError if the new one is not valid."""
        self._add_columns()
        theirs = [e for e in self._entries if e.row and e.row.problem == problem and is_theirs(e.row.student)]
        if not theirs:
            theirs = [_Entry([], "")]
            self._entries += theirs
        for entry in theirs[1:]:
            self._change(entry, Mark().cells())
        who = {} if theirs[0].row else {"student": student}
        self._change(theirs[0], {**who, "problem": problem or "total", **mark.cells()})

    def encoded(self, save: int) -> bytes:
        self._add_columns()
        self.last_save = save
        self._header.cells[self._columns["marked_on"]] = f"marked_on (save {save})"
        body = (entry.text for entry in self._entries)
        text = "".join([self._preamble, self._line(self._header.cells), *body])
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError:  # a new comment does not fit Windows-1252
            return text.encode("utf-8-sig")

    def _read(self, table: Spreadsheet) -> None:
        self._separator, self._encoding, text = table.separator, table.encoding, table.text
        self._newline = ending[0] if (ending := re.search(r"\r\n?|\n", text)) else self._newline
        text += "" if text.endswith(("\r", "\n")) else self._newline
        self._preamble, self._header.cells = text[: table.header.start], list(table.header.cells)
        self._columns = self._find_columns()
        if "student" not in self._columns:
            start = ",".join(list(COLUMNS)[:6])
            raise table.error(table.header, f"the header is missing. Start with `{start}`.")
        read = {
            *self._columns.values(),
            *(i for i, name in enumerate(table.headings) if name in FREE_COLUMNS),
        }
        ends = [*(row.start for row in table.rows[1:]), len(text)]
        for row, end in zip(table.rows, ends, strict=False):
            if unread := [i for i, cell in enumerate(row.cells) if cell and i not in read]:
                raise table.error(row, _unread_cell(table, row, unread[0]))
            try:
                self._entries.append(_Entry(row.cells, text[row.start : end], self._row(row.line, row.cells)))
            except ValueError as error:
                raise table.error(row, str(error)) from None

    def _find_columns(self) -> dict[str, int]:
        headings = [squash(cell) for cell in self._header.cells]
        for position, heading in enumerate(headings):
            if save := _SAVE_HEADING.fullmatch(heading):
                headings[position], self.last_save = "markedon", int(save[1] or 0)
        found = {name: [headings.index(h) for h in known if h in headings] for name, known in COLUMNS.items()}
        return {name: positions[0] for name, positions in found.items() if positions}

    def _add_columns(self) -> None:
        for name in _MARK_COLUMNS:
            if name not in self._columns:
                self._columns[name] = len(self._header.cells)
                self._header.cells.append(name)

    def _row(self, line: int, cells: list[str]) -> MarksRow | None:
        named = dict.fromkeys(COLUMNS, "")
        named.update((name, cells[at]) for name, at in self._columns.items() if at < len(cells))
        return read_row(line, named, self._points, self._deadline)

    def _change(self, entry: _Entry, changes: dict[str, str]) -> None:
        """A row is dropped once nothing is left in it but whom and what it was about."""
        entry.cells = entry.cells + [""] * (len(self._header.cells) - len(entry.cells))
        for name, cell in changes.items():
            entry.cells[self._columns[name]] = cell.strip()
        entry.row = self._row(entry.row.line if entry.row else len(self._entries) + 1, entry.cells)
        about = {self._columns[name] for name in ("student", "problem", "marker")}
        holds_more = any(cell for at, cell in enumerate(entry.cells) if at not in about)
        entry.text = self._line(entry.cells) if holds_more else ""

    def _line(self, cells: list[str]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self._separator).writerow(cells)
        return line.getvalue().removesuffix("\r\n") + self._newline


def _unread_cell(table: Spreadsheet, row: Row, column: int) -> str:
    cell, heading = shorten(row.cells[column], 40), shorten(table.header.cell(column), 40)
    if not heading:
        return f"`{cell}` is under no heading. Put quotes around text with a `{table.separator}` in it."
    return (
        f"`{cell}` is under `{heading}`, which would not be read. "
        f"The columns are {', '.join(COLUMNS)} and notes, once each."
    )
