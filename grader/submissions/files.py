"""One student's file, folder or zip as `Files`: unpacked, without junk, and within limits.

Code and answers are read whole or refused. Any other file is data, and only its name is kept when there is
no room for it.
"""

import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from grader.submissions.archives import MAX_ZIP_IN_ZIP, MB, Entry, contents, entry_at
from grader.submissions.sources import is_code
from grader.submissions.submission import LEFT_OUT, Files, NothingToGrade, Refused
from grader.text import shorten

MAX_WORK_BYTES = 200 * MB
MAX_WORK_FILES = 1_000
MAX_DATA_BYTES = 50 * MB
MAX_DATA_FILES = 1_000
MAX_ENTRIES = 200_000
MAX_DEPTH = 20
MAX_ZIPS = 50
MAX_ZIP_DEPTH = 3
MAX_NAME_BYTES = 120

_JUNK = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT = _ENVIRONMENT_MARKS | {
    *("bin", "dlls", "etc", "include", "lib", "lib64", "library", "man", "pkgs", "scripts", "share", "tools")
}
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".tar.gz")
OTHER_NOTEBOOKS = {
    ".qmd": "a Quarto document",
    ".rmd": "an R Markdown document",
    ".jmd": "a Weave document",
    ".pmd": "a Pweave document",
    ".myst": "a MyST notebook",
    ".dbc": "a Databricks archive",
    ".zpln": "a Zeppelin notebook",
    ".deepnote": "a Deepnote project",
}
_ANSWERS = re.compile(r".*\.ya?ml(\.txt)?|.*answers[^.]*(\.txt|\.json)?", re.I)
# Settings of the kit and of other tools, which lie beside work but hold none.
_SETTINGS = re.compile(r"(config|problem|environment|_quarto|_config|_toc)\.ya?ml", re.I)
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|[ .]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)

_Found = list[tuple[tuple[str, ...], Entry]]  # files, by the parts of their paths


def read_files(path: Path) -> Files:
    """Read one file, a folder or a zip. Raises Refused."""
    entry = entry_at(path)
    return read_entries(contents(entry) if entry.children else [entry])


def read_entries(entries: list[Entry]) -> Files:
    """Read `entries` as if they were all that one folder held."""
    walk = _Walk()
    found = walk.folder("", entries, depth=0, zip_depth=0)
    if walk.obstacle and not _holds(found, is_code):
        raise walk.obstacle
    if not _holds(found, is_work):
        raise _nothing_to_grade(found)
    work = [(parts, entry) for parts, entry in found if is_work(entry.name)]
    if len(work) > MAX_WORK_FILES:
        raise Refused(f"There are over {MAX_WORK_FILES:,} code files. Hand in only your own work.")
    if sum(entry.size for _, entry in work) > MAX_WORK_BYTES:
        raise Refused(
            f"The code and notebooks come to over {MAX_WORK_BYTES // MB} MB. Clear the notebooks' outputs."
        )
    files = {parts: LEFT_OUT for parts, _ in found}
    files |= {parts: entry.read() for parts, entry in work if entry.read}
    for parts, entry in _data_that_fits(found):
        with suppress(Refused):
            files[parts] = entry.read() if entry.read else b""
    wrappers = _wrappers(list(files))
    return {"/".join(parts[wrappers:]): files[parts] for parts in sorted(files)}


def is_work(name: str) -> bool:
    """Whether a file can hold code or typed answers."""
    return is_code(name) or is_answers(name)


def is_answers(name: str) -> bool:
    return bool(_ANSWERS.fullmatch(name)) and not _SETTINGS.fullmatch(name)


def without_junk(entries: list[Entry]) -> list[Entry]:
    """Leave out what tools and systems put in a folder."""
    # An environment may have been made in the very folder that holds the work.
    is_environment = any(entry.name in _ENVIRONMENT_MARKS for entry in entries)
    junk = _JUNK | _ENVIRONMENT if is_environment else _JUNK
    return [entry for entry in entries if entry.name[:1] != "." and entry.name.lower() not in junk]


