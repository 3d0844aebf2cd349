"""Driving the real command line on files that a test writes."""

import csv
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]


def environment(**more):
    """This checkout comes first, and a CI service's own variables stay out."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return {**inherited, "PYTHONPATH": path, "PYTHONIOENCODING": "utf-8", **more}


def command(*args, prelude=""):
    """`prelude` is Python that changes the machine as the grader sees it."""
    start = ["-P", "-c", f"{prelude}\nfrom grader.cli import main; main()"] if prelude else ["-m", "grader"]
    return [sys.executable, *start, *map(str, args)]


def grader(*args, cwd, status=0, env=None, prelude=""):
    done = subprocess.run(
        command(*args, prelude=prelude),
        cwd=cwd,
        env=environment(**env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )
    assert "Traceback (most" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = isinstance(content, str)
        path.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if text else content)
    return Path(folder)


def notebook(*cells):
    """A cell is code, or a dict for anything else."""
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    made = [
        cell if isinstance(cell, dict) else {**code, "source": textwrap.dedent(cell).strip("\n")}
        for cell in cells
    ]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def grades(folder, out="results"):
    with open(Path(folder, out, "grades.csv"), encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def result(folder, student, staff=False):
    return json.loads(
        Path(folder, "results", "staff" if staff else "students", f"{student}.json").read_bytes()
    )


def problem(folder, student, id, staff=False):
    return next(each for each in result(folder, student, staff)["problems"] if each["id"] == id)


def samples(folder):
    """The content of each file under tests/samples/FOLDER, by its path from there."""
    top = ROOT / "tests/samples" / folder
    files = (path for path in sorted(top.rglob("*.*")) if "__pycache__" not in path.parts)
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}
