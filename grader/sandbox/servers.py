"""The grader's side of the fork servers. There is one for each set of libraries that students use.

So what a child has imported depends on its own student's code alone, and never on a classmate's.
"""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import threading
from collections import deque
from pathlib import Path
from typing import Any

from grader.sandbox.launching import start_python
from grader.sandbox.protocol import Setup


class Server:
    def __init__(self, control: socket.socket) -> None:
        self.idle_folders: deque[Path] = deque()
        self.children: set[int] = set()  # each leads a process group
        self._control = control
        self._lock = threading.Lock()

    def is_alive(self) -> bool:
        hung_up = select.poll()
        hung_up.register(self._control, select.POLLHUP)
        return not hung_up.poll(0)

    def tell(self, *request: Any, channel: socket.socket | None = None) -> None:
        """A server that has died is noticed by the child that never starts."""
        with self._lock, contextlib.suppress(OSError):
            socket.send_fds(
                self._control, [json.dumps(request).encode()], [channel.fileno()] if channel else []
            )

    def end(self, folder: Path) -> int | None:
        """Wait for the child in that folder to be gone. Gives its exit status, unless the server is lost."""
        with self._lock, contextlib.suppress(OSError, ValueError):
            self._control.send(json.dumps(["end", str(folder)]).encode())
            return json.loads(self._control.recv(100))
        return None

    def kill(self, pid: int) -> None:
        """End a child and its copies. The server has not reaped it, so its id still means that child."""
        if pid in self.children:
            self.children.discard(pid)
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)

    def close(self) -> None:
        for pid in list(self.children):
            self.kill(pid)
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)  # the server then exits
        self._control.close()


class Servers:
    """Each but the first is forked from one that has all its libraries but the last."""

    def __init__(self, root: Path, settings: dict[str, Any]) -> None:
        self._root, self._settings = root, settings
        self._servers: dict[Setup, Server] = {}
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.RLock()
        self.get(Setup())

    def get(self, setup: Setup) -> Server:
        with self._lock:
            if setup not in self._servers or not self._servers[setup].is_alive():
                self._servers[setup] = self._start(setup)
            return self._servers[setup]

    def close(self) -> None:
        with self._lock:
            for process in self._processes:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # with the servers that were forked from it
            for server in self._servers.values():
                server.close()

    def _start(self, setup: Setup) -> Server:
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            if setup == Setup():
                settings = self._settings | {"control": theirs.fileno(), "root": str(self._root)}
                quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
                self._processes.append(
                    start_python(self._root, settings, pass_fds=[theirs.fileno()], **quiet)
                )
            else:
                parent = Setup(setup.libraries if setup.watch else setup.libraries[:-1])
                self.get(parent).tell("server", *setup, channel=theirs)
        return Server(ours)
