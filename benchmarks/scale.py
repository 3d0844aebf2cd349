"""How grading scales: with notebooks, heavy problems, large classes, endless loops and regrades.

    python benchmarks/scale.py [ROW]... [--students N] [--limit SECONDS]

Every run but the regrade is the real command, cold, with every default report.
"""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import psutil
from measure import CORES, GRADER, cold, marks, peak_memory, print_table, run, seconds, workspace
from students import FOR_PHOTOGRAPH, Student, make_class, write_notebooks, write_scripts
from workload import CASES, SOLUTION, confirm, endless_ones, write_config, write_course, write_problem

Rows = Iterator[tuple[str, str, str]]  # the work, what it took, and how that compares

_IMAGE = 'from sklearn.datasets import load_sample_image\nimage = load_sample_image("china.jpg") / 255'
_QUANTIZE = "quantize(image, 4, 1, 5)"
_QUANTIZE_SOLUTION = f"""{SOLUTION}

def quantize(image, k, seed, max_iter):
    np.random.seed(seed)
    centers, labels, _ = kmeans(image.reshape(-1, 3), np.random.uniform(0, 1, (k, 3)), max_iter)
    return centers[labels].reshape(image.shape)
"""


@dataclass
class Setting:
    folder: Path
    size: int
    limit: float

    def course(self, name: str, students: list[Student], write: Callable[..., None] = write_scripts) -> Path:
        course = write_course(self.folder / name, cpu_seconds=self.limit)
        write(course / "submissions", students)
        return course

    @functools.cached_property
    def scripts(self) -> tuple[Path, float]:
        """The plain class that most rows are compared with, graded, and the time that took."""
        students = make_class(self.size)
        course = self.course("scripts", students)
        return course, graded(course, students)


def graded(course: Path, students: list[Student]) -> float:
    taken = cold(course)
    confirm(students, marks(course))
    return taken


def notebooks(setting: Setting) -> Rows:
    students = make_class(setting.size)
    taken = graded(setting.course("notebooks", students, write_notebooks), students)
    ratio = taken / setting.scripts[1]
    yield f"{setting.size} notebooks, 1 MB of outputs each", f"{taken:.2f} s", f"{ratio:.2f} × the scripts"


def photograph(setting: Setting) -> Rows:
    students, course = make_class(setting.size // 5, FOR_PHOTOGRAPH), write_config(setting.folder / "photo")
    cases = [{"name": "a photograph", "given": _IMAGE}]
    write_problem(course, "quantize", _QUANTIZE_SOLUTION, points=CASES, call=_QUANTIZE, cases=cases)
    write_scripts(course / "submissions", students)
    taken = cold(course)
    confirm([student for student in students if student.right], marks(course))
    with ProcessPoolExecutor(CORES) as pool:
        bare = sum(pool.map(_compute_time, students)) / CORES
    work = f"{len(students)} scripts on a 273,280-pixel photograph"
    yield work, f"{taken:.2f} s", f"{taken / bare:.2f} × their bare calls ({bare:.2f} s on {CORES} cores)"


def _compute_time(student: Student) -> float:
    names: dict[str, Any] = {}
    exec(f"{_IMAGE}\nimport warnings; warnings.simplefilter('ignore')\n{student.script}", names)
    started = time.perf_counter()
    with contextlib.suppress(ValueError):  # one of the wrong kmeans returns too few values
        eval(_QUANTIZE, names)
    return time.perf_counter() - started


def large(setting: Setting) -> Rows:
    students = make_class(10 * setting.size)
    course = setting.course("large", students)
    taken, work = graded(course, students), f"{len(students):,} scripts"
    yield (
        work,
        f"{taken:.2f} s",
        f"{taken / 10 / setting.scripts[1]:.2f} × the time for each at {setting.size}",
    )
    pss, rss = peak_memory(course)
    yield f"{work}, peak memory of all processes", f"{pss:.0f} MB PSS", f"{rss:.0f} MB as summed RSS"


def endless(setting: Setting) -> Rows:
    looping, usual = endless_ones(setting.size), setting.scripts[1]
    students = make_class(setting.size, endless=looping)
    course = setting.course("endless", students)
    psutil.cpu_percent()
    taken = graded(course, students)
    busy = psutil.cpu_percent()
    yield (
        f"{setting.size} scripts, {len(looping)} with an endless loop",
        f"{taken:.2f} s, the machine {busy:.0f}% busy",
        f"{taken - usual:.1f} s more; their limits add up to {len(looping) * setting.limit:g} s",
    )


def regrade(setting: Setting) -> Rows:
    course, first = setting.scripts
    taken = seconds(lambda: run([*GRADER, "submissions"], course))
    yield f"{setting.size} scripts again, unchanged", f"{taken:.2f} s", f"{taken / first:.2f} × the first run"


ROWS = {row.__name__: row for row in (notebooks, photograph, large, endless, regrade)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
@click.option(
    "--students",
    "size",
    type=click.IntRange(5, 1000),
    default=500,
    show_default=True,
    help="The photograph gets a fifth as many, and the large class ten times as many.",
)
@click.option("--limit", type=click.FloatRange(0.1), default=5, show_default=True, help="CPU seconds a call.")
def main(names: tuple[str, ...], size: int, limit: float) -> None:
    with workspace() as folder:
        setting = Setting(folder, size, limit)
        taken = setting.scripts[1]
        rows = [(f"{size} scripts", f"{taken:.2f} s", f"{size / taken:.0f} a second")]
        for name in names or ROWS:
            click.echo(f"Timing {name} ...", err=True)
            rows += ROWS[name](setting)
    print_table(["Work", "Took", "Compared"], rows)


if __name__ == "__main__":
    main()
