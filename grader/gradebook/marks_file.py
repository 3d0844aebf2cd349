"""Reading and writing marks.csv while other markers, and a spreadsheet, use it too.

Writers take turns under a lock, and each starts from the file as it is on disk. A spreadsheet takes no
lock, and may save a copy from before our last marks. So each save is logged first and the file names the
last save that it holds: what a file lacks is put back, unless staff have changed the same mark.
"""

import contextlib
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.deadlines import Deadline
from grader.gradebook.decisions import Decisions, Students
from grader.gradebook.history import Change, History, Save
from grader.gradebook.marks import Mark
from grader.gradebook.marks_table import MarksTable
from grader.lms.roster import Roster, staff_file
from grader.text import plural, shorten

LOCK = ".marks.lock"
Answer = tuple[str, str]  # a student's id, or `group:NAME`, and a problem's id, or WHOLE


class Conflict(UsageError):
    """Somebody else changed a mark after this marker saw it. Nothing was saved."""


class MarksFile:
    def __init__(
        self, folder: Path, points: dict[str, float], deadline: Deadline, roster: Roster | None
    ) -> None:
        self.path = staff_file(folder, "marks") or folder / "marks.csv"
        self.history = History(folder)
        self.messages: list[str] = []  # for staff, about marks that had to be put back
        self._points, self._deadline, self._students = points, deadline, Students(roster)
        self._loaded: tuple[bytes | None, MarksTable, Decisions] | None = None

    def read(self) -> Decisions:
        """The decisions as they stand. The same object is given for as long as the file does not change."""
        _, table, decisions = self._load()
        if not self._missing_saves(table):
            return decisions
        with locked(self.path.parent):
            self._restore()
            return self._load()[2]

    def write(self, marks: dict[Answer, Mark], expected: dict[Answer, Mark] | None = None) -> list[Change]:
        """Save all of the marks or none. `Mark()` removes one. `expected` is what this marker last saw."""
        with locked(self.path.parent):
            self._restore()
            decisions = self._load()[2]
            for (student, problem), seen in (expected or {}).items():
                now = decisions.own_mark(student, problem)
                if not alike(now, seen):
                    who = shorten(now.marker or "Somebody", 60)
                    raise Conflict(f"{who} has changed the mark of {shorten(student, 60)} meanwhile.")
            changes = [Change(*answer, decisions.own_mark(*answer), mark) for answer, mark in marks.items()]
            self._save(changes)
        return changes

    def _load(self) -> tuple[bytes | None, MarksTable, Decisions]:
        data = self._on_disk()
        if self._loaded is None or self._loaded[0] != data:
            table = MarksTable(self.path, self._points, self._deadline)
            self._loaded = data, table, Decisions(self.path, table.rows(), self._students)
        return self._loaded

    def _on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def _missing_saves(self, table: MarksTable) -> list[Save]:
        """Deleting marks.csv withdraws every mark, so a missing file lacks nothing."""
        return [save for save in self.history.saves() if save.number > table.last_save and self.path.exists()]

    def _restore(self) -> None:
        _, table, decisions = self._load()
        if not (saves := self._missing_saves(table)):
            return
        lost: dict[Answer, list[Change]] = {}
        for change in (change for save in saves for change in save.changes):
            lost.setdefault((change.student, change.problem), []).append(change)
        changes = []
        for (student, problem), made in lost.items():
            now, ours = decisions.own_mark(student, problem), made[-1].after
            if alike(now, ours):
                continue
            most = self._points.get(problem, -1) if problem else sum(self._points.values())
            if any(alike(now, change.before) for change in made) and (ours.score or 0) <= round(most, 4):
                changes.append(Change(student, problem, now, ours))
            else:
                self.messages.append(
                    f"{self.path} and {self.history.path.name} differ on {problem or 'the total'} of "
                    f"{shorten(student, 60)}. {self.path.name} stands."
                )
        self._save(changes)
        if changes:
            self.messages.append(
                f"{self.path} was saved from an older copy, so {plural(len(changes), 'mark')} went back in "
                f"from {self.history.path.name}. Open it again before you edit it."
            )

    def _save(self, changes: list[Change]) -> None:
        data, table, decisions = self._load()
        self._loaded = None  # until the table in memory is the one on disk again
        for change in changes:
            try:
                table.put(change.student, change.problem, change.after, decisions.means(change.student))
            except ValueError as error:
                raise UsageError(
                    f"The mark of {shorten(change.student, 60)} was not saved: {error}"
                ) from None
        decisions = Decisions(self.path, table.rows(), self._students)
        number = max([table.last_save, *(save.number for save in self.history.saves()[-1:])]) + 1
        self.history.append(Save(number, datetime.now(UTC), changes))
        content, partial = table.encoded(number), self.path.with_name(f".{self.path.name}.part")
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if self._on_disk() == data:
            if data is not None:
                partial.chmod(self.path.stat().st_mode)
            partial.replace(self.path.resolve())
            self._loaded = content, table, decisions
        else:  # a spreadsheet saved in this very moment, so the log carries our marks over to its file
            partial.unlink()
            self._restore()


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    import filelock

    with filelock.FileLock(folder / LOCK):
        yield


def alike(first: Mark, second: Mark) -> bool:
    return replace(first, marker=second.marker, marked_on=second.marked_on) == second
