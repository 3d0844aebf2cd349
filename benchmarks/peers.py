"""Submissions a second, for the grader and for other autograders, on the same cases and class.

    python benchmarks/peers.py [TOOL]... [--venv DIR] [--students N] [--few N]

The peers are installed from PyPI into an environment of their own. They run the made-up class with no
isolation. The run fails unless every tool gives every student the same mark for every problem.
"""

import json
import sys
import venv
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import click
import peer_setups
from measure import LIBRARIES, Marks, cold, marks, print_table, run, workspace
from peer_setups import Bench, Plan
from students import make_class, write_scripts
from workload import confirm, write_course


class Peer(NamedTuple):
    package: str
    how: str
    set_up: Callable[[Bench], Plan]
    slow: bool = True


PEERS = {
    "pedal": Peer("pedal", "a process per core, calls in its sandbox", peer_setups.pedal, slow=False),
    "pedal-direct": Peer("pedal", "a process per core, plain calls", peer_setups.pedal_direct, slow=False),
    "gradescope-utils": Peer("gradescope-utils", "a process per student", peer_setups.gradescope_utils),
    "nbgrader": Peer("nbgrader", "`autograde`, a course per core", peer_setups.nbgrader),
    "otter": Peer("otter-grader", "its API, no Docker, a process per core", peer_setups.otter),
}
venv_option = click.option(
    "--venv",
    "environment",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the peers' environment here, or reuse it.",
)
_VERSIONS = (
    "import importlib.metadata as m, json;"
    "print(json.dumps({d.name.lower().replace('_', '-'): d.version for d in m.distributions()}))"
)


def install(folder: Path, packages: set[str], libraries: Sequence[str] = LIBRARIES) -> dict[str, str]:
    """The environment's versions. It gets the packages that it lacks, and the grader's own libraries."""
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    found = json.loads(run([python, "-c", _VERSIONS], folder))
    pins = [f"{name}=={metadata.version(name)}" for name in libraries]
    if not packages <= found.keys() or any(found.get(name) != metadata.version(name) for name in libraries):
        click.echo(f"Installing {', '.join(sorted(packages))} ...", err=True)
        run([python, "-m", "pip", "install", *sorted(packages), *pins], folder)
    return dict(json.loads(run([python, "-c", _VERSIONS], folder)))


def time_peer(peer: Peer, bench: Bench) -> tuple[float, Marks]:
    peer_setups.write_cases(bench.folder)
    return peer.set_up(bench).timed(bench)


@click.command(help=__doc__)
@click.argument("tools", nargs=-1, type=click.Choice(list(PEERS)))
@venv_option
@click.option("--students", "size", type=click.IntRange(1, 10_000), default=500, help="For grader and Pedal.")
@click.option("--few", type=click.IntRange(1), default=10, help="How many of them the slower peers get.")
def main(tools: tuple[str, ...], environment: Path | None, size: int, few: int) -> None:
    peers, students = {name: PEERS[name] for name in tools or PEERS}, make_class(size)
    with workspace() as folder:
        environment = environment or folder / "venv"
        versions = install(environment, {peer.package for peer in peers.values()})
        course = write_course(folder / "grader")
        with open(course / "config.yaml", "a") as config:
            config.write("\nfollow_through: false\n")  # the others have none, and the marks must agree
        write_scripts(course / "submissions", students)
        taken = cold(course)
        our_rate, our_marks = size / taken, marks(course)
        confirm(students, our_marks)
        rows = [["grader", "isolated, cold, every report", f"{size}", f"{taken:.2f}", f"{our_rate:.1f}", "1"]]
        for name, peer in peers.items():
            click.echo(f"Timing {name} ...", err=True)
            theirs = students[:few] if peer.slow else students
            taken, their_marks = time_peer(peer, Bench(folder / name, environment / "bin", theirs))
            for id in (student.id for student in theirs):
                if their_marks.get(id) != our_marks[id]:
                    sys.exit(f"{name} gave {id} {their_marks.get(id)}, and the grader gave {our_marks[id]}.")
            rate = len(theirs) / taken
            figures = [f"{len(theirs)}", f"{taken:.2f}", f"{rate:.2f}", f"{our_rate / rate:.2f}"]
            rows.append([f"{peer.package} {versions[peer.package]}", peer.how, *figures])
    header = ["Tool", "Run as", "Students", "Seconds", "Submissions/s", "grader's rate ÷ this"]
    print_table(header, rows, "The tools agree on every mark.")


if __name__ == "__main__":
    main()
