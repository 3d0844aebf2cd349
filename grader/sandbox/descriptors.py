"""The files that a process has open. A forked copy must open them again, or the two would share positions."""

import os
import stat

OpenFile = tuple[int, str, int]  # descriptor, path and flags


def open_files(pid: int) -> tuple[list[OpenFile], int]:
    """The ordinary files, and how many other descriptors there are. Standard streams are left out."""
    files, others = [], 0
    for name in os.listdir(f"/proc/{pid}/fd"):
        link = f"/proc/{pid}/fd/{name}"
        try:
            found = os.stat(link)
        except FileNotFoundError:  # the listing's own descriptor
            continue
        if int(name) <= 2 and stat.S_ISCHR(found.st_mode):
            continue
        if stat.S_ISREG(found.st_mode) and found.st_nlink:
            with open(f"/proc/{pid}/fdinfo/{name}", "rb") as info:
                flags = int(info.read().split()[3], 8)
            files.append((int(name), os.readlink(link), flags))
        else:
            others += 1
    return files, others


def positions(files: list[OpenFile]) -> list[int]:
    return [os.lseek(descriptor, 0, os.SEEK_CUR) for descriptor, _, _ in files]


def reopen(files: list[OpenFile], at: list[int]) -> None:
    for (descriptor, path, flags), position in zip(files, at, strict=True):
        fresh = os.open(path, flags)
        os.lseek(fresh, position, os.SEEK_SET)
        os.dup2(fresh, descriptor)
        os.close(fresh)
