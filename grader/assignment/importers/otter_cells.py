"""Bringing the cells of an Otter source into one form, without the lines that only Otter needs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grader.assignment.importers.original import without_regions
from grader.assignment.importers.otter_tests import is_old_test_cell
from grader.assignment.notebook.cells import Cell
from grader.submissions.written import OTTERS_PLACEHOLDER

BOUNDARY = re.compile(
    r"\s*#\s+(?:(?P<edge>BEGIN|END)\s+(?P<block>QUESTION|PROMPT|SOLUTION|TESTS)|ASSIGNMENT\s+CONFIG)",
    re.IGNORECASE,
)
_FENCED = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_OLD_BLOCK = re.compile(
    r"^[ \t]*(?:```\w*|<!--)\s*\n\s*BEGIN (?P<block>QUESTION|ASSIGNMENT)[ \t]*\n"
    r"(?P<yaml>.*?)^[ \t]*(?:```|-->)",
    re.MULTILINE | re.DOTALL,
)
_OLD_MODEL_ANSWER = re.compile(r"^\s*(<strong>|\*\*)solution:?(</strong>|\*\*)", re.IGNORECASE | re.MULTILINE)
IGNORED_CELL = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
_OTTERS_OWN = re.compile(
    rf"""^(?:
        \#\ Initialize\ (?:Otter|OK) | \#\ Save\ your\ notebook\ first,.*export.*
        | import\ otter | from\ (?:otter|client\.api\.notebook)\ import\ Notebook
        | (?:grader|ok)\ *=\ *(?:otter\.)?Notebook{_ARGUMENTS}
        | (?:_\ *=\ *)?(?:grader|ok)\.\w+{_ARGUMENTS} | otter\.(?:Notebook\.)?\w*plugin\w*{_ARGUMENTS}
        | [!%]pip3?\ install\ (?:-\S+\ )*otter-grader\S*(?:\ -\S+)*
    )[ ;]*(?:\#.*)?$\n?""",
    re.MULTILINE | re.VERBOSE,
)


def in_current_form(cells: list[Cell]) -> list[Cell]:
    """Boundaries become raw cells, whether they were fenced in Markdown or in the old format."""
    kept = [cell for cell in cells if not IGNORED_CELL.match(cell.text)]
    return list(_from_old_format([part for cell in kept for part in _unfenced(cell)]))


def _unfenced(cell: Cell) -> Iterator[Cell]:
    if cell.kind != "markdown" or not _FENCED.search(cell.text):
        yield cell
        return
    for position, text in enumerate(_FENCED.split(cell.text)):
        if text.strip():
            yield replace(cell, kind="raw" if position % 2 else "markdown", text=text.strip("\n"))


def _from_old_format(cells: list[Cell]) -> Iterator[Cell]:
    """There, a question is a Markdown cell with a block of YAML, then an answer cell, then test cells."""
    while cells:
        cell = cells.pop(0)
        block = _OLD_BLOCK.search(cell.text) if cell.kind == "markdown" else None
        if block is None:
            yield cell
            continue
        is_question = block["block"] == "QUESTION"
        yield _boundary(cell, f"{'BEGIN QUESTION' if is_question else 'ASSIGNMENT CONFIG'}\n{block['yaml']}")
        if text := cell.text.replace(block[0], "").strip():
            yield replace(cell, text=text)
        if is_question:
            yield from _old_answer_and_tests(cell, cells)


def _old_answer_and_tests(prompt: Cell, cells: list[Cell]) -> Iterator[Cell]:
    """Takes them from the front of `cells`. The tests may come a few cells after the answer."""
    reach = next((n for n, cell in enumerate(cells) if _OLD_BLOCK.search(cell.text)), len(cells))
    ends = [n + 1 for n, cell in enumerate(cells[:reach]) if _is_old_test(cell) or _is_old_model_answer(cell)]
    taken = [cells.pop(0) for _ in range(max([min(1, reach), *ends]))]
    for cell in taken:
        block = "TESTS" if _is_old_test(cell) else "SOLUTION" if _is_old_model_answer(cell) else None
        if block:
            yield from (_boundary(cell, f"BEGIN {block}"), cell, _boundary(cell, f"END {block}"))
        else:
            yield cell
    yield _boundary(prompt, "END QUESTION")


def _is_old_test(cell: Cell) -> bool:
    return cell.kind == "code" and is_old_test_cell(cell.text)


def _is_old_model_answer(cell: Cell) -> bool:
    return cell.kind == "markdown" and _OLD_MODEL_ANSWER.search(cell.text) is not None


def _boundary(near: Cell, text: str) -> Cell:
    return Cell("raw", f"# {text}", near.number)


def without_otter(cell: Cell) -> Cell | None:
    """None if nothing else is in the cell."""
    text = without_regions(cell.text, "# BEGIN IGNORE", "# END IGNORE")[0]
    text = re.sub(r"(?m)^.*# IGNORE[ \t]*$\n?", "", text)
    if cell.kind == "code":
        text = _OTTERS_OWN.sub("", text)
        text = re.sub(r"(?m)# SEED[ \t]*$", "# SOLUTION NO PROMPT", text)
        text = re.sub(r"(?m)(?<=\S)[ \t]*# ?SOLUTION(?! NO PROMPT[ \t]*$)\b.+$", "  # SOLUTION", text)
    else:
        text = re.sub(r"<!-- (BEGIN|END) QUESTION -->", "", text)
        text = text.replace(OTTERS_PLACEHOLDER, "")  # the new handout has its own cell to answer in
    if text == cell.text:
        return cell
    return replace(cell, text=text.strip("\n")) if text.strip() else None
