"""A clean interpreter that imports the libraries once and forks a child for each submission.

It never sees a key, an input or a student's source: children would inherit them with its memory.
Where there is no fork, the same start-up runs for each child instead.
"""

import contextlib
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

from grader import wire
from grader.sandbox import child, confine, watch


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
    _warm_up()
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
            if request != prepared:
                _prepare(request)
                prepared, baseline = request, _address_space()
            if pid := os.fork():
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
    """pandas imports and caches on first use, which would otherwise happen again in every child."""
    for _ in range(3):
        table = pd.DataFrame({"x": [1, 2], "y": [3.0, 4.0]})
        table = wire.decode(wire.encode({"table": table}))["table"]
        wire.encode([table.apply(lambda row: row["x"], axis=1), table.apply(lambda column: column.iloc[0])])
        np.unique(np.linalg.norm(table.to_numpy(), axis=1).mean())


def _address_space() -> int:
    if sys.platform != "linux":
        return 0
    with open("/proc/self/statm", "rb") as sizes:
        return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
