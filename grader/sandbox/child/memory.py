"""The limits that a child sets on itself. The grader also watches its memory from outside."""

import contextlib
import ctypes
import sys
import threading

from grader.sandbox.protocol import MAX_FILE_BYTES, MAX_THREADS

_STACK = 8 << 20  # of a thread; nearly all of it is never touched, yet Linux counts it
_RESERVED = 1 << 40  # address space, which libraries reserve freely and never use
_limit = _stacks = _at_start_mb = 0


def begin(most: int) -> None:
    global _at_start_mb
    _at_start_mb = peak_mb()
    _set("RLIMIT_FSIZE", MAX_FILE_BYTES, MAX_FILE_BYTES)
    _set("RLIMIT_AS", most + _RESERVED, most + _RESERVED)
    _set("RLIMIT_DATA", most, most + (MAX_THREADS + 10) * _STACK)
    threading.stack_size(_STACK)
    start = threading.Thread.start

    def start_with_room(thread: threading.Thread) -> None:
        global _stacks
        _stacks = max(_stacks, min(threading.active_count(), MAX_THREADS + 1))
        limit(_limit)
        if threading.active_count() > MAX_THREADS:
            raise MemoryError(f"started over {MAX_THREADS} threads")
        start(thread)

    threading.Thread.start = start_with_room  # type: ignore[method-assign, assignment]


def limit(size: int) -> None:
    global _limit
    _limit = size
    _set("RLIMIT_DATA", size + _stacks * _STACK)


def trim() -> None:
    with contextlib.suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


if sys.platform == "win32":

    def peak_mb() -> int:
        return 0

    def _set(name: str, soft: int, hard: int | None = None) -> None:
        pass

else:
    import resource

    def peak_mb() -> int:
        """The most that was resident, beyond what the libraries take."""
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return max(0, (peak >> (20 if sys.platform == "darwin" else 10)) - _at_start_mb)

    def _set(name: str, soft: int, hard: int | None = None) -> None:
        if sys.platform == "linux" or name == "RLIMIT_FSIZE":
            which = getattr(resource, name)
            with contextlib.suppress(ValueError):  # the machine's own limit is lower
                resource.setrlimit(which, (soft, hard or resource.getrlimit(which)[1]))
