"""Finding the text that a student typed for a problem, in an answers file, a script or a notebook."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from grader.submissions import written
from grader.submissions.entries import Answer, entries, letters
from grader.submissions.files import is_answers
from grader.submissions.typed import MAX_CHARACTERS, open_brackets, unquote
from grader.text import closest, decode, shorten

if TYPE_CHECKING:
    from grader.submissions.sources import Source
    from grader.submissions.work import Work

MAX_FILE_BYTES = 200_000
MAX_FILE_LINES = 3_000
MAX_FILES = 20
STUDENT = "student"


@dataclass
class _Index:
    """One student's answers by problem id, with the likeliest first."""

    answers: dict[str, list[Answer]] = field(default_factory=dict)
    near: dict[str, str] = field(default_factory=dict)  # what was found in place of an id
    refused: list[str] = field(default_factory=list)  # why a file was not read


def find(work: Work, problem: str) -> list[Answer]:
    """Every filled-in answer to the problem, with the one to mark first."""
    return [answer for answer in _index(work).answers.get(problem, []) if not answer.blank]


def why_missing(work: Work, problem: str) -> str:
    index = _index(work)
    if problem in index.near:
        return f"{index.near[problem]}. Did you mean `{problem}`?"
    if index.refused:
        return index.refused[0]
    for where, text in (cell for source in work.sources for cell in source.markdown):
        if re.search(rf"^{re.escape(problem)} ?[=:]", text, re.MULTILINE):
            return f"{where} is a Markdown cell. Put the answer in a code cell, or in answers.yaml."
    if problem in index.answers:
        return f"The answer at {index.answers[problem][0].where} is still blank."
    return f"Write it in answers.yaml after `{problem}:`."


def named_student(work: Work) -> str:
    """The id on the answers file, which `grader quiz` put there."""
    lines = [answer.text.strip().partition("\n")[0] for answer in find(work, STUDENT)]
    return unquote(lines[0].partition(" #")[0]) if lines else ""


def written_under(work: Work, problem: str, prompt: str = "") -> list[Answer]:
    """The written answer in each notebook: in the problem's own cell, or else under its id."""
    found = []
    for source in work.sources:
        cells = written.read_notebook(work.files.get(source.name, b""))
        in_cells = written.in_cells(source.name, cells, problem, prompt)
        found += _under_heading(source, problem, work.ids) if in_cells is None else in_cells
    return found


def _under_heading(source: Source, problem: str, ids: list[str]) -> list[Answer]:
    """The markdown that follows a line with the problem's id, up to the next problem or heading cell."""

    def names(line: str, name: str) -> re.Match[str] | None:
        word = re.escape(name).replace("_", r"\\?[_ ]")
        return re.match(rf"(?:#.*?\b|\W*){word}(?![\w-])[^\w\s]*", line[:300], re.IGNORECASE)

    def goes_on(line: str) -> bool:
        return not (line.startswith(("#", "**")) and any(names(line, other) for other in ids))

    found = []
    lines = [(where, row, line) for where, text in source.markdown for row, line in _rows(text)]
    starts = [(at, match) for at, (_, _, line) in enumerate(lines) if (match := names(line, problem))]
    for at, match in starts[:MAX_FILES]:
        where, _, line = lines[at]
        below = takewhile(
            lambda entry: goes_on(entry[2]) and (entry[1] > 0 or not entry[2].startswith("#")),
            lines[at + 1 :],
        )
        found.append(Answer(where, "\n".join([line[match.end() :], *(entry[2] for entry in below)])))
    return found


