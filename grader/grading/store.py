"""The results folder. `staff/<id>.json` is the record; all else in it is rendered from those."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.records import FORMAT, Result
from grader.text import file_name, write_atomically

_decode = msgspec.json.Decoder(Result).decode


class _Versioned(msgspec.Struct):
    format: int


@contextlib.contextmanager
def locked(out: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """A second run on the same folder waits its turn. The system drops the lock of one that is killed."""
    import filelock

    folders = (out, out / "students", out / "staff")
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(out / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        on_wait()
        lock.acquire()
    try:
        for folder in folders:
            for partial in folder.glob(".*.part"):
                partial.unlink()
        yield
    finally:
        lock.release()


def claim(out: Path, title: str, config: Path) -> None:
    """A course may be renamed or moved. One that is both is another course, and would replace these marks."""
    ours, mark = {f"title {title!a}", f"config {str(config.resolve())!a}"}, out / ".course"
    if mark.exists() and ours.isdisjoint(mark.read_text().splitlines()) and any(out.glob("staff/*.json")):
        raise UsageError(f"{out} holds the results of another course. Pass another --out.")
    write_atomically(mark, "\n".join(sorted(ours)))


def load_results(out: Path) -> list[Result]:
    """A record that a power cut left damaged is passed over, so its student is graded again."""
    results = []
    for path in sorted((out / "staff").glob("*.json")):
        data = path.read_bytes()
        with contextlib.suppress(ValueError):
            if msgspec.json.decode(data, type=_Versioned).format > FORMAT:
                raise UsageError(f"{path} was written by a newer grader. Upgrade, or pass another --out.")
            results.append(_decode(data))
    return results


def save_result(out: Path, result: Result) -> None:
    write_atomically(out / "staff" / f"{file_name(result.student)}.json", msgspec.json.encode(result))


def forget(out: Path, student: str) -> None:
    for name in _files_of(student):
        (out / name).unlink(missing_ok=True)


def completeness(out: Path) -> Callable[[str], bool]:
    """Tells whether a student's files were all there when this was called."""
    present = {f"{folder}/{name}" for folder in ("students", "staff") for name in os.listdir(out / folder)}
    return lambda student: present.issuperset(_files_of(student))


def _files_of(student: str) -> list[str]:
    return [
        f"{folder}/{file_name(student)}.{kind}"
        for folder in ("students", "staff")
        for kind in ("json", "html")
    ]
