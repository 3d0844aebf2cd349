"""Running a piece of a student's code, and describing what happened."""

import errno
import io
import sys
import time
import traceback
from types import TracebackType

from grader.sandbox.child import memory, watch
from grader.sandbox.protocol import Outcome
from grader.text import shorten

_SHOWN = 1000  # characters of what was printed


class Printed(io.TextIOBase):
    """Takes the place of standard output, as Jupyter's stream does. It keeps only the start."""

    encoding = "utf-8"

    def __init__(self, most: int) -> None:
        self.most, self.size = most, 0
        self.parts: list[str] = []

    def write(self, text: str) -> int:
        if self.size < self.most:
            self.parts.append(str.__getitem__(text, slice(self.most)))
        self.size += len(text)
        return len(text)

    def close(self) -> None:
        pass

    def text(self) -> str:
        return "".join(self.parts)


class Observed:
    """A `with` block whose exception, output, library calls and cost are written into `outcome`."""

    def __init__(self, keep_printed: int = _SHOWN + 1) -> None:
        self.outcome = Outcome()
        self.printed = Printed(keep_printed)

    def __enter__(self) -> "Observed":
        self._streams = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self.printed, Printed(0)
        self._started = time.process_time()
        watch.seen.clear()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        outcome = self.outcome
        outcome.calls = outcome.calls if outcome.value else sorted(watch.seen)
        if error is not None:
            _describe(error, outcome)
        sys.stdout, sys.stderr = self._streams
        outcome.seconds, outcome.peak_mb = time.process_time() - self._started, memory.peak_mb()
        if self.printed.size:
            outcome.printed = shorten(self.printed.text(), _SHOWN)
        return True


def _describe(error: BaseException, outcome: Outcome) -> None:
    outcome.status = "memory" if isinstance(error, MemoryError) else "raised"
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        outcome.status = "output"
    outcome.error = [shorten(kind.__name__, 80) for kind in type(error).__mro__[:-1]][:20]
    stack = list(traceback.walk_tb(error.__traceback__))
    frames = [(watch.file_of(frame), line or 0) for frame, line in stack if watch.is_students(frame)]
    outcome.frames = list(dict.fromkeys(reversed(frames)))[:8][::-1]
    files = [
        frame.f_code.co_filename for frame, _ in stack if frame.f_globals.get("__package__") != __package__
    ]
    outcome.in_library = bool(frames) and "-packages" in files[-1]
    try:
        outcome.message, outcome.name = shorten(str(error), 500), shorten(_subject(error), 500)
    except Exception:  # the student's own __str__ may raise
        outcome.message = ""
    error.__traceback__ = None  # frees what a MemoryError's frames hold


def _subject(error: BaseException) -> str:
    if isinstance(error, ImportError) and isinstance(error.__context__, ImportError) and not error.name:
        error = error.__context__  # pandas words its own error for an optional library
    if isinstance(error, (NameError, ImportError)):
        return error.name or ""
    return str(error.filename or "") if isinstance(error, OSError) else ""
