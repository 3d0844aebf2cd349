"""The log of every mark that the grader wrote to marks.csv, so that replacing the file loses none."""

import contextlib
import os
from datetime import datetime
from pathlib import Path

import msgspec

from grader.gradebook.marks import Mark

FILE = "marks-history.jsonl"  # beside marks.csv


class Change(msgspec.Struct, frozen=True):
    student: str
    problem: str
    before: Mark
    after: Mark


class Save(msgspec.Struct, frozen=True):
    """One line of the log."""

    number: int  # marks.csv records the last one that it holds
    time: datetime
    changes: list[Change]


class History:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._data = b""
        self._saves: list[Save] = []

    def saves(self) -> list[Save]:
        """A line that a killed process left unfinished never reached marks.csv, and is passed over."""
        data = self.path.read_bytes() if self.path.exists() else b""
        if not data.startswith(self._data):
            self._data, self._saves = b"", []
        for line in data[len(self._data) :].splitlines():
            with contextlib.suppress(ValueError):
                self._saves.append(msgspec.json.decode(line, type=Save))
        self._data = data
        return self._saves

    def append(self, save: Save) -> None:
        self.saves()
        unfinished = self._data and not self._data.endswith(b"\n")
        with self.path.open("ab") as file:
            file.write((b"\n" if unfinished else b"") + msgspec.json.encode(save) + b"\n")
            file.flush()
            os.fsync(file.fileno())
