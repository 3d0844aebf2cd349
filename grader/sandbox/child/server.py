"""A clean interpreter that imports libraries once, and forks children that confine themselves.

It never sees a key, an input or a student's source: children would inherit them with its memory.
Where there is no fork, the same start-up runs for each child instead.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import warnings
from typing import Any, NoReturn

from grader.sandbox import descriptors
from grader.sandbox.child import jupyter, loop, warming, watch
from grader.sandbox.confinement import back_ends, choosing
from grader.sandbox.protocol import LIBRARIES, Setup

_WORTH_WARMING = 8  # children; a self-check seldom gets that far
_PR_SET_CHILD_SUBREAPER = 36


def main(settings: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    jupyter.imitate()
    back_end = choosing.choose(settings["secrets"], settings["trusted"])
    if "control" in settings:
        _Server(socket.socket(fileno=settings["control"]), back_end).serve(Setup(), settings["root"])
    channel = loop.Pipes(os.dup(0), os.dup(1))
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    _prepare(Setup(*settings["setup"]))
    loop.serve(channel, settings["scratch"], back_end.name, back_end.prepare(settings["scratch"], False))


class _Server:
    """Each child leads a process group, which holds all that is forked from it."""

    def __init__(self, control: socket.socket, back_end: back_ends.BackEnd) -> None:
        self.control, self.back_end = control, back_end
        self.children: dict[str, int] = {}  # by scratch folder; left unreaped, so no id is used again
        self.confinements: dict[str, back_ends.Enter] = {}
        self.forks = 0
        self.is_warm = False

    def serve(self, setup: Setup, root: str = "") -> NoReturn:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # a dead child's copies come to us
        _prepare(setup)
        self.setup, self.files = setup, _own_files()
        with contextlib.suppress(ConnectionError):
            while True:
                if not select.select([self.control], [], [], 1)[0]:
                    self.reap_orphans()
                    continue
                message, sockets, _, _ = socket.recv_fds(self.control, 1 << 16, 1)
                if not message:
                    break
                match json.loads(message):
                    case ["child", scratch, shared]:
                        self.start_child(scratch, shared, sockets[0])
                    case ["server", libraries, targets]:
                        self.start_server(Setup(tuple(libraries), tuple(targets)), sockets[0])
                    case ["warm"]:
                        self.warm_up()
                    case ["end", scratch]:
                        self.control.send(json.dumps(self.end(scratch)).encode())
        for scratch in list(self.children):  # the grader is gone, perhaps killed
            self.end(scratch)
        if root:
            shutil.rmtree(root, ignore_errors=True)
        os._exit(0)

    def start_child(self, scratch: str, shared: bool, channel: int) -> None:
        self.end(scratch)
        self.reap_orphans()
        self.forks += 1
        if shared or self.forks > _WORTH_WARMING:
            self.warm_up()
        if scratch not in self.confinements:
            self.confinements[scratch] = self.back_end.prepare(scratch, shared)
        if pid := self.fork():
            self.children[scratch] = pid
            os.close(channel)
            return
        os.setpgid(0, 0)
        ours = loop.Socket(socket.socket(fileno=channel))
        loop.serve(ours, scratch, self.back_end.name, self.confinements[scratch])

    def warm_up(self) -> None:
        if not self.is_warm:
            warming.warm_up(self.setup)
            gc.freeze()
            self.is_warm, self.files = True, _own_files()

    def start_server(self, setup: Setup, control: int) -> None:
        if self.fork():
            os.close(control)
        else:
            _Server(socket.socket(fileno=control), self.back_end).serve(setup)

    def fork(self) -> int:
        pid = loop.fork(self.files)
        if not pid:
            self.control.close()
        return pid

    def end(self, scratch: str) -> int:
        """Kill a child and its copies, and give its exit status."""
        if not (pid := self.children.pop(scratch, 0)):
            return 0
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):  # it died before it had a group
            os.killpg(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        return status

    def reap_orphans(self) -> None:
        for leader in self.children.values():
            with contextlib.suppress(ChildProcessError):
                while dead := os.waitid(os.P_PGID, leader, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                    if dead.si_pid == leader:
                        break
                    os.waitpid(dead.si_pid, 0)


def _own_files() -> list[descriptors.OpenFile]:
    """Such as matplotlib's fonts. Standard error is the log, which a child lets go of."""
    return [file for file in descriptors.open_files(os.getpid())[0] if file[0] > 2]


def _prepare(setup: Setup) -> None:
    """Import what the student uses here, where the time is charged to nobody."""
    for module in (module for library in setup.libraries for module in LIBRARIES[library].split()):
        if module not in sys.modules:
            with contextlib.suppress(ImportError):  # the student's own import will say so
                importlib.import_module(module)
    watch.watch(setup.watch)
    gc.freeze()
    gc.enable()
