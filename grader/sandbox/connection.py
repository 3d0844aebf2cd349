"""Talking to one child, while holding it to its limits."""

import contextlib
import os
import signal
import socket
import struct
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from grader.sandbox import descriptors
from grader.sandbox.meter import TICK, Lost, Meter
from grader.sandbox.protocol import (
    MAX_REPORT_BYTES,
    REPLY_HEADER,
    Begin,
    Fork,
    Hello,
    LimitMemory,
    Outcome,
    frame,
)

if TYPE_CHECKING:
    from grader.sandbox.gate import Gate

_CHUNK = 1 << 15
_BATCH = 60_000  # bytes; a socket holds this much, so sending never waits for a child that waits for us
_OUR_OWN_SECONDS = 300
_FORK_SECONDS = 10
_DECODERS: dict[type, Any] = {shape: msgspec.json.Decoder(shape).decode for shape in (Hello, Outcome)}
_Result = TypeVar("_Result")
_Report = TypeVar("_Report", Hello, Outcome)


class Request(NamedTuple):
    """A message for a child, and the limits on answering it."""

    message: bytes  # framed
    cpu_seconds: float
    memory: int  # bytes, beyond what the process held when the limits were set
    max_bytes: int = 0  # of the value in the reply


class Stopped(Exception):
    """The child passed a limit, or broke the protocol. It must not be used again."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Died(Exception):
    """The child's process ended."""


