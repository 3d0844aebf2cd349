"""`python run.py example` grades the example class; `python run.py test` runs the tests.

Each first sets up .venv, if it is missing or pyproject.toml has changed. `slow` runs the long tests,
and `lint` the other checks.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTEST = ["-m", "pytest", "-q", "-n", "auto", "--dist", "loadfile"]
TASKS = {  # the extras that each needs, and its commands
    "example": ("", [["-m", "grader", "submissions"]]),
    "test": ("[test]", [[*PYTEST, "-m", "not slow"]]),
    "slow": ("[test]", [[*PYTEST, "-m", "slow"]]),
    "lint": (
        "[test,lint]",
        [
            ["-m", "ruff", "check"],
            ["-m", "ruff", "format", "--check"],
            ["-m", "mypy"],
            ["-c", "from importlinter.cli import lint_imports_command as run; run()"],
        ],
    ),
}


def set_up(extras: str) -> None:
    done, wanted = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if done.is_file() and done.read_bytes() == wanted:
        return
    print("Setting up .venv; this takes a minute or two, once.", flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT, check=True
    )
    subprocess.run([PYTHON, "-m", "compileall", "-q", "grader"], cwd=ROOT, check=True)
    done.write_bytes(wanted)


def main(task: str = "", *more: str) -> None:
    if task not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The grader needs Python 3.11 or later.")
    extras, commands = TASKS[task]
    try:
        set_up(extras)
        for command in commands:
            subprocess.run([PYTHON, *command, *more], cwd=ROOT, check=True)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
