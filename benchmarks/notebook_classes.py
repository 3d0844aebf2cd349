"""Made-up notebook courses and their students, from the descriptions in classes/.

    python benchmarks/notebook_classes.py KIND DIR [--students N]

writes one to DIR, where `grader submissions` can then be profiled.
"""

import contextlib
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np
import pandas as pd
import yaml
from measure import Marks, write
from students import code_cell, notebook, spell

FOLDER = Path(__file__).with_name("classes")
KINDS = sorted(file.stem for file in FOLDER.glob("*.yaml"))


class Question(msgspec.Struct):
    right: str
    wrong: str
    problem: dict[str, Any] = {}
    value: str = ""  # what another tool's test looks at, if that is not the variable itself


class Course(msgspec.Struct):
    about: str
    data: str
    opening: list[str]
    questions: dict[str, Question]

    @property
    def solutions(self) -> dict[str, str]:
        return {id: spell(question.right, random.Random(0)) for id, question in self.questions.items()}


@dataclass
class Student:
    id: str
    answers: dict[str, str]
    wrong: str  # the question that they get wrong, if any


def load(kind: str) -> Course:
    return msgspec.yaml.decode((FOLDER / f"{kind}.yaml").read_bytes(), type=Course)


def make_students(course: Course, size: int) -> list[Student]:
    """Two in three have one wrong answer, which later answers may inherit."""
    students = []
    for number in range(size):
        rng = random.Random(number)
        wrong = rng.choice(list(course.questions)) if number % 3 else ""
        answers = {id: spell(q.wrong if id == wrong else q.right, rng) for id, q in course.questions.items()}
        students.append(Student(f"s{number:04}", answers, wrong))
    return students


def write_data(course: Course, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(folder):
        exec(course.data, {"np": np, "pd": pd, "rng": np.random.default_rng(0)})


def write_course(course: Course, folder: Path) -> Path:
    cells = list(course.opening)
    for id, solution in course.solutions.items():
        spec = yaml.safe_dump(course.questions[id].problem) if course.questions[id].problem else ""
        cells += [f"# BEGIN SOLUTION\n{solution.strip()}\n# END SOLUTION", f"%%problem {id}\n{spec}"]
    write_data(course, folder)
    config = "title: Benchmark\nnotebook: hw.ipynb\n"
    return write(folder, {"config.yaml": config, "hw.ipynb": notebook(list(map(code_cell, cells)))})


def write_students(course: Course, folder: Path, students: list[Student]) -> None:
    for student in students:
        cells = list(course.opening)
        for id, answer in student.answers.items():
            cells += [answer, f'grader.check("{id}")']
        write(folder, {f"{student.id}.ipynb": notebook(list(map(code_cell, cells)))})


def confirm(students: list[Student], marks: Marks, follows_through: bool = True) -> None:
    """A time means nothing unless each student lost marks on their wrong answer, and only there."""
    for student in students:
        lost = {id for id, mark in marks[student.id].items() if mark < 1}
        expected = {student.wrong} - {""}
        if lost != expected and (follows_through or not (expected and expected <= lost)):
            sys.exit(f"{student.id} got {student.wrong or 'nothing'} wrong, but lost marks on {lost}.")


@click.command(help=__doc__)
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", "size", type=click.IntRange(1), default=100)
def main(kind: str, folder: Path, size: int) -> None:
    course = load(kind)
    write_students(course, write_course(course, folder) / "submissions", make_students(course, size))


if __name__ == "__main__":
    main()
