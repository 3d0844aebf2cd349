"""The zip that Gradescope builds its autograder from. It holds the solutions, and is for staff alone."""

import contextlib
import os
import re
import sys
from importlib import metadata
from pathlib import Path

from grader.assignment.key_cache import files_needed
from grader.assignment.loading import Assignment
from grader.errors import UsageError
from grader.lms.roster import staff_file
from grader.release.wheel import build_wheel, release, template, zipped


def autograder_zip(assignment: Assignment) -> bytes:
    name, wheel = build_wheel()
    files = {
        "setup.sh": template("setup.sh", python=".".join(map(str, sys.version_info[:2]))),
        "run_autograder": template("run_autograder"),
        "requirements.txt": "\n".join([f"./{name}", *_pinned(), ""]).encode(),
        "course/config.yaml": assignment.config_file.path.read_bytes(),
        name: wheel,
    }
    roster = (
        assignment.folder / assignment.config.roster
        if assignment.config.roster
        else staff_file(assignment.folder, "roster")
    )
    for path in [
        *(path for id in assignment.specs for path in files_needed(assignment, id)),
        *filter(None, [roster]),
    ]:
        inside = Path(os.path.relpath(path, assignment.folder))
        if inside.parts[0] == "..":
            raise UsageError(
                f"{path} is outside the course's folder, so the zip cannot hold it. Move it inside."
            )
        files[f"course/{inside.as_posix()}"] = path.read_bytes()
    return zipped(files)


def _pinned() -> list[str]:
    """The versions that are installed here, so that Gradescope gives the marks that this machine gives."""
    pins = []
    for name in (re.split(r"[^\w-]", need)[0] for need in release()[1]):
        with contextlib.suppress(metadata.PackageNotFoundError):  # needed only on another platform
            pins.append(f"{name}=={metadata.version(name)}")
    return pins
