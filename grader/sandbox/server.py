"""A clean interpreter that imports the libraries once and forks a child for each submission.

It never sees a key, an input or a student's source: children would inherit them with its memory.
Where there is no fork, the same start-up runs for each child instead.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import random
import shutil
import signal
import socket
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from grader.inputs import pack
from grader.sandbox import child, confine, steps, watch
from grader.sandbox.protocol import Step

_WORTH_WARMING = 12  # children; a self-check never gets that far
_EXERCISE = """(
    table.apply(lambda row: row["x"] + 2 ** row["y"], axis=1),
    table.apply(lambda column: column.iloc[0]),
    np.array([np.argmin(np.linalg.norm(points - point, axis=1)) for point in points]),
    np.stack([points[points[:, 0] == 0].mean(axis=0), np.unique(points).sum() * np.ones(2)]),
    np.array_equal(points, points) and np.allclose(points, points),
)"""


def main(settings: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    child.imitate_a_notebook()
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]  # seeds default_rng()
    back_end = confine.choose(settings["secrets"], settings["trusted"])
    if "control" in settings:
        _serve_forks(socket.socket(fileno=settings["control"]), settings["root"], back_end)
        return
    incoming, outgoing = os.dup(0), os.dup(1)
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    _prepare(settings)
    scratch = settings["scratch"]
    child.serve(incoming, outgoing, scratch, back_end.prepare(scratch), _address_space())


def _serve_forks(control: socket.socket, root: str, back_end: confine.BackEnd) -> None:
    children: dict[str, int] = {}  # by scratch folder; left unreaped, so that their ids are not reused
    confinements: dict[str, Callable[[], str]] = {}
    uses: Counter[str] = Counter()
    prepared, baseline = None, 0
    # os.fork also runs handlers that repair other threads' locks. There are no other threads here, and
    # the handlers would copy 200 pages of memory in every child.
    fork = ctypes.PyDLL(None, use_errno=True).fork
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 1 << 16, 1)
            if not message:
                break
            request = json.loads(message)
            scratch = request.pop("scratch")
            status = _end(children.pop(scratch)) if scratch in children else 0
            if not descriptors:
                control.send(json.dumps(status).encode())
                continue
            uses[scratch] += 1
            if uses[scratch] % 100 == 1:  # now and then afresh, since each child may add a rule of its own
                confinements[scratch] = back_end.prepare(scratch)
            if uses.total() == _WORTH_WARMING:
                _warm_up()
                prepared = None
            if request != prepared:
                _prepare(request)
                prepared, baseline = request, _address_space()
            if (pid := fork()) < 0:
                raise OSError(ctypes.get_errno(), "fork failed")
            if pid:
                children[scratch] = pid
                os.close(descriptors[0])
            else:
                control.close()
                child.serve(descriptors[0], descriptors[0], scratch, confinements[scratch], baseline)
    except ConnectionError:
        pass
    for pid in children.values():  # the grader is gone, perhaps killed
        _end(pid)
    shutil.rmtree(root, ignore_errors=True)
    os._exit(0)


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _prepare(request: dict[str, Any]) -> None:
    """Import what the class uses here, where it is charged to no student."""
    watch.watch(request["watch"])
    for name in request["preload"]:
        if name not in sys.modules:
            with contextlib.suppress(ImportError):  # the student's own import will say so
                importlib.import_module(name)
    if request["data"]:
        importlib.import_module("grader.sandbox.data_paths")
    gc.freeze()
    gc.enable()


def _warm_up() -> None:
    """pandas caches and Python specialises on first use, which every child would otherwise pay for."""
    table = pd.DataFrame({"x": [1, 2], "y": [3, 4]}, index=[7, 5])
    inputs = pack({"table": table, "points": np.eye(2)})
    step = Step("", compile(_EXERCISE, "", "eval"), 0, 0, inputs, max_bytes=10_000)
    for _ in range(20):
        steps.perform(step, {})


def _address_space() -> int:
    if sys.platform != "linux":
        return 0
    with open("/proc/self/statm", "rb") as sizes:
        return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
