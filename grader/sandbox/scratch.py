"""Scratch folders: made, filled, measured and removed, whatever a student left in them."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.sandbox.protocol import MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES

_PREFIX = "grader-scratch-"
_UNTOUCHED = 10**18  # the time on the files that we write; a child cannot set a time, so any write shows
_SNAPSHOT_BYTES = 20_000_000
Snapshot = dict[str, bytes | None]  # by path; None is a folder


def make_root() -> Path:
    """A folder for one run. Those of runs that were killed outright are removed on the way."""
    for old in Path(tempfile.gettempdir()).glob(_PREFIX + "*"):
        import psutil

        if (owner := re.match(_PREFIX + r"(\d+)-", old.name)) and not psutil.pid_exists(int(owner[1])):
            remove(old)
    return Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-")).resolve()


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        # A name that this system cannot hold, or that is both a file and a folder, is left out.
        with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError, ValueError):
            if len(max(name.encode().split(b"/"), key=len)) < 256 and len(name) < 900:
                os.utime(_write(folder, name, content), ns=(_UNTOUCHED, _UNTOUCHED))


def snapshot(folder: Path, files: Mapping[str, bytes]) -> Snapshot | None:
    """What the folder holds, having been filled with `files`. There is none if that is too much to keep."""
    found: Snapshot = {}
    room = _SNAPSHOT_BYTES
    try:
        for name, entry in _entries(folder):
            if entry.is_dir():
                found[name] = None
            elif entry.stat().st_mtime_ns == _UNTOUCHED and name in files:
                found[name] = files[name]
            elif (room := room - entry.stat().st_size - 10_000) < 0:
                return None
            else:
                found[name] = Path(entry).read_bytes()
    except (OSError, RecursionError):
        return None
    return found


def restore(folder: Path, wanted: Snapshot, files: Mapping[str, bytes]) -> None:
    """Undo what was written since the snapshot. Files are rewritten in place, since they may be open."""
    missing = dict(wanted)
    for name, entry in _entries(folder):
        if name not in wanted or entry.is_dir() != (wanted[name] is None):
            remove(Path(entry)) if entry.is_dir() else os.unlink(entry)
        elif entry.is_dir() or (entry.stat().st_mtime_ns == _UNTOUCHED and wanted[name] is files.get(name)):
            del missing[name]
    for name, content in missing.items():
        _write(folder, name, content)


def _entries(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """A folder comes before its contents, and is not entered if it has been removed by then."""
    for entry in list(os.scandir(folder)):
        yield (name := prefix + os.fsencode(entry.name).decode(errors="surrogateescape")), entry
        if entry.is_dir() and os.path.isdir(entry):
            yield from _entries(entry.path, f"{name}/")


def _write(folder: Path, name: str, content: bytes | None) -> Path:
    path = folder / os.fsdecode(name.encode(errors="surrogateescape"))  # the child reads names as UTF-8
    (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
    if content is not None:
        path.write_bytes(content)
    if sys.platform == "linux" and (owner := folder.stat().st_uid) != os.geteuid():  # the child is that user
        for made in [path, *path.parents][: name.count("/") + 1]:
            os.chown(made, owner, owner)
    return path


def empty(folder: Path) -> None:
    """Deep trees are lifted level by level, since recursion and long paths both have limits."""
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for inner in list(os.scandir(entry)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner, 0o700)
                os.rename(inner, folder / os.urandom(12).hex())
            os.rmdir(entry)


def remove(folder: Path) -> None:
    for _ in range(3):  # a dying child may still be writing
        with contextlib.suppress(OSError):
            if not folder.is_symlink():
                empty(folder)
                folder.rmdir()
            return


def remove_strays(folder: Path) -> None:
    """A child that is only another user can also write to the machine's shared temporary folders."""
    user = folder.stat().st_uid
    for shared in {"/tmp", "/var/tmp", "/dev/shm", "/run/lock", tempfile.gettempdir()}:
        for stray in Path(shared).glob("*"):
            with contextlib.suppress(OSError):
                if user >= 40_000 and stray.lstat().st_uid == user:
                    remove(stray) if stray.is_dir() else stray.unlink()


def overfull(folder: Path, pid: int) -> bool:
    """Whether the child keeps too much on disk, files that are deleted but still open included."""
    sizes: dict[int, int] = {}
    pending = [str(folder), f"/proc/{pid}/fd"]
    while pending and len(sizes) <= MAX_SCRATCH_FILES:
        with contextlib.suppress(OSError):
            for entry in os.scandir(pending.pop()):
                found = entry.stat()
                if not entry.is_symlink() or not found.st_nlink:
                    sizes[found.st_ino or len(sizes)] = found.st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return len(sizes) > MAX_SCRATCH_FILES or sum(sizes.values()) > MAX_SCRATCH_BYTES


def disk_is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < MAX_SCRATCH_BYTES
