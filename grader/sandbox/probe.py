"""Proving at start-up that a child is confined. A back end that does not hold stops the run."""

import socket
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox import session
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Step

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

found = [f"read {path}" for path in PATHS if can(lambda: open(path, "rb").close())]
found += ["reach the network"] * can(lambda: socket.create_connection(("127.0.0.1", PORT), 2).close())
found += ["start a process"] * can(start_a_process)
found += ["signal the grader"] * (os.name == "posix" and can(lambda: os.kill(os.getppid(), 0)))
if found:
    raise RuntimeError("A student's code could " + ", ".join(found[:3]))
for path in (os.__file__, __import__("pandas").__file__):
    if not can(lambda: open(path, "rb").close()):
        raise ImportError("A student's code could not import from " + os.path.dirname(path))
"""
_WAYS_OUT = """Ways out:
  - Grade on Linux 5.13 or later, with Landlock enabled. It needs no root.
  - On other Linux kernels, run as root, with Python in a folder that every user may read.
  - If you trust all of this code, pass --unconfined. The results will record that."""


def prove(sandbox: Sandbox, secret_files: list[Path], unconfined: bool = False) -> str:
    """The isolation in force, as results record it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        canary = sandbox.root / "private"
        canary.touch(0o600)
        paths = [*(str(path.resolve()) for path in secret_files), str(canary)]
        source = f"PATHS, PORT = {paths!r}, {listener.getsockname()[1]}\n{_PROBE}"
        step = Step("__main__:probe", compile(source, "probe", "exec"), cpu_seconds=30, memory_mb=500)
        try:
            outcome = session.run(sandbox, session.Program(calls=[session.Call("", 0, False, step)]))[1][0]
        except GraderError as error:
            raise GraderError(f"{error}\n{_WAYS_OUT}") from None
    if outcome.status == "returned":
        return sandbox.isolation
    if unconfined and "RuntimeError" in outcome.error:
        return "none (--unconfined)"
    raise GraderError(
        f"Nothing was graded: this machine cannot isolate students' code (back end: {sandbox.isolation}).\n"
        f"{outcome.message}.\n{_WAYS_OUT}"
    )
