"""CSV files as spreadsheets save them, and a copy of one with a column filled in."""

import csv
import io
import re
import unicodedata
from codecs import BOM_UTF16_LE
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from grader.errors import UsageError

MAX_BYTES = 20_000_000
_TITLE_ROWS = 20  # how far down the header may be
_ENCODINGS = ("utf_8", "utf_16", "cp1252")  # the most certain first
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"[+-]?([0-9]{1,9}[.,]?|[.,][0-9])[0-9]{0,20}([eE][+-]?[0-9]{1,2})?")

csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet holds each student's online text in one cell


@dataclass(slots=True)
class Row:
    line: int
    start: int  # in the file's text
    end: int  # after its line ending
    cells: list[str]  # unquoted and trimmed

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Spreadsheet:
    """The separator and the header are those that show the most `known` headings, which are squashed.

    With no known heading, the first row stands as the header and `has_header` is false.
    """

    def __init__(self, path: Path, known: Collection[str]) -> None:
        self.path = path
        self.text, self.encoding = _read_text(path)

        def score(row: Row) -> int:
            return len({squash(cell) for cell in row.cells if len(cell) < 50} & {*known})

        def fit(separator: str) -> tuple[int, int]:
            rows = list(islice(self._parse(separator), _TITLE_ROWS))
            return max(map(score, rows), default=0), sum(len(row.cells) for row in rows)

        self.separator = max(",;\t|", key=fit)
        rows = list(self._parse(self.separator))
        for row in rows:
            self._check_quotes(row)
        self.header = max(rows[:_TITLE_ROWS], key=score, default=Row(1, 0, 0, []))
        self.has_header = score(self.header) > 0
        self.headings = [squash(cell) for cell in self.header.cells]
        self.rows = [row for row in rows if row.line > self.header.line and row.cells != self.header.cells]

    def column(self, *headings: str) -> int | None:
        """The column of the first of `headings` that the table has."""
        return next((self.headings.index(name) for name in headings if name in self.headings), None)

    def error(self, row: Row, message: str) -> UsageError:
        return UsageError(f"{self.path}, line {row.line}: {message}")

    def with_cells(self, column: int, values: list[tuple[Row, str]]) -> bytes:
        """The file with marks under `column` in the given rows, and every other byte as it was."""
        pieces, done = [], 0
        for row, value in sorted(values, key=lambda item: item[0].start):
            pieces += [self.text[done : row.start], self._with_cell(row, column, value)]
            done = row.end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)

    def _with_cell(self, row: Row, column: int, value: str) -> str:
        text = self.text[row.start : row.end]
        body = text.rstrip("\r\n")
        cells = next(csv.reader([body], delimiter=self.separator, skipinitialspace=True))
        # The row is cut at every separator, quoted or not, so that other cells keep their spelling.
        pieces = body.split(self.separator)
        pieces += [""] * (column + 1 - len(cells))  # spreadsheets may drop a row's last empty cells
        start = column + "".join(cells[:column]).count(self.separator)
        end = 1 + column + "".join(cells[: column + 1]).count(self.separator)
        is_quoted = pieces[start].lstrip().startswith('"') or self.separator in value
        pieces[start:end] = [f'"{value}"' if is_quoted else value]
        return self.separator.join(pieces) + text[len(body) :]

    def _parse(self, separator: str) -> Iterator[Row]:
        line, start = 1, int(self.text.startswith("\ufeff"))
        stream = io.StringIO(self.text, newline="")
        stream.seek(start)
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        for cells in reader:
            row = Row(line, start, stream.tell(), [cell.strip() for cell in cells])
            if any(row.cells):
                yield row
            line, start = reader.line_num + 1, row.end

    def _check_quotes(self, row: Row) -> None:
        """A quote that is not closed would swallow the rows below it."""
        text = self.text[row.start : row.end].rstrip("\r\n") + "\n"
        text = re.sub(r'" +', '"', text)  # strict reading would refuse a space after a closing quote
        read = partial(csv.reader, [text], delimiter=self.separator, skipinitialspace=True)
        try:
            if any("\n" in cell or "\r" in cell for cell in next(read())):
                next(read(strict=True))
        except csv.Error:
            message = 'a cell starts with a quote that is not closed. Add the closing ".'
            raise self.error(row, message) from None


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
