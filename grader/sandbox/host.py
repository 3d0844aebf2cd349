"""The grader's side of the sandbox: the fork server, scratch folders and the start of each child."""

import contextlib
import importlib.util
import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.connection import Connection

_BOOT = (
    "import gc, json, sys; gc.disable(); sys.path.insert(0, sys.argv[1]); import grader; del sys.path[0];"
    "from grader.sandbox.server import main; main(json.loads(sys.argv[2]))"
)
_ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS LOKY_MAX_CPU_COUNT"
_FIXED = {
    **dict.fromkeys(_ONE_THREAD.split(), "1"),  # a forked KMeans.fit would hang otherwise
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # a heap of huge pages is quicker to fork
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),  # where glibc's own would settle in a long-lived process
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "PYTHONNOUSERSITE": "1",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONHOME")  # needed to start at all
_LIBRARIES = ("numpy", "pandas", "msgspec", "sklearn", "scipy", "matplotlib", "altair", "landlockpy")


class Sandbox:
    """Starts warming up at once. Any number of threads may ask it for children.

    `secrets` are paths to keep from children even if they lie inside the Python installation.
    `trusted` says that the code is the user's own, so that it may run where nothing can confine it.
    """

    def __init__(self, secrets: Iterable[Path] = (), trusted: bool = True) -> None:
        self.isolation = ""  # the back end, once a child has started
        self._settings = {"secrets": [str(path.resolve()) for path in secrets], "trusted": trusted}
        self.root = scratch.make_root()
        self._idle: deque[Path] = deque()
        self._lock = threading.Lock()
        self.closed = False
        self._preload: dict[str, None] = {}
        self._watch: dict[str, None] = {}
        self._spawned: set[subprocess.Popen[bytes]] = set()
        self._forks = sys.platform == "linux" and hasattr(os, "fork")
        if self._forks:
            self._start_server()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True
        for process in [*self._spawned, *([self._server] if self._forks else [])]:
            process.kill()  # the server's children die with it
        if self._forks:
            self._control.close()
        scratch.remove(self.root)

    @contextlib.contextmanager
    def child(self, preload: Iterable[str], watch: Iterable[str], data: bool) -> Iterator[Connection]:
        """A new confined process with an empty scratch folder. It is killed on the way out."""
        if self.closed:
            raise GraderError("The run was stopped.")
        with self._lock:  # one spare folder gives its last user time to die
            folder = self._idle.popleft() if len(self._idle) > 1 else Path(tempfile.mkdtemp(dir=self.root))
        request = {"scratch": str(folder), "preload": list(preload), "watch": list(watch), "data": data}
        ours, theirs = socket.socketpair()
        with ours, (self._fork if self._forks else self._spawn)(request, theirs) as end:
            connection = Connection(ours, folder, end)
            self.isolation = connection.isolation
            try:
                scratch.empty(folder)
                yield connection
            finally:
                end(connection.pid, False)
                if self.isolation.startswith("user"):
                    end(connection.pid, True)
                    scratch.remove_strays(folder)
        self._idle.append(folder)

    @contextlib.contextmanager
    def _fork(self, request: dict[str, Any], theirs: socket.socket) -> Iterator[Callable[[int, bool], Any]]:
        with self._lock, theirs, contextlib.suppress(ConnectionError):  # seen as a child that never starts
            if self._server.poll() is not None and not self.closed:
                self._control.close()
                self._start_server()
            server, control = self._server, self._control
            self._preload.update(dict.fromkeys(request["preload"]))
            self._watch.update(dict.fromkeys(request["watch"]))
            request.update(preload=list(self._preload), watch=list(self._watch))
            socket.send_fds(control, [json.dumps(request).encode()], [theirs.fileno()])
        reaped = False

        def end(pid: int, wait: bool) -> int | None:
            """Kill the child. With `wait`, give its exit status, or None if the server was lost."""
            nonlocal reaped
            with contextlib.suppress(OSError, ValueError):
                if wait:
                    with self._lock:
                        reaped = True
                        control.send(json.dumps({"scratch": request["scratch"]}).encode())
                        return json.loads(control.recv(100))
                if not reaped and server.poll() is None:
                    os.kill(pid, 9)
            return None

        yield end

    @contextlib.contextmanager
    def _spawn(self, request: dict[str, Any], theirs: socket.socket) -> Iterator[Callable[[int, bool], Any]]:
        """Pipes work everywhere, but cannot be waited on everywhere. Two threads join them to a socket."""
        process = self._python(request, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._spawned.add(process)
        to_child: Any = process.stdin
        from_child: Any = process.stdout

        def pump(read: Callable[[int], bytes], write: Callable[[bytes], Any]) -> None:
            with contextlib.suppress(OSError, ValueError):
                while chunk := read(1 << 20):
                    write(chunk)
            if read == from_child.read1:
                with contextlib.suppress(OSError):
                    theirs.shutdown(socket.SHUT_WR)

        def send(chunk: bytes) -> None:
            to_child.write(chunk)
            to_child.flush()

        def end(pid: int, wait: bool) -> int:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1 if wait else 0)
            process.kill()
            return process.wait()

        for ends in ((theirs.recv, send), (from_child.read1, theirs.sendall)):
            threading.Thread(target=pump, args=ends, daemon=True).start()
        try:
            yield end
        finally:
            end(process.pid, False)
            self._spawned.discard(process)
            theirs.close()

    def _start_server(self) -> None:
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            settings = {"control": theirs.fileno(), "root": str(self.root)}
            quiet = subprocess.DEVNULL
            self._server = self._python(settings, stdin=quiet, stdout=quiet, pass_fds=[theirs.fileno()])

    def _python(self, settings: dict[str, Any], **streams: Any) -> subprocess.Popen[bytes]:
        package_parent = str(Path(__file__).parents[2])
        with open(self.root / "log", "ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, package_parent, json.dumps(self._settings | settings)],
                env=_environment(self.root),
                cwd=self.root,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the grader, and must not look like a student's crash
                **streams,
            )

    def last_words(self) -> str:
        """What the server or a child printed as it failed to start."""
        return (self.root / "log").read_text(errors="replace").strip()[-1000:]


def _environment(root: Path) -> dict[str, str]:
    # Wherever the libraries are, and nothing else of sys.path, which may hold the course.
    found = [spec.origin for spec in map(importlib.util.find_spec, _LIBRARIES) if spec and spec.origin]
    folders = [str(Path(origin).parents[1]) for origin in found if origin.endswith("__init__.py")]
    folders = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + folders
    cache = Path(os.path.expanduser("~"), ".cache", "grader", "matplotlib")  # its font list takes seconds
    return {
        **_FIXED,
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(root)),
        "MPLCONFIGDIR": str(cache),
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(f for f in folders if f not in site.getsitepackages())),
    }
