"""Classes of notebooks, beside a plain loop that only runs their cells, and beside Otter and nbgrader.

    python benchmarks/notebooks.py [KIND]... [--students N] [--few N] [--venv DIR]

The run fails unless every student loses marks on their one wrong answer, and only there. The peers have no
follow-through, so they may also take marks for the answers that inherit it.
"""

import contextlib
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import notebook_peers
from measure import CORES, LIBRARIES, cold, marks, print_table, run, seconds, workspace
from notebook_classes import KINDS, Course, confirm, load, make_students, write_course, write_students
from peer_setups import Bench
from peers import install, venv_option

PEERS = {"otter-grader": notebook_peers.otter, "nbgrader": notebook_peers.nbgrader}


def opening_seconds(course: Course, folder: Path) -> float:
    """In a warm process, as the loop runs it."""
    times = []
    with contextlib.chdir(folder):
        for _ in range(3):
            started = time.process_time()
            exec("\n".join(course.opening), names := {})
            times.append(time.process_time() - started)
            if pyplot := names.get("plt"):
                pyplot.close("all")
    return min(times)


def plain_loop(folder: Path) -> float:
    loop, files = Path(__file__).with_name("plain_loop.py").resolve(), sorted(folder.glob("submissions/*"))
    commands = [[sys.executable, loop, *files[core::CORES]] for core in range(CORES)]
    with ThreadPoolExecutor(CORES) as pool:
        return seconds(lambda: list(pool.map(lambda command: run(command, folder), commands)))


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1, type=click.Choice(KINDS))
@venv_option
@click.option("--students", "size", type=click.IntRange(1), default=100)
@click.option("--few", type=click.IntRange(0), default=6, help="How many the peers get. 0 leaves them out.")
def main(kinds: tuple[str, ...], environment: Path | None, size: int, few: int) -> None:
    os.environ["MPLBACKEND"] = "agg"
    rows, peers = [], PEERS if few else {}
    with workspace() as top:
        environment = environment or top / "venv"
        versions = install(environment, set(peers), (*LIBRARIES, "seaborn", "altair")) if peers else {}
        for kind in kinds or KINDS:
            click.echo(f"Timing {kind} ...", err=True)
            course = load(kind)
            folder, students = write_course(course, top / kind), make_students(course, size)
            write_students(course, folder / "submissions", students)
            ours, loop = cold(folder), plain_loop(folder)
            confirm(students, marks(folder))
            row = [course.about, f"{opening_seconds(course, folder):.2f}", f"{ours:.1f}"]
            row.append(f"{loop:.1f} ({loop / ours:.2f}×)")
            for name, set_up in peers.items():
                bench = Bench(top / f"{kind}-{name}", environment / "bin", students[:few])
                taken, their_marks = set_up(course, bench).timed(bench, runs=1)
                confirm(bench.students, their_marks, follows_through=False)
                taken *= size / len(bench.students)
                row.append(f"{taken:.0f} ({taken / ours:.0f}×)")
            rows.append(row)
    header = ["Class", "Opening", "grader", "Plain loop", *(f"{name} {versions[name]}" for name in peers)]
    scaled = f" The peers graded {few} once, and their times are scaled up." if peers else ""
    print_table(header, rows, f"Seconds for {size} students.{scaled}")


if __name__ == "__main__":
    main()
