"""Reading a typed answer as data. It may mix Python's brackets and YAML's layout, however loosely.

Nothing here runs what was typed, or guesses a type: `no`, `010` and `1:30` stay as they were written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from grader.text import shorten

MAX_CHARACTERS = 20_000
MAX_NESTING = 20

# What word processors and phone keyboards put in place of plain characters.
_PLAIN = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\ufeff", "")
    | dict(zip("，：（）⁄", ",:()/", strict=True))
    | {"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4", "…": "..."}
)
_QUOTED = r"""(?<![\w\\])(?:"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}')"""
_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s\d)\]}}])#.*")
_TOKEN = re.compile(rf"{_QUOTED}|[-+.\d]{{1,40}} ?/ ?[.\d]+(?![^\s,;)\]}}])|[^\s,;:=()\[\]{{}}]+\(?|\S")
_DECIMAL = r"(?:[0-9]{1,60}\.?[0-9]{0,60}|\.[0-9]{1,60})(?:e[-+]?[0-9]{1,3})?"
_NUMBER = re.compile(rf"([-+]?)(?:([0-9]{{1,9}}) (?=.*/))?({_DECIMAL})(?: ?/ ?({_DECIMAL}))?", re.IGNORECASE)
_CONSTANT = re.compile(r"true|false|none|nan|-?inf", re.IGNORECASE)
_DASH = re.compile(r" *[-*•](?: |$|(?=[(\[{]))")
_KEY = re.compile(rf" *({_QUOTED}|[^,:=()\[\]{{}}]+)[:=]")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WRAPPERS = re.compile(r"array|list|tuple|set|u?int\d*|float\d*|bool_?|str_")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


class Unreadable(Exception):
    """The message tells the student what is in the way."""


@dataclass(frozen=True)
class Atom:
    """A number, a word or a phrase."""

    text: str
    quoted: bool | None = False  # None in a printed table, which shows no quotes

    @property
    def number(self) -> Fraction | None:
        match = None if self.quoted else _NUMBER.fullmatch(self.text)
        if not match or not (divisor := Fraction(match[4] or 1)):
            return None
        size = int(match[2] or 0) + Fraction(match[3]) / divisor
        return -size if match[1] == "-" else size


@dataclass(frozen=True)
class Group:
    items: list[Value]
    braces: bool = False


@dataclass(frozen=True)
class Mapping:
    pairs: list[tuple[Value, Value]]
    kind: str = ""  # "Series" or "DataFrame", if the student said so


Value = Atom | Group | Mapping


