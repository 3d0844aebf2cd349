"""How a notebook course scales: a large class, a regrade after one edit, and forty questions.

python benchmarks/notebook_scale.py [ROW]... [--kind KIND]
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec
from measure import GRADER, cold, marks, peak_memory, print_table, run, seconds, workspace, write
from notebook_classes import (
    KINDS,
    Course,
    Question,
    confirm,
    load,
    make_students,
    write_course,
    write_students,
)
from peer_setups import nbgrader_cell
from students import code_cell, notebook

Rows = Iterator[tuple[str, str, str]]  # the work, what it took, and how that compares


def graded(course: Course, folder: Path, size: int) -> float:
    students = make_students(course, size)
    write_students(course, write_course(course, folder) / "submissions", students)
    taken = cold(folder)
    confirm(students, marks(folder))
    return taken


def large(course: Course, folder: Path) -> Rows:
    hundred, thousand = (graded(course, folder / str(size), size) for size in (100, 1000))
    yield "1,000 notebooks", f"{thousand:.1f} s", f"{thousand / 10 / hundred:.2f} × the time for each at 100"
    pss, rss = peak_memory(folder / "1000")
    yield "The same, all processes together", f"{pss:.0f} MB PSS", f"{rss:.0f} MB as summed RSS"


def edit(course: Course, folder: Path) -> Rows:
    """The problem in the middle is edited: first its tolerance, then its solution."""
    first = graded(course, folder, 500)
    id = list(course.questions)[len(course.questions) // 2]
    cells = json.loads((folder / "hw.ipynb").read_bytes())["cells"]
    position = next(n for n, cell in enumerate(cells) if cell["source"][0].strip() == f"%%problem {id}")
    edits = {"tolerance": (position, "compare: {rtol: 1e-4}"), "solution": (position - 1, f"\n{id} = {id}")}
    for what, (cell, added) in edits.items():
        cells[cell]["source"].append(added)
        write(folder, {"hw.ipynb": notebook(cells)})
        taken = seconds(lambda: run([*GRADER, "submissions"], folder), runs=1)
        yield f"500 notebooks, one {what} edited", f"{taken:.1f} s", f"{taken / first:.2f} × a cold run"


def forty(course: Course, folder: Path) -> Rows:
    """The pandas class's opening, and forty questions of one line each."""
    lines = {f"q{n}": f"q{n} = trips.fare[trips.hour == {n % 24}].nlargest({n + 1}).sum()" for n in range(40)}
    visible = {"cases": [{"name": "the value"}]}
    questions = {id: Question(line, f"{id} = 0", visible) for id, line in lines.items()}
    course = msgspec.structs.replace(load("pandas"), questions=questions)
    write_course(course, folder)
    cells = list(map(code_cell, course.opening))
    for id, line in lines.items():
        solution = f"### BEGIN SOLUTION\n{line}\n### END SOLUTION"
        cells += [nbgrader_cell(solution, id, False), nbgrader_cell(f"assert {id} > 9", f"{id}_test", True)]
    source = write(folder.with_name("source"), {"hw.ipynb": notebook(cells)})
    shutil.copy(folder / "trips.csv", source)
    importing = [*GRADER, "import", "hw.ipynb", "../new"]
    taken = seconds(lambda: run(importing, source), lambda: shutil.rmtree(source / "../new", True))
    yield "40 questions: `import`", f"{taken:.1f} s", ""
    for command in (["verify"], ["release", "kit"]):
        yield f"40 questions: `{command[0]}`", f"{cold(folder, [*GRADER, *command]):.1f} s", ""
    write_students(course, folder / "kit", make_students(course, 1))
    yield "40 questions: `check`", f"{cold(folder / 'kit', [*GRADER, 'check', 's0000.ipynb']):.1f} s", ""


ROWS = {row.__name__: row for row in (large, edit, forty)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--kind", type=click.Choice(KINDS), default="pandas", show_default=True)
def main(names: tuple[str, ...], kind: str) -> None:
    with workspace() as folder:
        rows = [row for name in names or ROWS for row in ROWS[name](load(kind), folder / name)]
    print_table(["Work", "Took", "Compared"], rows)


if __name__ == "__main__":
    main()
