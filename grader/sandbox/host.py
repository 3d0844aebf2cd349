"""The grader's side of the sandbox: it hands out confined children, and ends them."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.connection import Connection
from grader.sandbox.launching import spawn_child
from grader.sandbox.openings import Openings
from grader.sandbox.protocol import Isolation, Setup, in_import_order
from grader.sandbox.servers import Servers

if TYPE_CHECKING:
    from grader.sandbox.gate import Gate


class Sandbox:
    """Starts warming up at once. Any number of threads may ask it for children.

    `secrets` are paths to keep from children even if they lie inside the Python installation.
    `trusted` says that the code is the user's own, so that it may run where nothing can confine it.
    """

    def __init__(self, secrets: Iterable[Path] = (), trusted: bool = True) -> None:
        self.isolation: Isolation = "none"  # the back end, once a child has started
        self.root = scratch.make_root()
        self.closed = False
        self.openings = Openings(self._shared_child)
        self._settings = {"secrets": [str(path.resolve()) for path in secrets], "trusted": trusted}
        self._spawned: set[subprocess.Popen[bytes]] = set()
        self._servers: Servers | None = None
        self._gate: Gate | None = None
        if sys.platform == "linux" and hasattr(os, "fork"):
            from grader.sandbox import gate

            self._servers, self._gate = Servers(self.root, self._settings), gate.Gate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        for process in list(self._spawned):
            process.kill()
        if self._servers and self._gate:
            self._servers.close()
            self._gate.close()
        self.openings.close()
        scratch.remove(self.root)

    def expect(self, libraries: set[str]) -> None:
        """Start to import these now, since children will want them."""
        if self._servers:
            self._servers.get(Setup(in_import_order(libraries))).tell("warm")

    def child(self, setup: Setup) -> contextlib.AbstractContextManager[Connection]:
        """A new confined process with an empty scratch folder. It is killed on the way out."""
        if self.closed:
            raise GraderError("The run was stopped.")
        return (
            self._forked(self._servers, setup, shared=False) if self._servers else self._spawned_child(setup)
        )

    def last_words(self) -> str:
        """What a server or a child printed as it failed to start."""
        return (self.root / "log").read_text(errors="replace").strip()[-1000:]

    def _shared_child(self, setup: Setup) -> contextlib.AbstractContextManager[Connection] | None:
        """One that several students may be forked from. Only Landlock keeps them apart well enough."""
        if self._servers and self.isolation == "landlock+seccomp" and not self.closed:
            return self._forked(self._servers, setup, shared=True)
        return None

    @contextlib.contextmanager
    def _forked(self, servers: Servers, setup: Setup, shared: bool) -> Iterator[Connection]:
        server = servers.get(setup)
        folder = None
        with contextlib.suppress(IndexError):  # one spare folder gives its last user time to die
            folder = server.idle_folders.popleft() if len(server.idle_folders) > 1 and not shared else None
        folder = folder or Path(tempfile.mkdtemp(dir=self.root))
        ours, theirs = socket.socketpair()
        with theirs:
            server.tell("child", str(folder), shared, channel=theirs)
        child = Connection(ours, folder, shared)

        def exit_status() -> int | None:
            server.children.discard(child.pid)
            return server.end(folder)

        try:
            hello, listeners = child.greeting()
            server.children.add(child.pid)
            self.isolation, child.exit_status = hello.isolation, exit_status
            if listeners and self._gate:
                self._gate.guard(listeners[0])
                child.gate = self._gate
            scratch.empty(folder)
            yield child
        finally:
            server.kill(child.pid)
            child.close()
            if self.isolation == "user+seccomp" and not self.closed:
                server.end(folder)
                scratch.remove_strays(folder)
            if not shared:
                with contextlib.suppress(OSError):  # the child may not be dead yet
                    if scratch.disk_is_full(folder):  # its files must not take the next student's room
                        scratch.empty(folder)
                server.idle_folders.append(folder)

    @contextlib.contextmanager
    def _spawned_child(self, setup: Setup) -> Iterator[Connection]:
        folder = Path(tempfile.mkdtemp(dir=self.root))
        ours, theirs = socket.socketpair()
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 18)  # on macOS it is too small for a batch
        process = spawn_child(self.root, self._settings | {"scratch": str(folder), "setup": setup}, theirs)
        self._spawned.add(process)
        child = Connection(ours, folder, shared=False)

        def exit_status(patience: float = 1) -> int:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(patience)
            process.kill()
            return process.wait()

        try:
            self.isolation, child.exit_status = child.greeting()[0].isolation, exit_status
            yield child
        finally:
            exit_status(0)
            self._spawned.discard(process)
            child.close()
            if self.isolation == "user+seccomp" and not self.closed:
                scratch.remove_strays(folder)
            scratch.remove(folder)
