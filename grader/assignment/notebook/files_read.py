"""Finding the files that the solved notebook opens and imports. It is run once, and the result is cached."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from grader.assignment.notebook.cells import write_cells
from grader.assignment.notebook.solved import SolvedNotebook
from grader.config import Config
from grader.errors import UsageError
from grader.kinds import code
from grader.kinds.base import Spec
from grader.text import digest, write_atomically

_CPU_SECONDS = 20  # for one statement, unless a problem's own limit is higher
_SECONDS_IN_ALL = 900
_ONE_AT_A_TIME = threading.Lock()  # keys are built in several threads, and one run serves them all


class _Cached(msgspec.Struct):
    code: str  # a hash of what was run
    read: dict[str, int]
    stamps: dict[str, str]  # of all that the run looked for


def files_read(
    notebook: SolvedNotebook, specs: Mapping[str, Spec], config: Config, cache: Path | None
) -> dict[str, int]:
    """Paths from the notebook's folder, each with the first cell that reads it."""
    problems = {
        notebook.questions[id].end.number: spec
        for id, spec in specs.items()
        if id in notebook.questions and isinstance(spec, code.Spec)
    }
    ends = [question.end for question in notebook.questions.values()]
    if not any(cell.kind == "code" and cell not in ends for cell in notebook.cells):
        return {}
    cells = write_cells(notebook.code_down_to(notebook.cells[-1]))
    calls = {number: _visible_calls(spec) for number, spec in problems.items()}
    limits = [config.limits, *(spec.limits for spec in problems.values())]
    seconds = max(_CPU_SECONDS, *(limit.cpu_seconds or 0 for limit in limits))
    own_code = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    hash = digest(cells, repr(calls), str(seconds), sys.prefix, *own_code)
    with _ONE_AT_A_TIME:
        return _cached(cache, hash, notebook.folder, lambda: _rehearse(notebook, cells, calls, seconds))


def _cached(
    cache: Path | None, hash: str, folder: Path, rehearse: Callable[[], tuple[dict[str, int], set[str]]]
) -> dict[str, int]:
    if cache:
        with contextlib.suppress(OSError, ValueError):
            cached = msgspec.json.decode(cache.read_bytes(), type=_Cached)
            if cached.code == hash and all(_stamp(folder / n) == s for n, s in cached.stamps.items()):
                return cached.read
    read, looked_for = rehearse()
    if cache:
        stamps = {name: _stamp(folder / name) for name in sorted(looked_for)}
        with contextlib.suppress(OSError):  # a read-only course is only slower
            cache.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(cache.with_name(".gitignore"), "*\n")
            write_atomically(cache, msgspec.json.encode(_Cached(hash, read, stamps)))
    return read


def _visible_calls(spec: code.Spec) -> list[tuple[str, str]]:
    """Each with its `given`. A function may open its file only when it is called."""
    cases = [case for case in spec.cases if not (case.hidden and (case.given or case.call))]
    return [(case.given, (case.call or spec.call).strip()) for case in cases]


def _stamp(path: Path) -> str:
    try:
        if path.is_dir():
            return digest(*sorted(name for name in os.listdir(path) if not name.startswith((".", "__"))))
        return f"{path.stat().st_size} {path.stat().st_mtime_ns}"
    except (OSError, ValueError):
        return "missing"


def _rehearse(
    notebook: SolvedNotebook, cells: bytes, calls: dict[int, list[tuple[str, str]]], seconds: float
) -> tuple[dict[str, int], set[str]]:
    from grader.assignment.notebook.rehearsal import Report, Request

    package = str(Path(__file__).parents[3])
    start = f"import sys; sys.path.append({package!r}); from {__package__}.rehearsal import main; main()"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        # The copy lies as deep as the real folder, so that no path with `..` leads out of it.
        copy, report = (
            Path(temporary, "copy", *notebook.folder.parts[1:]).resolve(),
            Path(temporary, "report"),
        )
        copy.mkdir(parents=True)
        request = Request(
            str(notebook.folder), str(copy), str(Path(temporary).resolve()), cells, calls, seconds
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(
                [sys.executable, "-P", "-B", "-c", start, report],
                input=msgspec.msgpack.encode(request),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "MPLBACKEND": "Agg"},
                timeout=_SECONDS_IN_ALL,
            )
        if not report.is_file():
            raise UsageError(
                f"{notebook.path} ended Python, or took over {_SECONDS_IN_ALL // 60} minutes, when it was "
                "run to find its data files. Use Restart and Run All in Jupyter to see which cell does it."
            )
        found = msgspec.msgpack.decode(report.read_bytes(), type=Report)
    return found.read, found.looked_for