class Connection:
    def __init__(self, channel: socket.socket, folder: Path, shared: bool, pid: int = 0) -> None:
        channel.settimeout(TICK)
        self.folder, self.shared = folder, shared
        self.meter = Meter(pid, None if shared else folder)
        self.gate: Gate | None = None  # set if the child can fork
        self.copies: list[Connection] = []
        self.exit_status: Callable[[], int | None] | None = None  # known only of a fork server's own child
        self.on_tick: Callable[[], None] = lambda: None  # may raise, to give up waiting
        self._channel = channel
        self._handle: int | None = None  # of a copy; unlike its id, it can never come to mean another process
        self._received = bytearray()
        self._memory_at_start = 0

    @property
    def pid(self) -> int:
        return self.meter.pid

    def greeting(self) -> tuple[Hello, list[int]]:
        """A new child's first words, and the descriptors that came with them."""
        self.meter.start(_OUR_OWN_SECONDS)
        listeners: list[int] = []
        try:
            if hasattr(socket, "recv_fds"):
                data, listeners, _, _ = self._wait(lambda: socket.recv_fds(self._channel, _CHUNK, 1))
                self._received += data
            hello = self._reply(Hello, 0, 0)[0]
        except (Died, Stopped):
            raise Lost("a child did not start") from None
        if hello.failure:
            raise Lost(hello.failure)
        self.meter.pid = hello.pid
        return hello, listeners

    def begin(self, data_names: list[str], most_memory: int) -> None:
        """Whatever goes wrong up to here is not the student's doing."""
        try:
            self.count_memory_from_here()
            self._send(frame(Begin(data_names, self._memory_at_start + most_memory)), _OUR_OWN_SECONDS)
            self._reply(Outcome, 0, 0)
        except (Died, Stopped):
            raise Lost("a child did not start") from None

    def count_memory_from_here(self) -> None:
        try:
            self._memory_at_start = self.meter.memory()
        except OSError:
            raise Died from None

    def exchange(self, requests: Sequence[Request]) -> Iterator[Outcome]:
        """The answers, in order. Small requests are sent ahead, so that the child need not wait for us."""
        start = 0
        while start < len(requests):
            end, size = start + 1, len(requests[start].message)
            while end < len(requests) and requests[end].memory == requests[start].memory:
                size += len(requests[end].message)
                if size > _BATCH:
                    break
                end += 1
            batch, start = requests[start:end], end
            limit = self._memory_at_start + batch[0].memory
            first = [frame(LimitMemory(limit))] if limit != self.meter.memory_limit else []
            self.meter.memory_limit = limit
            self._send(b"".join(first + [request.message for request in batch]), batch[0].cpu_seconds)
            if first:
                self._reply(Outcome, 0, 0)
            for request in batch:
                self.meter.start(request.cpu_seconds)
                most = request.max_bytes
                outcome, value, after = self._reply(Outcome, most, most + len(request.message))
                outcome.value, outcome.inputs_after = value, after
                yield outcome

    def fork(self) -> "Connection | None":
        """A copy of the idle child. There is none if threads, pipes or sockets would be lost or shared."""
        if not self.gate or (open_files := self._files_if_alone()) is None:
            return None
        ours, theirs = socket.socketpair()
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)  # the kernel then says who is speaking
        copy = Connection(ours, self.folder, self.shared)
        self.copies.append(copy)
        try:
            with theirs, self.gate.one_fork(self.pid):
                self.meter.start(_FORK_SECONDS)
                socket.send_fds(self._channel, [frame(Fork(open_files))], [theirs.fileno()])
                self._reply(Outcome, 0, 0)
            copy._introduce(self)
        except (OSError, Stopped):
            raise Died from None
        return copy

    def is_alone(self) -> bool:
        """Whether it has one thread, and no channel but ours."""
        return self._files_if_alone() is not None

    def pause(self) -> None:
        if self.copies:
            os.kill(self.pid, signal.SIGSTOP)

    def close(self) -> None:
        """Ends the copies. A fork server's own child is ended by the sandbox."""
        for copy in self.copies:
            copy.close()
        if self._handle is not None:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._handle, signal.SIGKILL)
            os.close(self._handle)
        self._handle, self.copies = None, []
        self._channel.close()

    def _files_if_alone(self) -> list[descriptors.OpenFile] | None:
        try:
            files, others = descriptors.open_files(self.pid)
            return files if others == 1 and len(os.listdir(f"/proc/{self.pid}/task")) == 1 else None
        except OSError:
            return None

    def _introduce(self, parent: "Connection") -> None:
        self._channel.settimeout(10 * _FORK_SECONDS)
        data, credentials, _, _ = self._channel.recvmsg(_CHUNK, socket.CMSG_SPACE(12))
        self._channel.settimeout(TICK)
        if not data or (pid := struct.unpack("3i", credentials[0][2])[0]) == parent.pid:
            raise Died
        self._handle, self.meter.pid = os.pidfd_open(pid), pid
        self.gate, self.on_tick, self._memory_at_start = parent.gate, parent.on_tick, parent._memory_at_start
        self.meter.start(_FORK_SECONDS)
        self.meter.memory_limit = parent.meter.memory_limit
        self._received += data
        self._reply(Outcome, 0, 0)

    def _send(self, data: bytes, cpu_seconds: float) -> None:
        self.meter.start(cpu_seconds)
        rest = memoryview(data)
        while rest:
            rest = rest[self._wait(lambda: self._channel.send(rest)) :]  # noqa: B023

    def _reply(self, shape: type[_Report], most_value: int, most_after: int) -> tuple[_Report, bytes, bytes]:
        report, value, after = REPLY_HEADER.unpack(self._take(REPLY_HEADER.size))
        if report <= MAX_REPORT_BYTES and value <= most_value and after <= most_after:
            with contextlib.suppress(ValueError, RecursionError):
                return _DECODERS[shape](self._take(report)), self._take(value), self._take(after)
        raise Stopped(Outcome("crash", message="wrote to the grader's own channel"))

    def _take(self, size: int) -> bytes:
        received = self._received
        while len(received) < size:
            if not (chunk := self._wait(lambda: self._channel.recv(max(_CHUNK, min(size, 1 << 20))))):
                raise Died
            received += chunk
            if len(received) < size:  # a reply may be dripped out for ever
                self._enforce_limits()
        with memoryview(received) as view:
            taken = bytes(view[:size])
        del received[:size]
        return taken

    def _wait(self, action: Callable[[], _Result]) -> _Result:
        while True:
            try:
                return action()
            except TimeoutError:
                self._enforce_limits()
            except ConnectionError:
                raise Died from None

    def _enforce_limits(self) -> None:
        if outcome := self.meter.past_a_limit():
            raise Stopped(outcome)
        self.on_tick()
