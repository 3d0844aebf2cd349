"""The zip that Gradescope builds its autograder from. It holds the solutions, and is for staff alone."""

import os
from pathlib import Path

from grader.assignment.key_cache import files_needed, load_keys
from grader.assignment.loading import Assignment
from grader.errors import UsageError
from grader.lms.roster import staff_file
from grader.release import requirements
from grader.release.packing import PYTHON, template, zipped
from grader.release.wheel import build_wheel
from grader.sandbox.host import Sandbox


def autograder_zip(assignment: Assignment) -> bytes:
    name, wheel = build_wheel()
    with Sandbox() as sandbox:
        needs = requirements.libraries(assignment, load_keys(assignment, sandbox), sandbox)
    files = {
        "setup.sh": template("setup.sh", python=PYTHON),
        "run_autograder": template("run_autograder"),
        "requirements.txt": "\n".join([f"./{name}", *requirements.pinned(needs), ""]).encode(),
        "course/config.yaml": assignment.config_file.path.read_bytes(),
        name: wheel,
    }
    for path in _course_files(assignment):
        inside = Path(os.path.relpath(path, assignment.folder))
        if inside.parts[0] == "..":
            raise UsageError(
                f"{path} is outside the course's folder, so the zip cannot hold it. Move it inside."
            )
        files[f"course/{inside.as_posix()}"] = path.read_bytes()
    return zipped(files)


def _course_files(assignment: Assignment) -> list[Path]:
    """All that a mark depends on. That includes the starter files, which tell a student's code from ours."""
    folder, config = assignment.folder, assignment.config
    paths = [
        path for id in assignment.specs for path in [*assignment.files_of(id), *files_needed(assignment, id)]
    ]
    paths += filter(Path.is_file, (folder / "starter" / name for name in assignment.starter_files()))
    if roster := folder / config.roster if config.roster else staff_file(folder, "roster"):
        paths.append(roster)
    return paths + list(folder.glob("printed.json"))
