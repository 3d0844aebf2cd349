"""What a call printed, line by line."""

from itertools import zip_longest
from os.path import commonprefix
from typing import Any

from grader.compare.rules import Criteria, Difference
from grader.text import plural, shorten

_SHOWN = 80  # characters of a line


def same_printed(actual: Any, expected: str, criteria: Criteria) -> None:
    """Spaces at the end of a line, and blank lines at the end, do not count."""
    found, wanted = _lines(actual if isinstance(actual, str) else ""), _lines(expected)
    if found == wanted:
        return
    if not found:
        raise Difference("nothing was printed", f"nothing was printed; line 1 should be {_quoted(wanted[0])}")
    number, got, right = next(
        (number, got, right)
        for number, (got, right) in enumerate(zip_longest(found, wanted), 1)
        if got != right
    )
    if got is None:
        kind = "too few lines were printed"
        blind = f"the output stops after {plural(len(found), 'line')}, and more is expected"
        message = f"line {number} is missing: expected {_quoted(right)}"
    elif right is None:
        kind = "too many lines were printed"
        message = blind = f"line {number} should not be there: got {_quoted(got)}"
    else:
        kind = "a printed line is wrong"
        start = max(0, len(commonprefix([got, right])) - _SHOWN // 2)
        message = f"line {number}: expected {_quoted(right, start)}, got {_quoted(got, start)}"
        blind = f"line {number}: got {_quoted(got)}, which is not the expected text"
    raise Difference(kind, message, hint=_hint(found, wanted), blind=blind)


def _lines(text: str) -> list[str]:
    text = text.rstrip()
    return [line.rstrip() for line in text.split("\n")] if text else []


def _quoted(line: str, start: int = 0) -> str:
    return repr(shorten(f"…{line[start:]}" if start else line, _SHOWN))


def _hint(found: list[str], wanted: list[str]) -> str:
    theirs, ours = "\n".join(found), "\n".join(wanted)
    if theirs.lower() == ours.lower():
        return "The text differs only in capital and small letters."
    if "".join(theirs.split()) == "".join(ours.split()):
        return "The text differs only in its spaces or line breaks."
    if sorted(found) == sorted(wanted):
        return "The right lines are printed, but in another order."
    if [line for line in found if line != "None"] == wanted:
        return "The text is right but for an extra None, which `print` shows for a call that returns nothing."
    return ""
