"""Starting a clean Python, which knows nothing of the grader's own environment or working folder."""

import contextlib
import importlib.util
import json
import os
import site
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

_BOOT = (
    "import gc, json, sys; gc.disable(); sys.path.insert(0, sys.argv[1]); import grader; del sys.path[0];"
    "from grader.sandbox.child.server import main; main(json.loads(sys.argv[2]))"
)
_ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS LOKY_MAX_CPU_COUNT"
_ONE_THREAD += " POLARS_MAX_THREADS NUMEXPR_NUM_THREADS NUMBA_NUM_THREADS"
_FIXED = {
    **dict.fromkeys(_ONE_THREAD.split(), "1"),  # a forked KMeans.fit would hang otherwise
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # a heap of huge pages is quicker to fork
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # where glibc's own would settle in a long-lived process
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MPLBACKEND": "module://grader.sandbox.child.inline",
    "PYTHONHASHSEED": "0",
    "PYTHONNOUSERSITE": "1",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "USER": "student",  # getpass would look in /etc/passwd, which is closed
}
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONHOME")  # needed to start at all
_LIBRARIES = ("numpy", "pandas", "msgspec", "sklearn", "scipy", "matplotlib", "altair", "landlockpy")


def start_python(root: Path, settings: dict[str, Any], **streams: Any) -> subprocess.Popen[bytes]:
    package_parent = str(Path(__file__).parents[2])
    with open(root / "log", "ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, package_parent, json.dumps(settings)],
            env=_environment(root),
            cwd=root,
            stderr=log,
            start_new_session=True,  # Ctrl-C is for the grader, and must not look like a student's crash
            **streams,
        )


def spawn_child(root: Path, settings: dict[str, Any], theirs: socket.socket) -> subprocess.Popen[bytes]:
    """Pipes work everywhere, but cannot be waited on everywhere. Two threads join them to a socket.

    They close it themselves, since closing a socket that another thread is waiting on is undefined.
    """
    process = start_python(root, settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    to_child: Any = process.stdin
    from_child: Any = process.stdout

    def pass_on_requests() -> None:
        with contextlib.suppress(OSError), to_child:
            while chunk := theirs.recv(1 << 20):
                to_child.write(chunk)
                to_child.flush()

    def pass_on_replies() -> None:
        with contextlib.suppress(OSError), from_child:
            while chunk := from_child.read1(1 << 20):
                theirs.sendall(chunk)
            theirs.shutdown(socket.SHUT_WR)
        requests.join()
        theirs.close()

    requests = threading.Thread(target=pass_on_requests, daemon=True)
    requests.start()
    threading.Thread(target=pass_on_replies, daemon=True).start()
    return process


def _environment(root: Path) -> dict[str, str]:
    # Wherever the libraries are, and nothing else of sys.path, which may hold the course.
    found = [spec.origin for spec in map(importlib.util.find_spec, _LIBRARIES) if spec and spec.origin]
    folders = [str(Path(origin).parents[1]) for origin in found if origin.endswith("__init__.py")]
    if site.ENABLE_USER_SITE:
        folders.insert(0, site.getusersitepackages())
    cache = Path(os.path.expanduser("~"), ".cache", "grader", "matplotlib")  # its font list takes seconds
    return {
        **_FIXED,
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(root)),
        "MPLCONFIGDIR": str(cache),
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(f for f in folders if f not in site.getsitepackages())),
    }
