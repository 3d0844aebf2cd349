"""Proving at start-up that a child is confined. A back end that does not hold stops the run."""

import socket
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox.connection import Died, Request, Stopped
from grader.sandbox.host import Sandbox
from grader.sandbox.meter import Lost
from grader.sandbox.protocol import Execute, Outcome, Setup, frame

_PROBE = """
import os, socket

def can(action):
    try:
        action()
    except (OSError, AttributeError):
        return False
    return True

def start_a_process():
    if os.fork() == 0:
        os._exit(0)

attempts = {f"read {path}": lambda path=path: open(path, "rb").close() for path in PATHS}
attempts["reach the network"] = lambda: socket.create_connection(("127.0.0.1", PORT), 2).close()
attempts["start a process"] = start_a_process
if os.name == "posix":
    attempts["signal the grader"] = lambda: os.kill(os.getppid(), 0)
if found := [name for name, action in attempts.items() if can(action)]:
    raise RuntimeError("A student's code could " + ", ".join(found[:3]))
for path in (os.__file__, __import__("pandas").__file__):
    if not can(lambda: open(path, "rb").close()):
        raise ImportError("A student's code could not import from " + os.path.dirname(path))
"""
_WAYS_OUT = """Ways out:
  - Grade on Linux 5.13 or later, with Landlock enabled and libseccomp installed. It needs no root.
  - On other Linux kernels, run as root, with Python in a folder that every user may read.
  - If you trust all of this code, pass --unconfined. The results will record that."""
_MEMORY = 500 << 20
_ATTEMPTS = 3


def prove(sandbox: Sandbox, secret_files: list[Path], unconfined: bool = False) -> str:
    """The isolation in force, as results record it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        canary = sandbox.root / "private"
        canary.touch(0o600)
        paths = [*(str(path.resolve()) for path in secret_files), str(canary)]
        outcome = _run(sandbox, f"PATHS, PORT = {paths!r}, {listener.getsockname()[1]}\n{_PROBE}")
    if outcome.status == "returned":
        return sandbox.isolation
    if unconfined and "RuntimeError" in outcome.error:
        return "none (--unconfined)"
    raise GraderError(
        f"Nothing was graded: this machine cannot isolate students' code (back end: {sandbox.isolation}).\n"
        f"{outcome.message}.\n{_WAYS_OUT}"
    )


def _run(sandbox: Sandbox, source: str) -> Outcome:
    request = Request(frame(Execute("__main__", compile(source, "probe", "exec"))), 30, _MEMORY)
    for _ in range(_ATTEMPTS):  # something outside may kill a child
        try:
            with sandbox.child(Setup()) as child:
                child.begin([], _MEMORY)
                return next(child.exchange([request]))
        except (Lost, Died, Stopped) as error:
            reason = str(error) or "the probe did not finish"
    raise GraderError(f"The sandbox failed: {reason}. {sandbox.last_words()}\n{_WAYS_OUT}")
