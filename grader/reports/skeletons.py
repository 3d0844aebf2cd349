"""Code without its names, literals, comments or layout, cut into overlapping runs of tokens."""

import builtins
import keyword
import re
import zlib
from functools import lru_cache

RUN = 6  # tokens in a run
LONGEST = 20_000  # characters read of one answer

_TOKEN = re.compile(
    r"""[\s(),\]}:;\\]*+(
        [rbfuRBFU]{0,2}+(?:\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)
                          |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
        |\d[\w.]*|\.?\w+|\#.*|.|\Z)""",
    re.VERBOSE,
)
_KEPT_NAMES = {*keyword.kwlist, *dir(builtins)}

Lines = list[tuple[str, bool]]  # each line of an answer, and whether it holds shared, unusual code


@lru_cache(maxsize=50_000)
def skeleton_of(source: str) -> str:
    return "".join(map(_letter, _TOKEN.findall(source)))


def runs_of(source: str) -> set[str]:
    skeleton = skeleton_of(source)
    return {skeleton[i : i + RUN] for i in range(len(skeleton) - RUN + 1)}


@lru_cache(maxsize=20_000)
def _letter(token: str) -> str:
    """One character for a token, which no renaming changes; none for comments and docstrings."""
    bare = token.lstrip("rbfuRBFU")
    if not token or token[0] == "#" or bare.startswith(('"""', "'''")):
        return ""
    if bare.startswith(('"', "'")):
        return "s"
    if token[0].isdigit():
        return "0"
    if token.isidentifier() and token not in _KEPT_NAMES:
        return "v"
    return chr(0x100 + zlib.crc32(token.encode(errors="replace")) % 0xD000)


def marked_lines(work: str, shared: set[str]) -> Lines:
    work = work[:LONGEST]
    tokens = [token for token in _TOKEN.finditer(work) if _letter(token[1])]
    skeleton = "".join(_letter(token[1]) for token in tokens)
    starts = [i for i in range(len(tokens)) if skeleton[i : i + RUN] in shared]
    covered = {i for start in starts for i in range(start, start + RUN)}
    marked = {work.count("\n", 0, tokens[i].start(1)) for i in covered}
    return [(line, i in marked) for i, line in enumerate(work.split("\n"))]
