"""A student's Python, made offline: it has the packages that it is asked for, and no others."""

import os
import shutil
import subprocess
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from helpers import environment
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def closure(requirements):
    """The names of the packages that installing `requirements` brings."""
    found, unread = set(), list(requirements)
    while unread:
        need = Requirement(unread.pop())
        name = canonicalize_name(need.name)
        if name not in found and (need.marker is None or need.marker.evaluate({"extra": ""})):
            found.add(name)
            unread += metadata.requires(name) or []
    return found


def files_of(packages):
    paths = (
        Path(file.locate()) for name in packages for file in metadata.files(name) if ".." not in file.parts
    )
    return [path for path in paths if path.is_file()]


class StudentsPython:
    def __init__(self, folder, packages):
        venv.create(folder, symlinks=True)
        (self.site,) = folder.glob("lib/python*/site-packages")
        self.python = folder / "bin/python"
        unwanted = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")  # each run would compile the grader again
        self.env = {name: value for name, value in environment().items() if name not in unwanted}
        self.env |= {"PIP_NO_INDEX": "1", "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        for path in files_of(packages):
            inside = path.relative_to(sysconfig.get_path("purelib"))
            if "tests" not in inside.parts:
                (self.site / inside).parent.mkdir(parents=True, exist_ok=True)
                try:
                    os.link(path, self.site / inside)
                except OSError:  # another file system
                    shutil.copy2(path, self.site / inside)

    def run(self, *arguments, cwd, status=0):
        command = [self.python, *arguments]
        done = subprocess.run(command, cwd=cwd, env=self.env, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout
