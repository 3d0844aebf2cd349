"""Other machines, made out of this one: no fork, no Landlock, another user."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from helpers import ROOT, write

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
isolating = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot grade others' code")
root_only = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux")

NO_FORK = "import os; vars(os).pop('fork', None)"
# The kernel then answers as one without Landlock does, for the grader and all that it starts.
_LACKING = """
import errno, pyseccomp
calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for name in {}:
    calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
calls.load()
"""
NO_LANDLOCK = _LACKING.format([444])
NO_SANDBOX = _LACKING.format([444, "seccomp"])


def link_tree(source, target, ignore=None):
    def link(source, target):
        try:
            os.link(source, target)
        except OSError:  # another file system
            shutil.copy2(source, target)

    shutil.copytree(source, target, symlinks=True, ignore=ignore, copy_function=link, dirs_exist_ok=True)


def open_python(folder):
    """A copy of this Python, its libraries and the grader, that every user can read.

    Gives the interpreter, and the environment that it needs.
    """
    version = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    library, python = folder / "lib" / version, folder / "bin" / version
    link_tree(sysconfig.get_path("stdlib"), library, shutil.ignore_patterns("site-packages", "test"))
    packages = library / "site-packages"
    unused = shutil.ignore_patterns("*.pth", "grader", "tests", "mypy*", "playwright", "jedi", "debugpy")
    link_tree(sysconfig.get_path("purelib"), packages, unused)
    shutil.copytree(ROOT / "grader", packages / "grader")
    write(packages, {"grader/example/problems/row_score/solution.py": "# as a wheel carries it"})
    python.parent.mkdir()
    shutil.copy(os.path.realpath(sys.executable), python)
    for shared in Path(sys.base_prefix, "lib").glob("*.so*"):
        if shared.is_file() and sys.base_prefix != "/usr":
            shutil.copy(shared, folder / "lib")
    environment = {
        "LD_LIBRARY_PATH": str(folder / "lib"),
        "PYTHONPATH": str(packages),
        "HOME": "/nonexistent",
    }
    subprocess.run([python, "-c", "import pandas"], env=environment, check=True)
    return python, environment
