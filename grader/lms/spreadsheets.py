"""CSV files as spreadsheets save them, with the place of each cell so that one can be changed alone."""

import re
import unicodedata
from codecs import BOM_UTF16_LE
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from grader.errors import UsageError

MAX_BYTES = 20_000_000
MAX_CELLS = 2_000_000
_TITLE_ROWS = 20  # how far down the header may be
_ENCODINGS = ("utf_8", "utf_16", "cp1252")  # the most certain first
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"[+-]?([0-9]{1,9}[.,]?|[.,][0-9])[0-9]{0,20}([eE][+-]?[0-9]{1,2})?")
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(slots=True)
class Row:
    line: int
    start: int  # in the file's text
    cells: list[str]  # unquoted and trimmed

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Spreadsheet:
    """The separator and the header are those that show the most `known` headings, which are squashed.

    With no known heading, the first row stands as the header and `has_header` is false.
    """

    def __init__(self, path: Path, known: Collection[str]) -> None:
        self.path = path
        self._text, self._encoding = _read_text(path)

        def score(row: Row) -> int:
            return len({squash(cell) for cell in row.cells if len(cell) < 50} & {*known})

        def fit(separator: str) -> tuple[int, int]:
            rows = list(islice(self._parse(separator, strict=False), _TITLE_ROWS))
            return max(map(score, rows), default=0), sum(len(row.cells) for row in rows)

        self.separator = max(",;\t|", key=fit)
        rows = list(self._parse(self.separator, strict=True))
        self.header = max(rows[:_TITLE_ROWS], key=score, default=Row(1, 0, []))
        self.has_header = score(self.header) > 0
        self.headings = [squash(cell) for cell in self.header.cells]
        self.rows = [row for row in rows if row.line > self.header.line and row.cells != self.header.cells]

    def column(self, *headings: str) -> int | None:
        """The column of the first of `headings` that the table has."""
        return next((self.headings.index(name) for name in headings if name in self.headings), None)

    def error(self, row: Row, message: str) -> UsageError:
        return UsageError(f"{self.path}, line {row.line}: {message}")

    def with_cells(self, column: int, values: list[tuple[Row, str]]) -> bytes:
        """The file with `column` changed in the given rows, and every other byte as it was."""
        pieces, done = [], 0
        for row, value in sorted(values, key=lambda item: item[0].start):
            cells = list(islice(self._cells(self.separator, row.start), min(column + 1, len(row.cells))))
            start, end = cells[-1].span("raw")
            if cells[-1]["quoted"] is not None or self.separator in value:
                value = f'"{value}"'
            if len(cells) <= column:  # spreadsheets may drop a row's last empty cells
                start, value = end, self.separator * (column + 1 - len(cells)) + value
            pieces += [self._text[done:start], value]
            done = end
        return "".join([*pieces, self._text[done:]]).encode(self._encoding)

    def _cells(self, separator: str, start: int) -> Iterator[re.Match[str]]:
        rest = rf"[^{separator}\r\n]*+"
        cell = rf'(?P<raw> *+"(?P<quoted>(?:[^"]++|"")*+)"(?P<after>{rest})|{rest})(?P<end>\r\n|[\s\S]|\Z)'
        return re.compile(cell).finditer(self._text, start)

    def _parse(self, separator: str, strict: bool) -> Iterator[Row]:
        row = Row(1, int(self._text.startswith("\ufeff")), [])
        for count, cell in enumerate(self._cells(separator, row.start)):
            if count > MAX_CELLS:
                raise UsageError(f"{self.path} has over {MAX_CELLS:,} cells. Remove some rows or columns.")
            text, quoted = cell["raw"], cell["quoted"]
            unclosed = (
                text.lstrip(" ")[:1] == '"' if quoted is None else "\n" in quoted and cell["after"].strip()
            )
            if strict and unclosed:
                raise self.error(row, 'a cell starts with a quote that is not closed. Add the closing ".')
            row.cells.append((text if quoted is None else quoted.replace('""', '"') + cell["after"]).strip())
            if cell["end"] != separator:
                if any(row.cells):
                    yield row
                row = Row(
                    row.line + len(_LINE_END.findall(self._text, row.start, cell.end())), cell.end(), []
                )


def squash(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def parse_number(text: str) -> float | None:
    """A mark, with a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text[:50])
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _read_text(path: Path) -> tuple[str, str]:
    """The text, with any byte-order mark left in, and the encoding that gives the same bytes back."""
    from charset_normalizer import from_bytes

    if not path.is_file():
        raise UsageError(f"{path}: there is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES:,} bytes. Remove some rows or columns.")
    data = path.read_bytes()
    readings = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False)
    possible = {name for reading in readings for name in reading.could_be_from_charset}
    encoding = next((name for name in _ENCODINGS if name in possible), "")
    if encoding == "utf_16":
        encoding = "utf_16_le" if data.startswith(BOM_UTF16_LE) else "utf_16_be"
    if not encoding or data.startswith(_WORKBOOKS) or "\0" in (text := data.decode(encoding)):
        raise UsageError(f'{path} is not a CSV file. In the spreadsheet, save it as "CSV UTF-8".')
    return text, encoding
