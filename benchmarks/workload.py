"""The made-up course that the benchmarks grade: 5 functions and 20 small cases, worth a point each.

    python benchmarks/workload.py DIR [--students N] [--notebooks] [--endless]

writes it, with a class, to DIR, where `grader submissions` can then be profiled.
"""

import random
import sys
from pathlib import Path

import click
import yaml
from measure import Marks, write
from students import IMPORTS, WRONG, Student, make_class, spell, write_notebooks, write_scripts

TITLE = "Benchmark"
CASES = 4  # for each problem
CALLS = {
    "assign_labels": "assign_labels(X, centers)",
    "compute_centroids": "compute_centroids(X, centers, labels)",
    "kmeans": "kmeans(X, centers, max_iter)",
    "row_score": "row_score(df)",
    "column_ends": "column_ends(df)",
}
SOLUTION = f"""{IMPORTS}

def assign_labels(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)


def compute_centroids(X, centers, labels):
    return np.array([X[labels == j].mean(axis=0) for j in range(len(centers))])


def kmeans(X, centers, max_iter):
    labels = None
    for n_iter in range(1, max_iter + 1):
        previous, labels = labels, assign_labels(X, centers)
        centers = compute_centroids(X, centers, labels)
        if np.array_equal(labels, previous):
            break
    return centers, labels, n_iter


def row_score(df):
    return df.apply(lambda row: row["y"] + 2 ** row["x"], axis=1)


def column_ends(df):
    return df.apply(lambda column: column.iloc[0] + column.iloc[-1])
"""


def given(id: str, case: int, copy: int = 0) -> str:
    """Code that sets a case's inputs: 6 to 18 points or rows, written out so that any tool can run it."""
    rng, size, k = random.Random(f"{id} {case} {copy}"), 6 + 4 * case, 2 + case // 2
    if "df" in CALLS[id]:
        columns = {name: [rng.randrange(10) for _ in range(size)] for name in "xy"}
        return f"df = pd.DataFrame({columns}, index={rng.sample(range(100), size)})"
    points = [[round(rng.gauss(0, 3), 3) for _ in range(k)] for _ in range(size)]
    values = {
        "X": f"np.array({points})",
        "centers": f"np.array({points[:k]})",
        "labels": f"np.array({[row % k for row in range(size)]})",
        "max_iter": "2" if case == CASES - 1 else "50",
    }
    return "\n".join(f"{name} = {values[name]}" for name in arguments(id))


def arguments(id: str) -> list[str]:
    return CALLS[id].removeprefix(id).strip("()").split(", ")


def write_problem(course: Path, id: str, solution: str, **spec: object) -> None:
    text = yaml.safe_dump({"kind": "code", "title": id, "prompt": f"Write `{id}`.", **spec}, sort_keys=False)
    write(course / "problems" / id, {"problem.yaml": text, "solution.py": solution})


def write_config(course: Path, cpu_seconds: float = 5) -> Path:
    config = f"title: {TITLE}\nseed: benchmark\nlimits: {{cpu_seconds: {cpu_seconds}}}\n"
    return write(course, {"config.yaml": config})


def write_course(course: Path, copies: int = 1, hidden: int = 2, cpu_seconds: float = 5) -> Path:
    """`hidden` cases of each problem are hidden. Further `copies` of the problems get other inputs."""
    for copy in range(copies):
        for id, call in CALLS.items():
            cases = [
                {"name": f"case {n + 1}", "given": given(id, n, copy), "hidden": n >= CASES - hidden}
                for n in range(CASES)
            ]
            mistake = {"hint": f"A known slip in {id}.", "code": spell(WRONG[id][0], random.Random(id))}
            name = f"{id}_{copy + 1}" if copy else id
            write_problem(course, name, SOLUTION, points=CASES, call=call, cases=cases, mistakes=[mistake])
    return write_config(course, cpu_seconds)


def confirm(students: list[Student], marks: Marks) -> None:
    """End the benchmark unless exactly the students with right code have full marks."""
    for student in students:
        if student.right != (set(marks[student.id].values()) == {CASES}):
            sys.exit(f"Wrong marks, {marks[student.id]}, for {student.id}:\n\n{student.script}")


def endless_ones(size: int) -> range:
    """2% of a class, spread evenly."""
    return range(min(25, size // 2), size, 50)


@click.command(help=__doc__)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", "size", type=click.IntRange(1, 10_000), default=500, show_default=True)
@click.option("--notebooks", is_flag=True, help="With 1 MB of saved outputs each, in place of scripts.")
@click.option("--endless", is_flag=True, help="2% of the class loop for ever.")
def main(folder: Path, size: int, notebooks: bool, endless: bool) -> None:
    if any(folder.glob("*")):
        raise click.UsageError(f"{folder} is not empty. Name a new folder.")
    students = make_class(size, endless=endless_ones(size) if endless else ())
    (write_notebooks if notebooks else write_scripts)(write_course(folder) / "submissions", students)


if __name__ == "__main__":
    main()
