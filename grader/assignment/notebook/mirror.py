"""A temporary copy of the notebook's folder, made of links to the real files until one is written to."""

import contextlib
import os
import shutil
import time
from collections import deque
from pathlib import Path

HIDDEN = (".", "__pycache__")
_MOST_LINKS = 5_000  # after which folders are linked whole: the notebook may lie in a home folder


class Mirror:
    """Names are paths from the notebook's folder."""

    def __init__(self, real: Path, copy: Path, temporary: Path) -> None:
        self.real, self.copy, self.temporary = real, copy, temporary
        self.began = copy.stat().st_mtime

    def fill(self) -> None:
        folders, links = deque([Path()]), 0
        while folders:
            folder = folders.popleft()
            if links > _MOST_LINKS:
                with contextlib.suppress(OSError):
                    os.symlink(self.real / folder, self.copy / folder, target_is_directory=True)
                continue
            (self.copy / folder).mkdir(exist_ok=True)
            for path in self._entries(self.real / folder):
                links += 1
                if os.path.isdir(path):
                    folders.append(folder / path.name)
                else:
                    _link(path, self.copy / folder / path.name)

    def _entries(self, folder: Path) -> list[Path]:
        with contextlib.suppress(OSError):
            names = sorted(os.listdir(folder))
            if "pyvenv.cfg" not in names and "conda-meta" not in names and folder != self.temporary:
                return [folder / name for name in names if not name.startswith(HIDDEN)]
        return []

    def bring_in(self, name: str) -> None:
        """The copy starts without what lies outside the folder, as ../data/rides.csv does."""
        copied = Path(os.path.normpath(self.copy / name))
        is_wanted = name.startswith("../") and copied.is_relative_to(self.temporary)
        if is_wanted and (self.real / name).is_file() and not copied.exists():
            copied.parent.mkdir(parents=True, exist_ok=True)
            _link((self.real / name).resolve(), copied)

    def prepare_to_write(self, name: str) -> None:
        copied = self.copy / name
        if not copied.parent.resolve().is_relative_to(self.temporary):
            raise PermissionError(f"{name} is one of the course's own files")
        if copied.is_symlink():
            real = copied.resolve()
            copied.unlink()
            shutil.copy2(real, copied)

    def is_original(self, name: str) -> bool:
        """A file that the notebook has written is no data, and may well be an answer."""
        real, copied = self.real / name, self.copy / name
        if not (real.is_file() and copied.is_file()):
            return False
        changed = real.stat().st_mtime
        return copied.stat().st_mtime == changed and not self.began <= changed <= time.time()


def _link(real: Path, copied: Path) -> None:
    try:
        os.symlink(real, copied)
    except OSError:  # Windows keeps links for administrators
        with contextlib.suppress(OSError):
            shutil.copy2(real, copied)
