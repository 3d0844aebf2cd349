"""One student's files, parsed: which file holds each answer, and why one does not."""

import copy
import re
import sys
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from grader.records import Cause
from grader.submissions.cells import HISTORY
from grader.submissions.facts import is_placeholder
from grader.submissions.files import OTHER_NOTEBOOKS
from grader.submissions.sources import MAX_CODE, NotCode, Source, Statement, is_code, read_source
from grader.submissions.submission import LEFT_OUT, Files
from grader.text import closest, shorten

MAX_SOURCES = 200
_LIBRARIES = {"numpy", "pandas", "sklearn", "scipy", "matplotlib", "altair", "PIL", *sys.stdlib_module_names}
_LIBRARIES -= {"code", "test"}


class Work:
    def __init__(
        self, student: str, files: Files, ids: list[str], graded_names: Mapping[str, set[str]] = {}
    ) -> None:
        self.student = student
        self.files = {name: content for name, content in files.items() if content != LEFT_OUT}
        self.left_out = files.keys() - self.files.keys()  # data files that are past our limits
        self.ids = ids  # of every problem in the assignment
        self.graded_names = graded_names  # by problem
        self.memo: dict[str, Any] = {}  # for the typed answers, which are all found at once
        self.sources: list[Source] = []  # the likeliest to be the student's final work comes first
        self.unreadable = [
            f"{shorten(name)} is a kind of notebook that cannot be graded. Hand in a .ipynb or a .py file."
            for name in files
            if PurePosixPath(name).suffix.lower() in OTHER_NOTEBOOKS
        ]
        self._room = MAX_CODE
        names = sorted(filter(is_code, self.files), key=_recency, reverse=True)
        for name in names[:MAX_SOURCES]:
            self._read(name, files[name])
        if names[MAX_SOURCES:]:
            self.unreadable.append(f"Only {MAX_SOURCES} of the {len(names):,} code files were read.")
        if self.sources[1:]:
            self.sources = _ranked(self.sources)
        for source in list(self.sources):
            for name in filter(is_code, sorted(source.written.keys() - files.keys())):
                self._read(name, source.written[name])

    def _read(self, name: str, data: bytes) -> None:
        try:
            self.sources.append(source := read_source(name, data, self._room, self.files))
        except NotCode as error:
            self.unreadable.append(f"{shorten(name)} {error}.")
            return
        self._room -= sum(len(cell.text) for cell in source.cells if cell.kind == "code")
        if not source.is_whole:
            self.unreadable.append(f"{shorten(name)} has too many syntax errors to be read to its end.")

    def with_sources(self, sources: list[Source]) -> "Work":
        other = copy.copy(self)
        other.sources = sources
        return other

    def answering(self, problem: str, names: list[str]) -> list[Source]:
        """The files that could be graded for a problem, best first. No other problem bears on the order."""
        wanted = set(names)
        binding = [
            s for s in self.sources if all(any(_may_bind(each, n) for each in s.statements) for n in wanted)
        ]
        exact = [source for source in binding if wanted <= source.defined]
        # A notebook that imports its answer from a module is still the place to look, if it checks it there.
        importing = [s for s in binding if problem in s.places and s not in exact and self._imports(s, exact)]
        partly = [source for source in self.sources if wanted & source.defined]
        return importing + exact or partly or binding

    def _imports(self, source: Source, others: list[Source]) -> bool:
        modules = {PurePosixPath(other.name).stem for other in others}
        imported = (dotted for statement in source.statements for dotted in statement.facts.imports)
        return any(modules.intersection(dotted.split(".")) for dotted in imported)

    def helper(self, dotted: str) -> tuple[str, Source] | None:
        """The student's own module that `import dotted` means, with its name.

        A real library comes first, unless the student's file of that name defines what is imported.
        """
        parts = dotted.split(".")
        written = {name for source in self.sources for name in source.written}  # imported once they exist
        handed_in = [source for source in self.sources if source.name not in written]
        scripts_first = sorted(handed_in, key=lambda source: not source.name.endswith(".py"))
        for length in range(len(parts), 0, -1):
            for source in scripts_first:
                if parts[0] in _LIBRARIES and parts[-1] not in source.defined:
                    continue
                path = PurePosixPath(source.name).with_suffix("").parts
                if list(path[:-1] if path[-1] == "__init__" else path)[-length:] == parts[:length]:
                    return ".".join(parts[:length]), source
        return None

    def syntax_error_in(self, name: str) -> Cause | None:
        """The syntax error that kept `name` from being defined, if there is one."""
        for source in self.sources:
            for broken in source.broken:
                if _defines(broken.text, name):
                    return Cause("syntax error", broken.explanation)
        return None

    def why_missing(self, name: str) -> Cause:
        """What was found in place of `name`."""
        if error := self.syntax_error_in(name):
            return error
        for source in self.sources:
            for statement in source.statements:
                if name in statement.facts.binds and is_placeholder(statement.node):
                    message = f"`{name}` at {statement.where} is still the starter's placeholder."
                    return Cause("not written yet", message)
                if name not in statement.facts.binds and _defines(statement.text, name, "def"):
                    message = f"`{name}` is indented inside the code at {statement.where}."
                    return Cause("in the wrong place", f"{message} Move it to top level.")
            for place, text in source.markdown:
                if _defines(text, name):
                    message = f"`{name}` is in a Markdown cell ({place}), which is not run."
                    return Cause("in the wrong place", f"{message} Make it a code cell.")
        others = {n: s for source in self.sources for s in source.statements for n in s.facts.binds}
        if name in others:
            message = f"`{name}` has no value: the code at {others[name].where} did not set it"
            return Cause(
                "has no value", f"{message}, or it was deleted. Run that code, and look for an error."
            )
        answers = {name, *self.ids}.union(*self.graded_names.values())  # none of them is a misspelling
        if guess := closest(name, others.keys() - answers):
            message = f"`{name}` is not defined, but `{guess}` is, at {others[guess].where}. Rename it."
            return Cause("has another name", message)
        # The error may be in the very words that would define it, as in `deff double(x):`.
        for broken in (broken for source in self.sources for broken in source.broken):
            if name in re.findall(r"\w+", broken.text):
                return Cause("syntax error", broken.explanation)
        if not self.sources:
            message = " ".join(self.unreadable) or "No .py or .ipynb file was handed in."
            return Cause("no code was found", message)
        if self.sources[0].name == HISTORY:
            return Cause("not written yet", f"`{name}` is not defined in any cell that you have run.")
        if not any(source.statements or source.broken for source in self.sources):
            return Cause("no code was found", f"{shorten(self.sources[0].name)} holds no code.")
        files = shorten(", ".join(source.name for source in self.sources))
        return Cause("not written yet", f"`{name}` is not defined in {files}.")


