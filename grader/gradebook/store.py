"""What a results folder keeps, under `store/`. Everything else in the folder is rendered from it.

store/findings/ID.json   one student's Record
store/work/DIGEST        a submitted file, kept once however many students handed it in
store/typed-marks.json   which answers the marks that were typed into marks.csv were given to
store/published.json     what the reports were last written from
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from grader.errors import UsageError
from grader.gradebook.findings import Record
from grader.gradebook.typed_marks import TypedMarks
from grader.submissions.submission import Files
from grader.text import digest, file_name, write_atomically

FORMAT = 2


class Damaged(UsageError):
    """A stored file is not as we wrote it."""


class Published(msgspec.Struct):
    roster: str | None = None  # a hash of the roster that the last run used; None if it did not finish
    seals: dict[str, str] = {}  # by student, so that a missing, damaged or outdated report is written again
    absent: set[str] = set()  # the stems of the reports that have no record behind them
    run: int = 0  # when the last one began, which tells it from any other


class _Sealed(msgspec.Struct):
    format: int
    checksum: str = ""
    content: msgspec.Raw = msgspec.Raw()


class Store:
    def __init__(self, out: Path) -> None:
        self.out, self._folder = out, out / "store"
        self._typed_marks, self._published = (
            self._folder / "typed-marks.json",
            self._folder / "published.json",
        )

    @contextlib.contextmanager
    def locked(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Writers take turns. The system drops the lock of one that is killed."""
        import filelock

        for folder in self._folders():
            folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.out / ".lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def claim(self, title: str, config: Path) -> None:
        """Refuse another course's results. Ours may have changed its title or its place, but not both."""
        ours, mark = {f"title {title!a}", f"config {str(config.resolve())!a}"}, self.out / ".course"
        theirs = mark.read_text(errors="replace").splitlines() if mark.exists() else ours
        if ours.isdisjoint(theirs) and any(self.out.glob("staff/*.json")):
            raise UsageError(
                f"{self.out} holds the results of another course. Pass another --out. "
                f"Is it this course after all? Then {mark} is wrong. Delete it."
            )
        write_atomically(mark, "\n".join(sorted(ours)))

    def path_of(self, student: str) -> Path:
        return self._folder / "findings" / f"{file_name(student)}.json"

    def records(self) -> tuple[dict[str, Record], list[Path]]:
        """By student, and the files that are damaged."""
        records, damaged = {}, []
        for path in sorted(self._folder.glob("findings/*.json")):
            try:
                record = _load(path, Record)
                records[record.student] = record
            except Damaged:
                damaged.append(path)
        return records, damaged

    def save(self, record: Record) -> Record:
        """Gives the record as later runs will read it, with 1 as 1.0, so that all write the same reports."""
        return msgspec.json.decode(_save(self.path_of(record.student), record), type=Record)

    def keep_files(self, files: Files, contents: dict[str, str]) -> None:
        """Keep a copy of a submission, or mend the one that there is."""
        for name, kept_as in contents.items():
            path = self._folder / "work" / kept_as
            if not path.exists() or path.read_bytes() != files[name]:
                write_atomically(path, files[name])

    def files_of(self, record: Record) -> Files:
        files = {}
        for name, kept_as in record.contents.items():
            path = self._folder / "work" / kept_as
            if not path.is_file() or digest(content := path.read_bytes()) != kept_as:
                raise Damaged(f"{path} is damaged or missing. Grade the work of {record.student} again.")
            files[name] = content
        return files

    def typed_marks(self) -> dict[str, TypedMarks]:
        try:
            return _load(self._typed_marks, dict[str, TypedMarks]) if self._typed_marks.exists() else {}
        except Damaged as error:
            raise Damaged(
                f"{error} Delete it: the marks stay, and count as given to today's answers."
            ) from None

    def save_typed_marks(self, typed: dict[str, TypedMarks]) -> None:
        _save(self._typed_marks, typed)

    def published(self) -> Published:
        with contextlib.suppress(Damaged, FileNotFoundError):
            return _load(self._published, Published)
        return Published()

    def save_published(self, published: Published) -> None:
        _save(self._published, published)

    def last_change(self) -> tuple[int, ...]:
        """Differs once any process has saved a record or noted a typed mark."""
        paths = [self._folder / "findings", self._typed_marks]
        return tuple(path.stat().st_mtime_ns for path in paths if path.exists())

    def tidy(self, records: Iterable[Record]) -> None:
        """Remove what killed runs left, and the files of work that has been replaced."""
        needed = {kept_as for record in records for kept_as in record.contents.values()}
        for name in set(os.listdir(self._folder / "work")) - needed:
            (self._folder / "work" / name).unlink()
        for folder in self._folders():
            for partial in folder.glob(".*.part"):
                partial.unlink()

    def _folders(self) -> list[Path]:
        inside = ("students", "staff", "store", "store/findings", "store/work")
        return [self.out, *(self.out / name for name in inside)]


def _save(path: Path, value: object) -> bytes:
    content = msgspec.json.encode(value)
    write_atomically(path, msgspec.json.encode(_Sealed(FORMAT, digest(content), msgspec.Raw(content))))
    return content


def _load(path: Path, kind: Any) -> Any:
    with contextlib.suppress(ValueError):
        sealed = msgspec.json.decode(path.read_bytes(), type=_Sealed)
        if sealed.format > FORMAT:
            raise UsageError(f"{path} was written by a newer grader. Upgrade, or pass another --out.")
        if sealed.checksum == digest(bytes(sealed.content)):
            return msgspec.json.decode(sealed.content, type=kind)
    raise Damaged(f"{path} is damaged.")
