"""One student's files, parsed: which file holds each answer, and why one does not."""

import re
import sys
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from grader.records import Line
from grader.submissions.facts import is_placeholder
from grader.submissions.sources import MAX_CODE, NotCode, Source, Statement, is_code, read_source
from grader.submissions.submission import Files
from grader.text import closest, shorten

MAX_SOURCES = 200
_LIBRARIES = {"numpy", "pandas", "sklearn", "scipy", "matplotlib", "altair", "PIL", *sys.stdlib_module_names}
_LIBRARIES -= {"code", "test"}


class Work:
    def __init__(self, student: str, files: Files, ids: list[str], names: Iterable[str] = ()) -> None:
        self.student = student
        self.files = files
        self.ids = ids  # of every problem in the course
        self.memo: dict[str, Any] = {}  # for what several problems share
        self.sources: list[Source] = []  # the one that answers most first, and then the latest
        self.unreadable: list[str] = []
        self._room = MAX_CODE
        for name in sorted(filter(is_code, files), key=_recency, reverse=True)[:MAX_SOURCES]:
            self._read(name, files[name])
        for source in list(self.sources):
            for name in filter(is_code, sorted(source.written.keys() - files.keys())):
                self._read(name, source.written[name])
        graded = {*ids, *names}
        self.sources.sort(key=lambda source: -len(graded & source.defined))

    def _read(self, name: str, data: bytes) -> None:
        try:
            self.sources.append(source := read_source(name, data, self._room))
            self._room -= sum(len(line) for lines in source.places.values() for line in lines)
        except NotCode as error:
            self.unreadable.append(f"{shorten(name)} {error}.")

    def defining(self, names: Iterable[str]) -> list[Source]:
        """The files that define every one of `names`; failing that, those that import or may make them."""
        wanted = set(names)
        exact = [source for source in self.sources if wanted <= source.defined]
        return exact or [
            source
            for source in self.sources
            if all(any(_may_bind(s, name) for s in source.statements) for name in wanted)
        ]

    def helper(self, dotted: str) -> tuple[str, Source] | None:
        """The student's own module that `import dotted` means, with its name.

        A real library comes first, unless the student's file of that name defines what is imported.
        """
        parts = dotted.split(".")
        scripts_first = sorted(self.sources, key=lambda source: not source.name.endswith(".py"))
        for length in range(len(parts), 0, -1):
            for source in scripts_first:
                if parts[0] in _LIBRARIES and parts[-1] not in source.defined:
                    continue
                path = PurePosixPath(source.name).with_suffix("").parts
                if list(path[:-1] if path[-1] == "__init__" else path)[-length:] == parts[:length]:
                    return ".".join(parts[:length]), source
        return None

    def line(self, place: str, number: int) -> Line | None:
        return next(filter(None, (source.line(place, number) for source in self.sources)), None)

    def syntax_error_in(self, name: str) -> str | None:
        """The syntax error that kept `name` from being defined, if there is one."""
        for source in self.sources:
            for broken in source.broken:
                if _defines(broken.text, name):
                    return f"`{name}` has a syntax error at {broken.where}: {broken.message}."
        return None

    def why_missing(self, name: str) -> str:
        """What was found in place of `name`."""
        if error := self.syntax_error_in(name):
            return error
        for source in self.sources:
            for statement in source.statements:
                if name in statement.facts.binds and is_placeholder(statement.node):
                    return f"`{name}` at {statement.where} is still the starter's placeholder."
                if name not in statement.facts.binds and _defines(statement.text, name, "def"):
                    return f"`{name}` is indented inside the code at {statement.where}. Move it to top level."
            for place, text in source.markdown:
                if _defines(text, name):
                    return f"`{name}` is in a Markdown cell ({place}), which is not run. Make it a code cell."
        others = {n: s for source in self.sources for s in source.statements for n in s.facts.binds}
        if guess := closest(name, others.keys() - {name, *self.ids}):
            return f"`{name}` is not defined, but `{guess}` is, at {others[guess].where}. Rename it."
        if not self.sources:
            return " ".join(self.unreadable) or "No .py or .ipynb file was handed in."
        if not any(source.statements or source.broken for source in self.sources):
            return f"{shorten(self.sources[0].name)} holds no code."
        return f"`{name}` is not defined in {shorten(', '.join(source.name for source in self.sources))}."


def _may_bind(statement: Statement, name: str) -> bool:
    facts = statement.facts
    if facts.mentions & {"exec", "globals"} or "*" in facts.binds:
        return True
    return name in facts.binds | facts.rebinds and not is_placeholder(statement.node)


def _defines(text: str, name: str, how: str = "def|class") -> bool:
    pattern = rf"^[ \t]*({how})[ \t]+{name}\b" + ("" if how == "def" else rf"|^{name}[ \t]*=")
    return re.search(pattern, text, re.MULTILINE) is not None


def _recency(name: str) -> tuple[bool, int, list[int], str]:
    """Sorts `hw4 (2).ipynb` after `hw4.ipynb`, and drafts and files in subfolders before both."""
    stem = PurePosixPath(name).stem
    is_draft = re.search(r"(?<![a-z])(draft|old|backup|scratch|starter|untitled)(?![a-z])", name.lower())
    return not is_draft, -name.count("/"), [int(digits) for digits in re.findall(r"[0-9]{1,9}", stem)], stem