class _Walk:
    """Lists a submission's files and opens its zips, counting as it goes."""

    def __init__(self) -> None:
        self.obstacle: Refused | None = None  # why something that may hold the work stayed closed
        self._entries = self._zips = self._zip_bytes = self._zip_members = 0

    def folder(self, name: str, entries: list[Entry], depth: int, zip_depth: int) -> _Found:
        if depth > MAX_DEPTH:
            raise Refused(f"Folders are nested over {MAX_DEPTH} deep. Move your work up.")
        entries = without_junk(entries)
        self._entries += len(entries)
        if self._entries > MAX_ENTRIES:
            raise Refused(f"There are over {MAX_ENTRIES:,} files. Hand in only your own work.")
        found: _Found = []
        taken: dict[str, int] = {}
        for entry in entries:
            inside = self._inside(entry, name, depth, zip_depth)
            if inside:
                part = _safe_name(entry.stem, taken)
                found += [((part, *parts), file) for parts, file in inside]
            elif entry.read:
                found.append(((_safe_name(entry.name, taken),), entry))
        return found

    def _inside(self, entry: Entry, parent: str, depth: int, zip_depth: int) -> _Found:
        try:
            if entry.children:
                children = entry.children()
                if _is_the_graders(parent, entry.name, children):
                    return []
                return self.folder(entry.name, children, depth + 1, zip_depth)
            if entry.is_zip:
                return self._unzip(entry, depth, zip_depth)
            if not entry.read:
                raise Refused(f"{shorten(entry.name)} is a link or a device. Hand in the file itself.")
            if entry.name.lower().endswith(_OTHER_ARCHIVES):
                raise Refused(f"{shorten(entry.name)} cannot be unpacked. Hand in a .zip, or the files.")
            if kind := OTHER_NOTEBOOKS.get(entry.suffix):
                raise Refused(
                    f"{shorten(entry.name)} is {kind}, which cannot be graded. "
                    "Convert it to a Jupyter notebook, and hand in the .ipynb file."
                )
        except Refused as refusal:
            if self._entries > MAX_ENTRIES:
                raise
            self.obstacle = self.obstacle or refusal
        return []

    def _unzip(self, entry: Entry, depth: int, zip_depth: int) -> _Found:
        """The files of a zip that holds work. One that holds only data stays a zip."""
        self._zips += 1
        if zip_depth >= MAX_ZIP_DEPTH or self._zips > MAX_ZIPS or self._zip_members > MAX_ENTRIES:
            raise Refused(f"There may be {MAX_ZIPS} zips, nested {MAX_ZIP_DEPTH} deep. Hand in one zip.")
        held = self._zip_bytes + (0 if entry.path else entry.size)
        if held > MAX_ZIP_IN_ZIP:
            raise Refused(f"The zips come to over {MAX_ZIP_IN_ZIP // MB} MB. Zip only your code.")
        self._zip_bytes = held
        entries = contents(entry)
        self._zip_members += sum(child.members for child in entries)  # an open zip keeps even junk in memory
        found = self.folder(entry.stem, entries, depth + 1, zip_depth + 1)
        if not _holds(found, is_work):
            return []
        wrappers = _wrappers([parts for parts, _ in found])
        return [(parts[wrappers:], file) for parts, file in found]


def _is_the_graders(parent: str, name: str, children: list[Entry]) -> bool:
    """The kit's problems and a run's results are not a student's work, be they real or forged."""
    names = {child.name for child in children}
    if parent == "problems" and names & {"problem.yaml", "checks.msgpack"}:
        return True
    return name == "results" and "grades.csv" in names


def _holds(found: _Found, is_wanted: Callable[[str], bool]) -> bool:
    return any(is_wanted(entry.name) for _, entry in found)


def _nothing_to_grade(found: _Found) -> NothingToGrade:
    names = shorten(", ".join(entry.name for _, entry in found[:20]), 100)
    only = f", only {names}" if names else ""
    return NothingToGrade(f"There is no .py, .ipynb or answers.yaml file in this submission{only}.")


def _data_that_fits(found: _Found) -> _Found:
    """Files near the top go first, so that a folder of images does not crowd out a table."""
    data = [(parts, entry) for parts, entry in found if not is_work(entry.name)]
    kept: _Found = []
    room = MAX_DATA_BYTES
    for parts, entry in sorted(data, key=lambda item: (len(item[0]), item[1].size)):
        if entry.size <= room and len(kept) < MAX_DATA_FILES:
            kept.append((parts, entry))
            room -= entry.size
    return kept


def _wrappers(paths: list[tuple[str, ...]]) -> int:
    """How many leading folders all the paths share."""
    return len(os.path.commonprefix([parts[:-1] for parts in paths]))


def _safe_name(name: str, taken: dict[str, int]) -> str:
    """A name that any disk can hold beside those `taken`, which it joins."""
    stem, suffix = os.path.splitext(_UNSAFE.sub("_", unicodedata.normalize("NFC", name)))
    if len(suffix) > 10:
        stem, suffix = stem + suffix, ""
    stem = stem.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    safe = stem + suffix
    first = safe.casefold()
    while safe.casefold() in taken:
        taken[first] += 1
        safe = f"{stem} ({taken[first]}){suffix}"
    taken[safe.casefold()] = 1
    return safe
