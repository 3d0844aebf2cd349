"""`$name` in a quiz question, which stands for a value that is drawn for each student."""

import re
from collections.abc import Mapping

_BRACED = r"\$\{(?P<braced>[^\W\d]\w*)\}"
_PLAIN = r"\$(?P<plain>[^\W\d]\w*)"
# Maths has no space just inside its dollar signs, so "$a and $b" is two names and "$a + b$" is none.
_MATHS = r"(?P<maths>\$(?![\s$])(?:[^$\n]|\$\{\w+\})+(?<!\s)\$(?![\w{]))"
_IN_CODE = re.compile(f"{_BRACED}|{_PLAIN}")
_IN_PROSE = re.compile(rf"{_BRACED}|(?<!\\)(?:{_MATHS}|{_PLAIN})")
_CODE_SPAN = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)


def fill_code(code: str, values: Mapping[str, str]) -> str:
    return _IN_CODE.sub(lambda match: values.get(_name(match), match[0]), code)


def fill_markdown(text: str, values: Mapping[str, str], in_prose: Mapping[str, str] | None = None) -> str:
    """`in_prose` spells the values outside code, where a string needs no quotes."""
    spelt = values if in_prose is None else in_prose

    def fill(match: re.Match[str]) -> str:
        if match["maths"]:
            return re.sub(_BRACED, lambda inner: spelt.get(inner[1], inner[0]), match[0])
        return spelt.get(_name(match), match[0])

    parts = _CODE_SPAN.split(text)  # prose and code, in turn
    parts[::2] = [_IN_PROSE.sub(fill, prose) for prose in parts[::2]]
    parts[1::2] = [fill_code(code, values) for code in parts[1::2]]
    return "".join(parts)


def names_in_code(code: str) -> set[str]:
    return set(map(_name, _IN_CODE.finditer(code)))


def names_in_markdown(text: str, within_code: bool = True) -> set[str]:
    if not within_code:
        text = _CODE_SPAN.sub("", text)
    return {name for name in names_in_code(text) if fill_markdown(text, {name: ""}) != text}


def _name(match: re.Match[str]) -> str:
    return match["braced"] or match["plain"]
