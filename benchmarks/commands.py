"""The time of every other command, on a small input and on one ten times as large.

python benchmarks/commands.py [ROW]... [--small]
"""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import click
import yaml
from measure import GRADER, cold, marks, print_table, run, seconds, workspace, write
from students import IMPORTS, make_class, write_scripts
from workload import TITLE, write_config, write_course, write_problem

EXAMPLE = Path(__file__).parents[1] / "problems"
_TABLE = """n = {rows}
df = pd.DataFrame({{"x": rng.normal(size=n), "y": rng.integers(100, size=n)}})
df["kind"] = rng.choice(["red", "green", "blue"], n)
"""
_ANSWER = IMPORTS + "\n\ndef with_product(df):\n    return df.assign(product={})\n"
_RIGHT = "df.x * df.y"
_NEARLY = "df.x * df.y * (1 + 1e-12)"
_WRONG = "df.x * df.y + (df.index % 1000 == 999)"


def verify(folder: Path, times: int) -> float:
    return cold(write_course(folder, times), [*GRADER, "verify"])


def release(folder: Path, times: int) -> float:
    return cold(write_course(folder, times), [*GRADER, "release", "kit"])


def quiz(folder: Path, times: int) -> float:
    for spec in EXAMPLE.glob("*/problem.yaml"):
        if yaml.safe_load(spec.read_bytes())["kind"] != "code":
            shutil.copytree(spec.parent, folder / "problems" / spec.parent.name)
    write(write_config(folder), {"roster.csv": "".join(f"s{n:04}\n" for n in range(50 * times))})
    return cold(folder, [*GRADER, "quiz"])


def export(folder: Path, times: int) -> float:
    lines = [f"Student,ID,SIS Login ID,Section,{TITLE} (1)", "Points Possible,,,,20"]
    lines += [f"Student {id},{7000 + n},{id},A," for n, id in enumerate(_grade(folder, 50 * times))]
    write(folder, {"gradebook.csv": "\n".join(lines)})
    command = [*GRADER, "export", "gradebook.csv"]
    if f"{50 * times} marks" not in (said := run(command, folder)):
        sys.exit(f"Not every mark was exported:\n{said}")
    return seconds(lambda: run(command, folder))


def regrade(folder: Path, times: int) -> float:
    _grade(folder, 50 * times)
    return seconds(lambda: run([*GRADER, "submissions"], folder))


def _grade(folder: Path, size: int) -> list[str]:
    write_scripts(write_course(folder) / "submissions", make_class(size))
    run([*GRADER, "submissions"], folder)
    return list(marks(folder))


def check(folder: Path, times: int) -> float:
    return cold(_kit(folder, times), [*GRADER, "check", "mine.py"])


def watch(folder: Path, times: int) -> float:
    """From a save until the report ends."""
    kit, taken = _kit(folder, times), []
    command = [*GRADER, "check", "mine.py", "--watch"]
    with subprocess.Popen(command, cwd=kit, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        try:
            _await_report(watcher.stdout or [])
            for save in range(3):
                time.sleep(0.31)
                started = time.perf_counter()
                with open(kit / "mine.py", "a") as file:
                    file.write(f"\nsaves = {save}\n")
                _await_report(watcher.stdout or [])
                taken.append(time.perf_counter() - started)
        finally:
            watcher.terminate()
    return statistics.median(taken)


def _await_report(lines: Iterable[str]) -> None:
    if not any("Watching for changes" in line for line in lines):
        sys.exit("`grader check --watch` stopped.")


def _kit(folder: Path, times: int) -> Path:
    """A released kit, with right work that imports scikit-learn at the top."""
    run([*GRADER, "release", "kit"], write_course(folder, times, hidden=0))
    return write(folder / "kit", {"mine.py": make_class(2)[1].script})


def table(product: str, folder: Path, times: int) -> float:
    """One submission, and the key."""
    cases = [{"name": "a large table", "given": _TABLE.format(rows=10_000 * times)}]
    write_problem(folder, "table", _ANSWER.format(_RIGHT), points=1, call="with_product(df)", cases=cases)
    taken = cold(write(write_config(folder), {"submissions/alice.py": _ANSWER.format(product)}))
    if (mark := marks(folder)["alice"]["table"]) != (product != _WRONG):
        sys.exit(f"`{product}` earned {mark}.")
    return taken


_PROBLEMS, _STUDENTS, _CASES = "5 and 50 problems", "50 and 500 students", "20 and 200 visible cases"
_ROWS = "10,000 and 100,000 rows"
COMMANDS: dict[str, list[tuple[str, str, Callable[[Path, int], float]]]] = {
    "verify": [("`verify`", _PROBLEMS, verify)],
    "release": [("`release`", _PROBLEMS, release)],
    "quiz": [("`quiz`, the example's questions", _STUDENTS, quiz)],
    "export": [("`export`", _STUDENTS, export)],
    "regrade": [("A regrade, nothing changed", _STUDENTS, regrade)],
    "check": [("`check`, cold, in a kit", _CASES, check)],
    "watch": [("A recheck under `check --watch`", _CASES, watch)],
    "table": [
        (f"A DataFrame answer, {verdict}", _ROWS, partial(table, product))
        for verdict, product in (("right", _RIGHT), ("within tolerance", _NEARLY), ("wrong", _WRONG))
    ],
}
WITHOUT_INPUT = {
    "check": ('`python -c "import pandas"`', [sys.executable, "-c", "import pandas"]),
    "help": ("`--help`", [*GRADER, "--help"]),
}
NAMES = list(COMMANDS | WITHOUT_INPUT)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--small", is_flag=True, help="Leave out the larger inputs.")
def main(names: tuple[str, ...], small: bool) -> None:
    rows: list[list[str]] = []
    with workspace() as folder:
        for name in names or NAMES:
            click.echo(f"Timing {name} ...", err=True)
            for label, sizes, measure in COMMANDS.get(name, []):
                first = measure(folder / f"small{len(rows)}", 1)
                second = 0 if small else measure(folder / f"large{len(rows)}", 10)
                larger = ["", ""] if small else [f"{second:.3f}", f"{second / first:.1f}"]
                rows.append([label, sizes, f"{first:.3f}", *larger])
            if name in WITHOUT_INPUT:
                label, command = WITHOUT_INPUT[name]
                rows.append([label, "", f"{cold(folder, command):.3f}", "", ""])
    print_table(["Command", "Inputs", "Small, s", "Large, s", "Large ÷ small"], rows)


if __name__ == "__main__":
    main()
