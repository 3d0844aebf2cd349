"""Reading a Series or a DataFrame that was pasted as pandas prints it."""

import re

from grader.submissions.typed import Atom, Mapping

Rows = list[list[Atom]]


def read_table(body: str, is_series: bool) -> Mapping | None:
    """None if the text is no such table. `is_series` is true if the student said that it is a Series."""
    if re.fullmatch(r"( *[^\W\d]\w* +[-\d./]+(,| |$)){2,}", body):  # `x 4, y 0`
        body, is_series = body.replace(",", " "), True
    lines = [line.strip() for line in body.split("\n") if line.strip()]
    if not lines or re.match(r"- |[^ ]+:|[\[({]", lines[0]):  # a list or a mapping
        return None
    if len(lines) == 1:
        return _series_on_one_line(_cells(lines[0], " +")) if is_series and "," not in body else None
    # Where two spaces part the columns, a cell may hold a single one, as "New York" does.
    gap = " {2,}" if all("  " in line for line in lines[1:]) else " +"
    rows = [_cells(line, gap) for line in lines]
    if is_series and len(rows[0]) == 1:
        del rows[0]  # the name of the index
    if all(len(row) == 2 for row in rows):
        return Mapping([(row[0], row[1]) for row in rows], "Series")
    return None if is_series else _frame(rows[0], rows[1:])


def _cells(line: str, gap: str) -> list[Atom]:
    return [Atom(cell, quoted=None) for cell in re.split(gap, line)]


def _series_on_one_line(cells: list[Atom]) -> Mapping | None:
    """Labels and values in turn, which is what YAML makes of a pasted Series when it joins the lines."""
    starts_with_a_value = cells[0].number is not None and cells[0].text != "0"
    if len(cells) % 2 or starts_with_a_value:
        return None
    return Mapping(list(zip(cells[::2], cells[1::2], strict=True)), "Series")


def _frame(header: list[Atom], rows: Rows) -> Mapping | None:
    if len(rows) > 1 and len(rows[0]) == 1:
        rows = rows[1:]  # without the name of the index
    if not all(len(row) == len(header) + 1 for row in rows):
        return None
    columns = [Mapping([(row[0], row[at + 1]) for row in rows], "Series") for at in range(len(header))]
    return Mapping(list(zip(header, columns, strict=True)), "DataFrame")
