"""Cutting an answers file into entries. A YAML loader would change some answers, and lose all for one."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.submissions.typed import open_brackets
from grader.text import closest

_ENTRY = re.compile(r"""( *)(?:- )?["'“]?(\w[\w .-]{0,80}?)["'”]? *[:=：](.*)""")
_DECORATION = re.compile(r"(---+|\.\.\.|```\w*)\s*")
_UNFILLED = re.compile(r"""#.*|\b(?:clusters|centers)["']?:|[-\s|>.…?_"',\[\]{}]""")


@dataclass(frozen=True)
class Answer:
    where: str  # "answers.yaml, line 12"
    text: str
    stray: str = ""  # the unindented text below it, which is part of an essay but not of a value

    @property
    def blank(self) -> bool:
        """Nothing was added to the blank. A pair of empty brackets or quotes is an answer."""
        return not _UNFILLED.sub("", self.text) and not re.fullmatch(r"\s*(\[\]|{}|''|\"\")\s*", self.text)


def letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def entries(name: str, text: str, ids: dict[str, str]) -> Iterator[tuple[str, Answer]]:
    """Cut the file at each problem's id, so that no answer can spoil another."""
    lines = _json_as_lines(text).expandtabs(4).replace("\u00a0", " ").split("\n")
    keys = {row: match for row, line in enumerate(lines) if (match := _ENTRY.fullmatch(line))}
    known = {row: match for row, match in keys.items() if letters(match[2]) in ids}
    margin = min((len(match[1]) for match in known.values()), default=0)
    at_margin = {letters(match[2]) for match in known.values() if len(match[1]) == margin}
    starts: list[int] = []
    for row, match in keys.items():
        if len(match[1]) <= margin:
            begins = row in known or (len(starts) < 500 and closest(match[2], ids.values()))
        else:  # indented by accident, unless it is a word in another answer
            in_text = bool(starts) and keys[starts[-1]][3].strip().startswith(("|", ">"))
            begins = row in known and letters(match[2]) not in at_margin and not in_text
        if begins:
            starts.append(row)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        below = [line for line in lines[start + 1 : end] if not _is_decoration(line, margin)]
        first = keys[start][3]
        own = _own_lines(first, below, margin)
        body = "\n".join([first, *below[:own]]).rstrip()
        yield keys[start][2], Answer(f"{name}, line {start + 1}", body, "\n".join(below[own:]).rstrip())


def _json_as_lines(text: str) -> str:
    """JSON is YAML too, and may be all on one line."""
    try:
        return "\n".join(f"{key}: {_json(value)}" for key, value in json.loads(text).items())
    except (ValueError, AttributeError, RecursionError):
        return text


def _json(value: object) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _is_decoration(line: str, margin: int) -> bool:
    return line[: margin + 1].strip() == "#" or bool(_DECORATION.fullmatch(line))


def _own_lines(first: str, below: list[str], margin: int) -> int:
    """How many lines belong to an answer: up to an unindented note, such as `name: Ada` or `Question 3`."""
    unclosed, begun, flush = open_brackets(first), bool(first.partition("#")[0].strip(" |>-")), False
    for row, line in enumerate(below):
        outdented = bool(line[: margin + 1].strip())
        if line.strip() and not begun:
            begun, flush = True, outdented and not line.lstrip().startswith("-")
        if outdented and line.lstrip()[0].isalpha() and not flush and "dtype:" not in line:
            after_gap = row > 0 and not below[row - 1].strip()
            if unclosed <= 0 and (after_gap or _ENTRY.fullmatch(line)) and not _continues(line):
                return row
        unclosed += open_brackets(line)
    return len(below)


def _continues(line: str) -> bool:
    return bool(re.match(r"\s*(or|clusters|cent(er|re|roid)s|round|iteration)\b", line, re.IGNORECASE))
