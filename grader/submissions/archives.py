"""Folders and zips as one kind of tree. Nothing is listed or read until it is asked for."""

from __future__ import annotations

import io
import os
import stat
import threading
import weakref
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from grader.submissions.submission import Refused
from grader.text import shorten

MB = 1_000_000
MAX_ZIP_INDEX = 32 * MB  # about 250,000 names
MAX_ZIP_IN_ZIP = 500 * MB  # it has to be held in memory
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)

_Members = list[tuple[str, zipfile.ZipInfo]]  # by path below some folder of a zip


@dataclass(frozen=True, slots=True)
class Entry:
    """A file has `read` and a folder has `children`. A link or a device has neither."""

    name: str
    size: int = 0
    read: Callable[[], bytes] | None = None
    children: Callable[[], list[Entry]] | None = None
    path: str = ""  # empty inside a zip
    members: int = 1  # how many names in a zip's index it stands for

    @property
    def suffix(self) -> str:
        return "" if self.children else os.path.splitext(self.name)[1].lower()

    @property
    def stem(self) -> str:
        return self.name if self.children else os.path.splitext(self.name)[0]

    @property
    def is_zip(self) -> bool:
        return self.read is not None and self.suffix == ".zip"


def entry_at(path: Path) -> Entry:
    """The path that the user named. It alone may be a link."""
    with _refusing(str(path)):
        return _on_disk(os.path.basename(os.path.abspath(path)), str(path), path.stat())


def contents(entry: Entry) -> list[Entry]:
    """What a folder or a zip holds, by name."""
    if entry.children:
        return entry.children()
    if not (entry.read and entry.is_zip):
        return []
    if not entry.path and entry.size > MAX_ZIP_IN_ZIP:
        raise Refused(f"{shorten(entry.name)} is over {MAX_ZIP_IN_ZIP // MB} MB. Zip only your code.")
    with _refusing(entry.name):
        archive = _Archive(io.FileIO(entry.path) if entry.path else io.BytesIO(entry.read()))
    return archive.list(archive.members())


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"{shorten(name)} cannot be read ({error.strerror or 'it is damaged'}).") from None
    except _DAMAGE:
        raise Refused(f"{shorten(name)} is damaged, or its zip is. Zip the work again.") from None


def _on_disk(name: str, path: str, status: os.stat_result) -> Entry:
    name = os.fsencode(name).decode(errors="backslashreplace")  # the same in any locale, and always text
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, children=partial(_list_folder, name, path), path=path)
    if stat.S_ISREG(status.st_mode):
        return Entry(name, status.st_size, partial(_read_file, name, path), path=path)
    return Entry(name)


def _list_folder(name: str, path: str) -> list[Entry]:
    with _refusing(name), os.scandir(path) as found:
        entries = [_on_disk(item.name, item.path, item.stat(follow_symlinks=False)) for item in found]
    return sorted(entries, key=lambda entry: entry.name)


def _read_file(name: str, path: str) -> bytes:
    with _refusing(name), open(path, "rb") as file:
        return file.read()


class _ShortReads(io.BufferedReader):
    """zipfile loads a zip's whole index in one read, and nothing else in a long one."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > MAX_ZIP_INDEX:
            raise Refused(f"A zip may list {MAX_ZIP_INDEX // MB} MB of file names. Zip fewer files.")
        return super().read(size)


class _Archive:
    """An open zip, which closes when the last of its entries is dropped."""

    def __init__(self, raw: Any) -> None:
        file = _ShortReads(raw)
        weakref.finalize(self, file.close)
        self._zip = zipfile.ZipFile(file)
        self._lock = threading.Lock()

    def members(self) -> _Members:
        return [(_member_path(info), info) for info in self._zip.infolist()]

    def list(self, members: _Members) -> list[Entry]:
        entries = []
        folders: dict[str, _Members] = defaultdict(list)
        for path, info in members:
            name, slash, rest = path.partition("/")
            if slash:
                folders[name].append((rest, info))
            elif name and stat.S_ISLNK(info.external_attr >> 16):
                entries.append(Entry(name))
            elif name:
                entries.append(Entry(name, info.file_size, partial(self._read, name, info)))
        for name, inside in folders.items():
            entries.append(Entry(name, children=partial(self.list, inside), members=len(inside)))
        return sorted(entries, key=lambda entry: entry.name)

    def _read(self, name: str, info: zipfile.ZipInfo) -> bytes:
        if info.flag_bits & _ENCRYPTED:
            raise Refused(f"{shorten(name)} is in a zip with a password. Zip it without one.")
        # zipfile cannot bound the memory that the other methods unpack into.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"{shorten(name)} is compressed in an unusual way. Make an ordinary zip.")
        with self._lock, _refusing(name), self._zip.open(info) as member:
            return b"".join(iter(partial(member.read, MB), b""))


def _member_path(info: zipfile.ZipInfo) -> str:
    """A path that stays inside the zip. A folder's ends with a slash."""
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without setting the flag
            name = name.encode("cp437").decode()
    *folders, last = name.replace("\\", "/").split("/")
    return "/".join([*(folder for folder in folders if folder not in ("", ".", "..")), last])
