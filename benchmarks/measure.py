"""Running and timing commands, and printing the table. The other scripts share this."""

import compileall
import contextlib
import csv
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

import psutil

import grader
from grader.assignment.loading import load_assignment

Command = Sequence[str | Path]
Marks = dict[str, dict[str, float]]  # by student, then by problem

GRADER = [sys.executable, "-m", "grader"]
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
LIBRARIES = ("numpy", "pandas", "scikit-learn")
SHORT = 15  # seconds
METHOD = f"Wall time, start-up included; the median of three runs where one takes under {SHORT} s."


@contextlib.contextmanager
def workspace() -> Iterator[Path]:
    """An empty folder, with the grader compiled as an installed copy is, and one BLAS thread for all."""
    compileall.compile_dir(Path(grader.__file__).parent, quiet=1)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory(prefix="grader-benchmark-") as folder:
        yield Path(folder)


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def run(command: Command, folder: Path, env: dict[str, str] | None = None) -> str:
    """The command's output. A failure ends the benchmark, since its time would mean nothing."""
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    if done.returncode:
        words = " ".join(map(str, command))
        sys.exit(f"{words} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def seconds(
    action: Callable[[], object], before: Callable[[], object] = lambda: None, runs: int = 3
) -> float:
    times: list[float] = []
    while not times or (len(times) < runs and times[0] < SHORT):
        before()
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def forget(course: Path) -> None:
    """Remove all that an earlier command left in a course."""
    for name in ("results", ".grader-cache", "kit", "quiz"):
        if (course / name).exists():
            shutil.rmtree(course / name)


def cold(course: Path, command: Command = (*GRADER, "submissions")) -> float:
    return seconds(lambda: run(command, course), lambda: forget(course))


def marks(course: Path) -> Marks:
    ids = load_assignment(course / "config.yaml").specs
    with open(course / "results" / "grades.csv", encoding="utf-8", newline="") as file:
        return {row["student"]: {id: float(row[id]) for id in ids} for row in csv.DictReader(file)}


def peak_memory(course: Path) -> tuple[float, float]:
    """From a run of its own, since sampling takes time. RSS counts a shared page once for each process."""
    forget(course)
    pss = rss = 0
    with subprocess.Popen([*GRADER, "submissions"], cwd=course, stdout=subprocess.DEVNULL) as command:
        top = psutil.Process(command.pid)
        while command.poll() is None:
            sample = []
            for process in (top, *top.children(recursive=True)):
                with contextlib.suppress(psutil.NoSuchProcess):
                    sample.append(process.memory_full_info())
            pss = max(pss, sum(memory.pss for memory in sample))
            rss = max(rss, sum(memory.rss for memory in sample))
            time.sleep(0.2)
    if command.returncode:
        sys.exit(f"The grader exited with {command.returncode}.")
    return pss / 1e6, rss / 1e6


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], note: str = "") -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    memory = psutil.virtual_memory().total / 2**30
    print(f"\n{METHOD} {note}".strip(" "))
    print(f"{_processor()}, {CORES} cores, {memory:.0f} GB; {platform.system()} {platform.release()};")
    print(f"Python {platform.python_version()}, {versions}.")


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
