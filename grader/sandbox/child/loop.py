"""The confined process that runs a student's code. It answers the grader's messages, one at a time."""

import contextlib
import ctypes
import os
import signal
import socket
import sys
import tempfile
from typing import NoReturn

import msgspec

from grader.sandbox import descriptors
from grader.sandbox.child import attempts, calls, data_paths, memory, watch
from grader.sandbox.child.notebook import Notebook
from grader.sandbox.confinement.back_ends import Enter, die_with_parent
from grader.sandbox.protocol import (
    MESSAGE_HEADER,
    REPLY_HEADER,
    Attempt,
    Begin,
    Call,
    Execute,
    Export,
    Fork,
    Hello,
    Isolation,
    LimitMemory,
    Message,
    Outcome,
    Replace,
    Trim,
    unframe,
)

_CHUNK = 1 << 15
_encode = msgspec.json.Encoder().encode


class Pipes:
    """The way to the grader where there is no fork."""

    def __init__(self, reading: int, writing: int) -> None:
        self.reading, self.writing = reading, writing
        self.buffer = bytearray()

    def read_some(self, most: int) -> bytes:
        return os.read(self.reading, most)

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self.writing, rest) :]

    def greet(self, hello: Hello, listener: int | None) -> None:
        self.write(_framed(hello))

    def receive(self) -> Message:
        (size,) = MESSAGE_HEADER.unpack(self._take(MESSAGE_HEADER.size))
        return unframe(self._take(size))

    def reply(self, outcome: Outcome) -> None:
        value, after, outcome.value, outcome.inputs_after = outcome.value, outcome.inputs_after, b"", b""
        report = _encode(outcome)
        parts = [REPLY_HEADER.pack(len(report), len(value), len(after)) + report, value, after]
        for part in [b"".join(parts)] if len(value) + len(after) < _CHUNK else parts:
            self.write(part)

    def _take(self, size: int) -> bytearray:
        while len(self.buffer) < size:
            if not (chunk := self.read_some(max(_CHUNK, min(size - len(self.buffer), 1 << 20)))):
                raise EOFError("the grader has gone")
            self.buffer += chunk
        taken = self.buffer[:size]
        del self.buffer[:size]
        return taken


class Socket(Pipes):
    """A way to the grader that also carries descriptors."""

    def __init__(self, channel: socket.socket) -> None:
        super().__init__(channel.fileno(), channel.fileno())
        self.socket = channel
        self.received: list[int] = []

    def read_some(self, most: int) -> bytes:
        chunk, received, _, _ = socket.recv_fds(self.socket, most, 1)
        self.received += received
        return chunk

    def greet(self, hello: Hello, listener: int | None) -> None:
        socket.send_fds(self.socket, [_framed(hello)], [] if listener is None else [listener])


def _framed(hello: Hello) -> bytes:
    report = _encode(hello)
    return REPLY_HEADER.pack(len(report), 0, 0) + report


def serve(channel: Pipes, scratch: str, isolation: Isolation, confine: Enter) -> NoReturn:
    try:
        os.chdir(scratch)
        os.dup2(1, 2)  # which is the null device; what Python prints is caught before it gets there
        try:
            listener = confine()
        except Exception as error:
            channel.greet(Hello(failure=f"{type(error).__name__}: {error}"), None)
            raise
        channel.greet(Hello(os.getpid(), isolation), listener)
        if listener is not None:
            os.close(listener)
        _answer(channel, Notebook(scratch))
    finally:
        os._exit(0)


def _answer(channel: Pipes, notebook: Notebook) -> None:
    while True:
        outcome = Outcome()
        match message := channel.receive():
            case Execute():
                outcome = notebook.execute(message)
            case Call():
                if not message.only_reads:
                    notebook.restore_functions(message.functions)
                outcome = calls.perform(message, notebook.namespace("__main__"))
            case Attempt():
                notebook.restore_functions(Call(*message.call).functions)
                outcome = attempts.perform(message, notebook.namespace("__main__"))
            case LimitMemory(size):
                memory.limit(size)
            case Fork(open_files):
                assert isinstance(channel, Socket)
                channel = _copy(channel, open_files)
            case Trim():
                memory.trim()
            case Replace(pickled):
                outcome = notebook.replace(pickled)
            case Export(names, private_files):
                outcome = notebook.export(names, private_files)
            case Begin(data_names, most_memory):
                _begin(notebook.folder, data_names, most_memory)
        del message  # a large input must not count against the next call
        channel.reply(outcome)


def _begin(scratch: str, data_names: list[str], most_memory: int) -> None:
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    sys.path.append(scratch)
    sys.dont_write_bytecode = True
    watch.recognise(scratch)
    data_paths.offer(data_names, scratch)
    memory.begin(most_memory)
    calls.seed()
    if sys.platform == "linux":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that a dead copy is cleared away


def _copy(channel: Socket, open_files: list[descriptors.OpenFile]) -> Socket:
    """Both processes return, each with its own way to the grader."""
    theirs = channel.received.pop()
    if fork(open_files):
        os.close(theirs)
        return channel
    die_with_parent()
    channel.socket.close()
    return Socket(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, theirs))


with contextlib.suppress(OSError, TypeError, AttributeError):  # Windows has none
    _fork = ctypes.PyDLL(None, use_errno=True).fork


def fork(open_files: list[descriptors.OpenFile]) -> int:
    """An exact copy of a process that has one thread.

    os.fork would also run Python's handlers, which give `random` a new seed, and so change the answers
    that follow. They also copy some 200 pages of memory.
    """
    positions = descriptors.positions(open_files)
    if (pid := _fork()) < 0:
        raise OSError(ctypes.get_errno(), "fork failed")
    if not pid:
        descriptors.reopen(open_files, positions)
    return pid
