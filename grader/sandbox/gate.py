"""Deciding each fork. The kernel holds a child that tries one until the grader has answered.

A child may fork only when the grader has just asked it to, once for each request. So there are never more
processes than the grader wanted, whatever the student's code does. `kill` is decided here too: a child may
signal itself, but not the process that it was copied from.
"""

import contextlib
import errno
import fcntl
import os
import select
import struct
import threading
from collections.abc import Iterator

# From linux/seccomp.h.
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_KILL = 62 if os.uname().machine == "x86_64" else 129
_QUESTION, _ANSWER = struct.Struct("=QI4xi12xQ40x"), struct.Struct("=QqiI")


class Gate:
    """One thread answers for every child of a sandbox."""

    def __init__(self) -> None:
        self._asked: set[int] = set()
        self._listeners = select.epoll()
        self._stop = os.eventfd(0)
        self._listeners.register(self._stop, select.EPOLLIN)
        self._open = {self._stop}
        threading.Thread(target=self._answer_all, daemon=True).start()

    def guard(self, listener: int) -> None:
        """Answer for a child and all its copies, until the last of them is gone."""
        self._open.add(listener)
        self._listeners.register(listener, select.EPOLLIN)

    @contextlib.contextmanager
    def one_fork(self, pid: int) -> Iterator[None]:
        self._asked.add(pid)
        try:
            yield
        finally:
            self._asked.discard(pid)

    def close(self) -> None:
        os.eventfd_write(self._stop, 1)

    def _answer_all(self) -> None:
        while True:
            for listener, events in self._listeners.poll():
                if listener == self._stop:
                    self._listeners.close()
                    for descriptor in list(self._open):
                        os.close(descriptor)
                    return
                if events & select.EPOLLIN:
                    with contextlib.suppress(OSError):  # the child died while it waited
                        self._answer(listener)
                elif events & select.EPOLLHUP:
                    self._listeners.unregister(listener)
                    self._open.discard(listener)
                    os.close(listener)

    def _answer(self, listener: int) -> None:
        question, pid, call, argument = _QUESTION.unpack(
            fcntl.ioctl(listener, _RECEIVE, bytes(_QUESTION.size))
        )
        allowed = argument == pid if call == _KILL else pid in self._asked
        self._asked.discard(pid)
        error, flags = (0, _CONTINUE) if allowed else (-errno.EPERM, 0)
        fcntl.ioctl(listener, _SEND, _ANSWER.pack(question, 0, error, flags))