def _rows(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(text.strip().split("\n"))


def _index(work: Work) -> _Index:
    if __name__ not in work.memo:
        index = _Index()
        for name in sorted(filter(_is_answers_file, work.files), key=_likelihood)[:MAX_FILES]:
            _read_file(name, work.files[name], [*work.ids, STUDENT], index)
        _read_sources(work, index)
        work.memo[__name__] = index
    return work.memo[__name__]


def _is_answers_file(name: str) -> bool:
    path = PurePosixPath(name)
    return is_answers(path.name) and not any(part.startswith(".") for part in path.parts)


def _likelihood(name: str) -> tuple[bool, bool, int, int, str]:
    """A browser numbers each later copy, so `answers (2).yaml` comes before `answers.yaml`."""
    file = PurePosixPath(name).name.lower()
    copy = re.fullmatch(r"answers ?(?:[(-]([0-9]{1,3})\)?)?\..*", file)
    return not copy, "answers" not in file, name.count("/"), -int(copy and copy[1] or 0), name


def _read_file(name: str, data: bytes, ids: list[str], index: _Index) -> None:
    if len(data) > MAX_FILE_BYTES or len(data.splitlines()) > MAX_FILE_LINES:
        limits = f"{MAX_FILE_BYTES:,} bytes and {MAX_FILE_LINES:,} lines"
        index.refused.append(f"{name} was not read: an answers file may have {limits}.")
        return
    if b"\0" in data or data.startswith(b"{\\rtf"):
        index.refused.append(f"{name} is not plain UTF-8 text. Save it again as that.")
        return
    by_letters = {letters(problem): problem for problem in ids}
    # A second answer in one file replaces the first, as a second assignment does.
    for key, answer in reversed(list(entries(name, decode(data), by_letters))):
        if problem := key if key in ids else by_letters.get(letters(key)):
            index.answers.setdefault(problem, []).append(answer)
        elif meant := closest(key, ids):
            index.near[meant] = f"{answer.where} has `{shorten(key, 40)}`"


def _read_sources(work: Work, index: _Index) -> None:
    ids = {re.sub(r"\W", "_", problem): problem for problem in work.ids}
    for source in work.sources:
        assigned = [
            (name, statement.where, statement.node.value)
            for statement in source.statements
            if isinstance(statement.node, ast.Assign | ast.AnnAssign) and statement.node.value
            for name in _targets(statement.node)
        ]
        found = [(name, Answer(where, _spelt(value))) for name, where, value in assigned if name in ids]
        for chunk in source.broken:
            found += [(name, Answer(chunk.where, text)) for name, text in _assignments(chunk.text, ids)]
        last: dict[str, Answer] = {}
        for name, answer in sorted(found, key=lambda pair: _position(pair[1].where)):
            if name not in last or not answer.blank:
                last[name] = answer
        for name, answer in last.items():
            index.answers.setdefault(ids[name], []).append(answer)
        by_letters = {letters(name): problem for name, problem in ids.items()}
        for name, where, _ in assigned:
            if name not in ids and letters(name) in by_letters:
                index.near.setdefault(by_letters[letters(name)], f"{where} has `{shorten(name, 40)}`")


def _targets(node: ast.Assign | ast.AnnAssign) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _spelt(value: ast.expr) -> str:
    text = value.value if isinstance(value, ast.Constant) else None
    if isinstance(text, str) and ("\n" in text or len(text) > 1000):
        return text
    try:
        return ast.unparse(value)
    except (RecursionError, ValueError):
        return "(a value past the limits on nesting and digits"


def _assignments(text: str, ids: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Answers in code that Python refuses, as it does a Unicode minus or curly quotes."""
    matches = [match for match in re.finditer(r"^(\w+) *=(?!=)", text, re.MULTILINE) if match[1] in ids]
    for name, match in {match[1]: match for match in matches}.items():
        lines = text[match.end() : match.end() + MAX_CHARACTERS + 1].split("\n")
        unclosed = end = 0
        for end, line in enumerate(lines):
            unclosed += open_brackets(line.partition("#")[0])
            if unclosed <= 0 or re.match(r"\w+ *=", "".join(lines[end + 1 : end + 2])):
                break
        yield name, "\n".join(lines[: end + 1])


def _position(where: str) -> list[int]:
    return [int(number) for number in re.findall(r", (?:cell|line) (\d{1,9})", where)]