def tidy(text: str) -> str:
    """Plain punctuation and spaces, without comments, empty lines or YAML's mark for a block of text."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"An answer may have {MAX_CHARACTERS:,} characters.")
    text = _COMMENT.sub(lambda match: match[1] or "", text.translate(_PLAIN).expandtabs(4))
    text = re.sub(r"\A *[|>][-+]? *$|!!python/tuple", "", text, flags=re.MULTILINE)
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


def unquote(text: str) -> str:
    """What is inside the quotes, if the whole text is in quotes."""
    if not re.fullmatch(_QUOTED, text.strip()):
        return text.strip()
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text.strip()[1:-1])


def open_brackets(text: str) -> int:
    text = re.sub(_QUOTED, "", text)
    return sum(text.count(opener) - text.count(closer) for opener, closer in _CLOSERS.items())


def parse(text: str) -> Value:
    """The value in a tidy text."""
    lines: list[str] = []
    unclosed = 0
    for line in filter(str.strip, text.split("\n")):
        if lines and (unclosed > 0 or lines[-1].endswith(",") and not _starts_part(line)):
            lines[-1] += " " + line.strip()
        else:
            lines.append(line)
        unclosed += open_brackets(line)
    return _block(lines, 0)


def series(values: Value, index: Value | None = None) -> Mapping:
    if isinstance(values, Mapping) and index is None:
        return Mapping(values.pairs, "Series")
    if isinstance(values, Group):
        labels = index or Group([Atom(str(row)) for row in range(len(values.items))])
        if isinstance(labels, Group) and len(labels.items) == len(values.items):
            return Mapping(list(zip(labels.items, values.items, strict=True)), "Series")
    raise Unreadable("A Series or a column needs a list of values, and one label for each.")


def merged(value: Value) -> Value:
    """A list of single pairs, as in `- x: 4` above `- y: 0`, stands for one mapping."""
    items = value.items if isinstance(value, Group) else []
    pairs = [item.pairs[0] for item in items if isinstance(item, Mapping) and len(item.pairs) == 1]
    return Mapping(pairs) if items and len(pairs) == len(items) else value


def _starts_part(line: str) -> bool:
    return bool(_DASH.match(line) or _KEY.match(line))


def _deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise Unreadable(f"An answer may be nested {MAX_NESTING} levels deep.")
    return depth + 1


def _block(lines: list[str], depth: int) -> Value:
    """Lines that form a list with dashes, a mapping with keys, or plain rows."""
    lines = [line for line in lines if line.strip()]
    if lines and _DASH.match(lines[0]):
        return Group([_block(part, _deeper(depth)) for _, part in _parts(lines, _DASH)])
    if len(lines) > 1 and _KEY.match(lines[0]):
        parts = _parts(lines, _KEY)
        return Mapping([(_line(key[1], depth), _block(part, _deeper(depth))) for key, part in parts])
    rows = [_line(line, depth) for line in lines]
    return rows[0] if len(rows) == 1 else Group(rows)


def _parts(lines: list[str], marker: re.Pattern[str]) -> list[tuple[re.Match[str], list[str]]]:
    """Split at each marker. One that is indented further belongs to the part above, if that can hold it."""
    parts: list[tuple[re.Match[str], list[str]]] = []
    indent, can_nest = 0, False
    for line in lines:
        match, own_indent = marker.match(line), len(line) - len(line.lstrip())
        if match and not (can_nest and own_indent > indent):
            rest = " " * match.end() + line[match.end() :]
            parts.append((match, [rest]))
            indent = own_indent
            can_nest = not rest.strip() or rest.endswith(":") or bool(_DASH.match(rest))
        else:
            parts[-1][1].append(line)
    return parts


def _line(line: str, depth: int) -> Value:
    return _read_until("", iter(_TOKEN.findall(line)), depth)


def _read_until(closer: str, tokens: Iterator[str], depth: int) -> Value:
    """The value up to the closing bracket. With no bracket, a lone value is itself and not a list."""
    found: list[Value | str] = []
    for token in tokens:
        if token == closer:
            break
        if token in (")", "]", "}"):
            raise Unreadable(f"The `{token}` has no bracket to match it.")
        if token in (",", ";", "|", ":", "="):
            found.append(token.replace("=", ":").replace("|", ";"))
        elif token[-1] in _CLOSERS:
            inside = _read_until(_CLOSERS[token[-1]], tokens, _deeper(depth))
            found.append(_construct(token[:-1], inside) if token[:-1] else inside)
        elif re.match(r"[&*]id\d", token):
            raise Unreadable("YAML's anchors and aliases are not read. Write the value out each time.")
        else:
            found.append(Atom(unquote(token), unquote(token) != token))
    else:
        if closer:
            raise Unreadable(f"A closing `{closer}` is missing.")
    rows = [_row(row, bool(closer)) for row in _split(found, ";")]
    if len(rows) > 1 and "," in found and any(isinstance(part, Atom) for part in found):
        raise Unreadable("Write decimals with a point, and put only commas between values.")
    value = rows[0] if len(rows) == 1 else Group([_unwrapped(row) for row in rows])
    if isinstance(value, Group) and closer:
        return Group(value.items, braces=closer == "}")
    return value if closer or len(rows) > 1 else _unwrapped(value)


def _row(found: list[Value | str], bracketed: bool) -> Group | Mapping:
    """Values between commas. Those that follow `key: value` without a key of their own join that value."""
    items: list[Value] = []
    keyed: list[tuple[Value, list[Value]]] = []
    for cell in _split(found, ","):
        sides = [_words(side, "," in found or not bracketed) for side in _split(cell, ":")]
        if len(sides) > 2 or (":" in cell and len(sides) < 2):
            raise Unreadable("Write each pair as `label: value`, with commas between the pairs.")
        if len(sides) == 2:
            keyed.append((_unwrapped(Group(sides[0])), sides[1]))
        else:
            (keyed[-1][1] if keyed else items).extend(sides[0])
    if not keyed:
        return Group(items)
    return Mapping(
        [(Atom(""), item) for item in items] + [(key, _unwrapped(Group(rest))) for key, rest in keyed]
    )


def _words(found: list[Value | str], mixed_numbers: bool) -> list[Value]:
    """Values with only spaces between them: `1 2 3` is three, while `New York` and `2 1/3` are one."""
    values = [value for value in found if not isinstance(value, str)]
    bare = [value for value in values if isinstance(value, Atom) and not value.quoted]
    if len(bare) < len(values):
        return [value for value in values if value not in (Atom("and"), Atom("."))]
    phrase = Atom(" ".join(atom.text for atom in bare))
    are_separate = all(atom.number is not None or _CONSTANT.fullmatch(atom.text) for atom in bare)
    return values if are_separate and not (mixed_numbers and phrase.number) else [phrase]


def _split(found: list[Value | str], mark: str) -> list[list[Value | str]]:
    parts: list[list[Value | str]] = [[]]
    for item in found:
        if item == mark:
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]


def _unwrapped(value: Value) -> Value:
    """The one item of a group that has only one."""
    return value.items[0] if isinstance(value, Group) and len(value.items) == 1 else value


def _construct(function: str, inside: Value) -> Value:
    """The few calls that only spell a value, as `np.array([1, 2])` does."""
    name = re.sub(r"^(np|numpy|pd|pandas|fractions)\.", "", function.lower())
    if name == "dict" and isinstance(inside, Mapping):
        return inside
    pairs = inside.pairs if isinstance(inside, Mapping) else []
    named = {key.text: value for key, value in pairs if isinstance(key, Atom)}
    given = inside.items if isinstance(inside, Group) else [value for key, value in pairs if key == Atom("")]
    data = named.get("data", given[0] if given else Group([]))
    index = named.get("index", given[1] if len(given) > 1 else None)
    if name == "series":
        return series(data, index)
    if name == "dataframe" and isinstance(data, Mapping):
        return Mapping([(label, series(column, index)) for label, column in data.pairs], "DataFrame")
    if name == "fraction" and isinstance(data, Atom) and isinstance(index, Atom):
        return Atom(f"{data.text}/{index.text}")
    if _WRAPPERS.fullmatch(name) and len(given) <= 1 and not isinstance(data, Mapping):
        return Atom(data.text, name == "str_") if isinstance(data, Atom) else Group(data.items, name == "set")
    raise Unreadable(f"`{shorten(function, 40)}(…)` is code, which is never run here. Type its result.")
