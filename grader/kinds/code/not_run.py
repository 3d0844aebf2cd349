"""Whether a failure comes of a shell line or a magic, which work in Jupyter and do nothing in the sandbox."""

import posixpath
import re
from collections.abc import Iterator

from grader.kinds.code.evidence import Sight
from grader.sandbox.protocol import Outcome

_LINE = re.compile(r"^[ \t]*+(?:!|%(?!%|time)|(?:get_ipython\(\)|os)\.system\(|subprocess\.).*", re.MULTILINE)
_CELL = re.compile(r"\s*%%(?!time|prun|writefile|file).*", re.DOTALL)
_ONLY_SHOWS = re.compile(r"[\s!%]*(ls|dir|cat|head|tail|wc|file|du|cd|run|load)\b[^>]*")
_MAKES_UNNAMED_FILES = re.compile(r"\b(unzip|tar|gunzip|unrar|7z|clone|gdown|kaggle)\b|\bpython3? +[^- ]")
_GIVE_OUTPUT = {"getoutput", "run_line_magic", "check_output", "popen"}
_HISTORY = re.compile(r"In|Out|_i*\d+|_i{1,3}")
_OPENING_FAILED = {"OSError", "OperationalError"}


def not_run_behind(sight: Sight, names: list[str], failures: list[Outcome]) -> str:
    """The first line of the shell command or magic, if one would have made what is missing."""
    _, source, at = sight
    for statement in source.makers(names, at):
        facts = statement.facts
        if facts.replaces and facts.attributes & _GIVE_OUTPUT:
            return statement.text
    for failure in failures:
        if "NameError" in failure.error and _HISTORY.fullmatch(failure.name):
            return failure.name
    cells = [cell.text for cell in source.cells if cell.kind == "code"] if failures else []
    for text in (each for cell in cells for each in _not_run_in(cell)):
        if any(_would_prevent(text, failure) for failure in failures):
            return text.partition("\n")[0]
    return ""


def _not_run_in(cell: str) -> Iterator[str]:
    if _CELL.match(cell):
        yield cell.strip().partition("\n")[0] if "%%capture" in cell else cell.strip()
    yield from (line.strip() for line in _LINE.findall(cell) if not _ONLY_SHOWS.fullmatch(line))


def _would_prevent(text: str, failure: Outcome) -> bool:
    if "NameError" in failure.error:  # as with `%store -r table` and `%%sql result <<`
        return text.startswith("%") and failure.name in text.partition("\n")[0].split()[1:]
    if _OPENING_FAILED.isdisjoint(failure.error):
        return False
    file = posixpath.basename(failure.name)
    return bool(file and file in text) or bool(_MAKES_UNNAMED_FILES.search(text))
