"""The courses under samples/running. An answer's file is named for its verdict, in a folder named for its problem."""

import json
import re
import shutil

from helpers import ROOT, grades, notebook, result, write

SAMPLES = ROOT / "tests" / "samples" / "running"
MARKS = {"full": "1", "some": "1", "zero": "0", "unmarked": ""}  # "some" is one point of several


def answers(course):
    """By student."""
    paths = sorted((SAMPLES / course).glob("answers/*/*"))
    return {f"{path.parent.name}-{path.name.partition('.')[0]}": path for path in paths}


def cells_in(text):
    """`# %%` starts a cell, and may be followed by its metadata."""
    parts = ["", *re.split(r"(?m)^# %%(.*)\n", text)]
    return [
        {"cell_type": "code", "metadata": json.loads(metadata or "{}"), "source": source.removesuffix("\n")}
        for metadata, source in zip(parts[::2], parts[1::2], strict=True)
    ]


def set_up(course, folder, students=None):
    """An .ipy file is handed in as a notebook, below the course's opening cell."""
    shutil.copytree(SAMPLES / course, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("answers"))
    opening = (folder / "opening.ipy").read_text()
    for student, path in answers(course).items():
        if students is None or student in students:
            name, content = student + "".join(path.suffixes), path.read_bytes()
            if path.suffix == ".ipy":
                name, content = f"{student}.ipynb", notebook(opening, *cells_in(content.decode())).encode()
            write(folder, {f"submissions/{name}": content})
    return folder


def flags(folder, student, id):
    """Those on one problem, or on a submission that was refused as a whole."""
    found = result(folder, student, staff=True)
    marked = [each for each in found["problems"] if each["id"] == id and each.get("cases")]
    return (marked[0] if marked else found).get("flags", [])


def assert_verdict(folder, student):
    """A mark that is withheld has a flag. One that is given has a flag only if its name says so."""
    problem, _, name = student.partition("-")
    verdict, second_word, *_ = name.split("_")
    assert grades(folder)[student][problem] == MARKS[verdict], result(folder, student, staff=True)
    assert bool(flags(folder, student, problem)) == (verdict == "unmarked" or second_word == "flagged")
