"""Measuring a child from outside. Its own word is never taken for a limit."""

import mmap
import sys
import time
from pathlib import Path
from typing import Any

from grader.sandbox import scratch
from grader.sandbox.protocol import MAX_THREADS, Outcome

TICK = 0.05  # seconds between looks at a child that keeps us waiting
_MAPPED_LIBRARIES = 400 << 20  # resident, but not counted in the limit that Linux itself enforces


class Lost(Exception):
    """The child or the server failed, through no fault of the student's."""


class Meter:
    """Time spent waiting for a busy machine is neither CPU time nor sleep, so it is not charged."""

    def __init__(self, pid: int, folder: Path | None) -> None:
        self.pid, self.folder = pid, folder  # no folder, if the child cannot write
        self.memory_limit = 1 << 60
        self._process: Any = None
        self.start(0)

    def start(self, cpu_seconds: float) -> None:
        self._allowed = cpu_seconds
        self._cpu_at_start: float | None = None
        self._cpu = self._asleep = 0.0
        self.seconds = 0.0  # of CPU time and sleep since then
        self._started = self._last_look = time.monotonic()

    def memory(self) -> int:
        """In bytes, counted as the limit is."""
        if sys.platform != "linux":
            return self._found().memory_info().rss
        with open(f"/proc/{self.pid}/statm", "rb", buffering=0) as sizes:
            return int(sizes.read(200).split()[5]) * mmap.PAGESIZE

    def past_a_limit(self) -> Outcome | None:
        import psutil

        now = time.monotonic()
        if now - self._last_look < TICK * 0.9:
            return None
        self._last_look = now
        if now - self._started > 300 + 100 * self._allowed:
            raise Lost("the machine is too slow or too busy")
        if not self.pid:
            return None
        try:
            with (process := self._found()).oneshot():
                cpu, resident = sum(process.cpu_times()[:2]), process.memory_info().rss
                status, threads = process.status(), process.num_threads()
        except psutil.Error:
            return None  # the channel is about to close
        waiting = status in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        if self._cpu_at_start is None:
            self._cpu_at_start = cpu
        elif cpu == self._cpu and (waiting or not psutil.LINUX):
            self._asleep += TICK
        self._cpu, self.seconds = cpu, cpu - self._cpu_at_start + self._asleep
        if cpu - self._cpu_at_start > self._allowed:
            return Outcome("time", message=f"ran for more than {self._allowed:g} s of CPU time")
        if self._asleep > 2 * self._allowed + 1:
            return Outcome("time", message=f"waited for more than {2 * self._allowed + 1:g} s")
        if resident > self.memory_limit + _MAPPED_LIBRARIES:
            return Outcome("memory")
        if threads > MAX_THREADS + 2:  # its main thread, and ours where there is no PDEATHSIG
            return Outcome("memory", message=f"started over {MAX_THREADS} threads")
        if self.folder and scratch.overfull(self.folder, self.pid):
            return Outcome("output", message="wrote too much to disk")
        return None

    def _found(self) -> Any:
        import psutil

        self._process = self._process or psutil.Process(self.pid)
        return self._process
