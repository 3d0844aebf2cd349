"""Talking to one child while holding it to its limits. The child's word is never taken for them."""

import marshal
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from grader.sandbox import scratch
from grader.sandbox.protocol import MAX_REPORT_BYTES, REPLY_HEADER, Outcome, Step

_TICK = 0.05  # seconds between looks at a child that keeps us waiting
_CHUNK = 1 << 14
_LIBRARIES_MB = 350  # resident before any student's code runs, with every library preloaded
_MOST_THREADS = 200
_OUR_OWN_WORK = Step("", None, cpu_seconds=300, memory_mb=100_000)
_read_report = msgspec.json.Decoder(Outcome).decode


class Lost(Exception):
    """The child or the server failed, through no fault of the student's."""


class Ended(Exception):
    """The child died, or had to be killed, during a step."""

    def __init__(self, outcome: Outcome, killed_from_outside: bool = False) -> None:
        self.outcome = outcome
        self.killed_from_outside = killed_from_outside


class Connection:
    def __init__(self, channel: socket.socket, folder: Path, end: Callable[[int, bool], int | None]) -> None:
        channel.settimeout(_TICK)
        self.folder = folder
        self.pid = 0
        self.seconds = 0.0  # of CPU time and sleep so far, as last measured
        self._slept = 0.0
        self._channel = channel
        self._end = end
        self._received = b""
        self._process: Any = None
        self._next_look = time.monotonic() + _TICK
        hello = self._trusted_reply()
        self.pid, self.isolation = int(hello.name), hello.message

    def begin(self, most_memory_mb: int, data_names: list[str]) -> None:
        self.send((most_memory_mb, data_names), _OUR_OWN_WORK)
        self._trusted_reply()

    def send(self, message: Any, step: Step) -> None:
        """A child that is gone or not reading is dealt with by the `receive` that follows."""
        data = marshal.dumps(message)
        self._start_clock(step)
        for rest in (memoryview(len(data).to_bytes(8) + data[:_CHUNK]), memoryview(data)[_CHUNK:]):
            while rest:
                try:
                    rest = rest[self._channel.send(rest) :]
                except TimeoutError:
                    self._enforce_limits()
                except ConnectionError:
                    return

    def receive(self, step: Step) -> Outcome:
        self._start_clock(step)
        report, value, after = REPLY_HEADER.unpack(self._take(REPLY_HEADER.size))
        garbled = Outcome("crash", message="wrote to the grader's own channel")
        most_after = step.max_bytes + len(step.inputs or b"")
        if report > MAX_REPORT_BYTES or value > step.max_bytes or after > most_after:
            raise Ended(garbled)
        try:
            outcome = _read_report(self._take(report))
        except (ValueError, RecursionError):
            raise Ended(garbled) from None
        outcome.value, outcome.inputs_after = self._take(value), self._take(after)
        return outcome

    def _trusted_reply(self) -> Outcome:
        try:
            outcome = self.receive(_OUR_OWN_WORK)
        except Ended as ended:
            outcome = ended.outcome
        if outcome.status != "returned":
            raise Lost(outcome.message)
        return outcome

    def _take(self, size: int) -> bytes:
        chunks, have = [self._received], len(self._received)
        while have < size:
            try:
                chunks.append(self._channel.recv(max(_CHUNK, min(size - have, 1 << 20))))
                have += len(chunks[-1])
                if not chunks[-1]:
                    raise self._death()
            except TimeoutError:
                pass
            except ConnectionError:
                raise self._death() from None
            if have < size and time.monotonic() > self._next_look:
                self._enforce_limits()
        cut = len(chunks[-1]) - (have - size)
        chunks[-1], self._received = chunks[-1][:cut], chunks[-1][cut:]
        return b"".join(chunks)

    def _death(self) -> Exception:
        import signal

        status = self._end(self.pid, True)
        if status is None:
            return Lost("the fork server died")
        name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
        message = f"Python exited with status {status}" if status >= 0 else f"Python was killed by {name}"
        return Ended(Outcome("crash", message=message), name in ("SIGKILL", "SIGTERM", "SIGHUP"))

    def _start_clock(self, step: Step) -> None:
        self._step = step
        self._cpu_at_start: float | None = None
        self._cpu = self._asleep = 0.0
        self._started = time.monotonic()

    def _enforce_limits(self) -> None:
        """Time spent waiting for a busy machine is neither CPU time nor sleep, so it is not charged."""
        import psutil

        now, step = time.monotonic(), self._step
        self._next_look = now + _TICK * 0.9
        if now - self._started > 300 + 100 * step.cpu_seconds:
            raise Lost("the machine is too slow or too busy")
        if not self.pid:
            return
        try:
            self._process = self._process or psutil.Process(self.pid)
            with self._process.oneshot():
                cpu, resident = sum(self._process.cpu_times()[:2]), self._process.memory_info().rss
                status, threads = self._process.status(), self._process.num_threads()
        except psutil.Error:
            return  # the channel is about to close
        waiting = status in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        if self._cpu_at_start is None:
            self._cpu_at_start = cpu
        elif cpu == self._cpu and (waiting or not psutil.LINUX):
            self._asleep += _TICK
            self._slept += _TICK
        self._cpu, self.seconds = cpu, cpu + self._slept
        if cpu - self._cpu_at_start > step.cpu_seconds:
            raise Ended(Outcome("time", message=f"ran for more than {step.cpu_seconds:g} s of CPU time"))
        if self._asleep > 2 * step.cpu_seconds + 1:
            raise Ended(Outcome("time", message=f"waited for more than {2 * step.cpu_seconds + 1:g} s"))
        if resident > (step.memory_mb + _LIBRARIES_MB) << 20 or threads > _MOST_THREADS:
            raise Ended(Outcome("memory"))
        if scratch.overfull(self.folder, self.pid):
            raise Ended(Outcome("output", message="wrote too much to disk"))
