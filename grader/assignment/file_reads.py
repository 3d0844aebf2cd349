"""Which files the author's own Python reads, so that a change to one counts as a change of the problem.

Python reports each file that is opened, each folder that is listed and each SQLite database to an audit
hook. Libraries written in C report nothing, so a string in the author's code that names a file counts too.
"""

import contextlib
import functools
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import Any
from urllib.parse import unquote, urlparse

from grader.text import digest

_OWN_PACKAGE = str(Path(__file__).parents[1]) + os.sep
_SYSTEM = (
    "/proc/",
    "/sys/",
    "/dev/",
    "/etc/",
    "/usr/",
    "/lib/",
    sys.prefix + os.sep,
    sys.base_prefix + os.sep,
)
_thread = threading.local()
# A module is imported once, by whichever problem comes first. What it read counts for all who name it.
_read_by_modules: set[str] = set()


class Reads:
    """Several threads may record into one."""

    def __init__(self, course: Path) -> None:
        self._course = os.path.abspath(course)
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._names: set[str] = set()  # in the author's code, any of which may be a module's

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Use it in a thread of its own, so that the only foreign code on the stack is the author's."""
        _listen()
        _thread.reads = self
        try:
            yield
        finally:
            _thread.reads = None

    def paths(self) -> list[str]:
        """From the course's folder. A file that the code wrote itself is no input."""
        modules = {file for name in self._names.copy() if (file := _authors_module(name))}
        read = self._read | modules | (_read_by_modules if modules else set())
        return sorted(os.path.relpath(path, self._course) for path in read - self._written)

    def _on_event(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        target = arguments[0]
        if event == "exec":
            if isinstance(target, CodeType) and _is_authors(target.co_filename):
                self._scan(target)
        elif event == "open":
            if not isinstance(target, int):
                self._note(target, caller, writes=bool(arguments[2] & (os.O_WRONLY | os.O_TRUNC)))
        elif event == "sqlite3.connect":
            name = os.fsdecode(target)
            name = unquote(urlparse(name).path) if name.startswith("file:") else name
            for file in [name, f"{name}-wal"] if name not in ("", ":memory:") else []:
                self._note(file, caller)
        elif not isinstance(target, int) and not _is_importing(
            caller
        ):  # a search for a module lists sys.path
            self._note(target or ".", caller)

    def _scan(self, code: CodeType) -> None:
        self._names.update(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._scan(constant)
            elif isinstance(constant, str) and len(constant) < 300:
                self._names.add(constant)
                if os.path.isfile(constant) and self._may_be_input(path := os.path.abspath(constant)):
                    self._read.add(path)

    def _note(self, name: Any, caller: FrameType, writes: bool = False) -> None:
        path = os.path.abspath(os.fsdecode(name))
        if not self._may_be_input(path):
            return
        authors = [file for file in _files_on_stack(caller) if _is_authors(file)]
        if not authors:
            return
        if _is_importing(caller) and "__pycache__" in path:
            # Python trusts compiled code after an edit of the same size in the same second. This makes it
            # read the source instead.
            raise OSError("The author's modules are compiled afresh.")
        (self._written if writes else self._read).add(path)
        if not writes and (_is_importing(caller) or any(map(os.path.isabs, authors))):
            _read_by_modules.add(path)

    def _may_be_input(self, path: str) -> bool:
        """Libraries keep settings and caches in the system's folders and in hidden ones."""
        if _is_installed(path):
            return False
        inside = (path + os.sep).startswith(self._course + os.sep)
        return inside or not (path.startswith(_SYSTEM) or f"{os.sep}." in path)


def forget_modules() -> None:
    """Have the author's modules imported again, since they may have been edited while this process lived."""
    for name in list(sys.modules) if _read_by_modules else ():
        if _authors_module(name) in _read_by_modules:
            del sys.modules[name]
    _read_by_modules.clear()


def fingerprint(path: Path) -> str:
    """Of a file's content, or of the names in a folder."""
    try:
        if path.is_dir():
            names = (name for name in os.listdir(path) if not name.startswith((".grader-", "__pycache__")))
            return digest("folder", *sorted(names))
        return digest("file", path.read_bytes())
    except OSError:
        return "missing"


@functools.cache
def _listen() -> None:
    events = {"open", "exec", "os.listdir", "os.scandir", "sqlite3.connect"}

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in events and (reads := getattr(_thread, "reads", None)):
            reads._on_event(event, arguments, sys._getframe(1))

    _library_folders()  # this imports, which the hook must not do
    sys.addaudithook(hook)


def _authors_module(name: str) -> str | None:
    """The module's file. Asking for `__file__` itself would wake a module that loads lazily."""
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__") if name != "__main__" else None
    return os.path.abspath(file) if isinstance(file, str) and not _is_installed(file) else None


def _is_authors(file: str) -> bool:
    """Libraries compile code of their own under the name `<string>`."""
    return not (file.startswith(("<frozen ", "<string>")) or _is_installed(file))


def _is_installed(path: str) -> bool:
    return path.startswith(_library_folders()) or "site-packages" in path or "dist-packages" in path


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return (_OWN_PACKAGE, os.path.dirname(os.__file__) + os.sep, sysconfig.get_path("platstdlib") + os.sep)


def _is_importing(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<frozen importlib")


def _files_on_stack(frame: FrameType | None) -> Iterator[str]:
    while frame:
        yield frame.f_code.co_filename
        frame = frame.f_back
