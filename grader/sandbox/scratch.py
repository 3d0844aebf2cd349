"""Scratch folders: made, filled, measured and removed, whatever a student left in them."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from grader.sandbox.protocol import MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES

_PREFIX = "grader-scratch-"


def make_root() -> Path:
    """A folder for one run. Those of runs that were killed outright are removed on the way."""
    for old in Path(tempfile.gettempdir()).glob(_PREFIX + "*"):
        import psutil

        if (owner := re.match(_PREFIX + r"(\d+)-", old.name)) and not psutil.pid_exists(int(owner[1])):
            remove(old)
    return Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-")).resolve()


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for typed, content in files.items():
        name = os.fsdecode(typed.encode())  # the child reads names as UTF-8
        # A name that this system cannot hold, or that is both a file and a folder, is left out.
        with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError, ValueError):
            if len(max(typed.encode().split(b"/"), key=len)) < 256 and len(name) < 900:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)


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