def _may_bind(statement: Statement, name: str) -> bool:
    facts = statement.facts
    if facts.mentions & {"exec", "globals"} or "*" in facts.binds:
        return True
    return name in facts.binds | facts.rebinds and not is_placeholder(statement.node)


def _defines(text: str, name: str, how: str = "def|class") -> bool:
    pattern = rf"^[ \t]*({how})[ \t]+{name}\b" + ("" if how == "def" else rf"|^{name}[ \t]*=")
    return re.search(pattern, text, re.MULTILINE) is not None


def _ranked(latest_first: list[Source]) -> list[Source]:
    """Copies of one file go by their age. Between different files, the one that defines more comes first."""

    def family(source: Source) -> str:
        return re.sub(r"[\W_]*(v|copy|final)?[\W\d_]*$", "", PurePosixPath(source.name).stem.lower())

    sizes: dict[str, int] = {}
    for source in latest_first:
        sizes[family(source)] = max(sizes.get(family(source), 0), len(source.defined))
    return sorted(latest_first, key=lambda source: (not _recency(source.name)[0], -sizes[family(source)]))


def _recency(name: str) -> tuple[bool, int, list[int], str]:
    """Sorts `hw4 (2).ipynb` after `hw4.ipynb`, and drafts and files in subfolders before both."""
    stem = PurePosixPath(name).stem
    is_draft = re.search(r"(?<![a-z])(draft|old|backup|scratch|starter|untitled)(?![a-z])", name.lower())
    return not is_draft, -name.count("/"), [int(digits) for digits in re.findall(r"[0-9]{1,9}", stem)], stem
