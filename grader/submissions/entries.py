"""Cutting an answers file into entries.

A YAML loader would not do: it turns `no` and `010` into other values, and one bad line loses every answer.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from grader.submissions.typed import open_brackets
from grader.text import closest

_ENTRY = re.compile(r"""( *)(?:- )?["'“]?(\w[\w .-]{0,80}?)["'”]? *[:=：](.*)""")
_WHOLE_VALUE = re.compile(r" *[-\d./]+ *|.*[)\]}] *")
_DECORATION = re.compile(r"(---+|\.\.\.|```\w*)\s*")
_UNFILLED = re.compile(r"""#.*|\b(?:clusters|centers):|[\[{"']\.\.\.[]}"']|[-\s|>.…?_]""")


@dataclass(frozen=True)
class Answer:
    where: str  # "answers.yaml, line 12"
    text: str
    stray: str = ""  # the unindented text below it, which is part of an essay but not of a value

    @property
    def blank(self) -> bool:
        """Whether the student added nothing to the blank entry, or only dots."""
        return not _UNFILLED.sub("", self.text)


def letters(key: str) -> str:
    """An id without its case and punctuation, so that `Cluster count` finds `cluster_count`."""
    return re.sub(r"[\W_]", "", key.lower())


def entries(name: str, text: str, ids: dict[str, str]) -> Iterator[tuple[str, Answer]]:
    """Cut the file at each problem's id, so that no answer can spoil another."""
    lines = _json_as_lines(text).expandtabs(4).replace("\u00a0", " ").split("\n")
    keys = {row: match for row, line in enumerate(lines) if (match := _ENTRY.fullmatch(line))}
    known = {row: match for row, match in keys.items() if letters(match[2]) in ids}
    # The margin is how far the problems' ids are indented.
    margin = min((len(match[1]) for match in known.values()), default=0)
    at_margin = {letters(match[2]) for match in known.values() if len(match[1]) == margin}
    starts: list[int] = []
    for row, match in keys.items():
        if len(match[1]) <= margin:
            begins = row in known or bool(closest(match[2], ids.values()))
        else:  # indented by accident, unless it is a word in another answer
            in_text = bool(starts) and keys[starts[-1]][3].strip().startswith(("|", ">"))
            begins = row in known and letters(match[2]) not in at_margin and not in_text
        if begins:
            starts.append(row)
    for start, end in pairwise([*starts, len(lines)]):
        # A line that only resembles an id ends a value, but it may be part of an essay.
        essay_end = next((row for row in starts if row > start and row in known), len(lines))
        below, beyond = (
            [line for line in part if not _is_decoration(line, margin)]
            for part in (lines[start + 1 : end], lines[end:essay_end] if start in known else [])
        )
        own = _own_lines(keys[start][3], below, margin)
        body, stray = "\n".join([keys[start][3], *below[:own]]), "\n".join(below[own:] + beyond)
        yield keys[start][2], Answer(f"{name}, line {start + 1}", body, stray)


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
    unclosed = open_brackets(first)
    has_begun = bool(first.partition("#")[0].strip(" |>-"))
    is_unindented_answer = False  # then an unindented line is no sign that the answer has ended
    for row, line in enumerate(below):
        at_margin = bool(line[: margin + 1].strip())
        if line.strip() and not has_begun:
            has_begun, is_unindented_answer = True, at_margin and not line.lstrip().startswith("-")
        if at_margin and line.lstrip()[0].isalpha() and not is_unindented_answer and "dtype:" not in line:
            above = below[row - 1] if row else first
            complete = not above.strip() or _WHOLE_VALUE.fullmatch(above)
            if unclosed <= 0 and (complete or _ENTRY.fullmatch(line)) and not _continues(line):
                return row
        unclosed += open_brackets(line)
    return len(below)


def _continues(line: str) -> bool:
    """Whether the line goes on with the answer above it, as a second guess or a further round does."""
    return bool(re.match(r"\s*(or|maybe|clusters?|cent(er|re|roid)s|round|iteration)\b", line, re.IGNORECASE))
