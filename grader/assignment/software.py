"""The grader's own code and the installed libraries, since a change in either may change a mark."""

import contextlib
import functools
import os
import sys
from pathlib import Path

from grader.text import digest

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("grader", "numpy", "pandas", "scikit-learn", "scipy", "matplotlib", "altair")
# These run only after the findings are made, or not in grading at all.
_AFTER_GRADING = {"commands", "gradebook", "lms", "marking", "release", "reports", "api.py", "cli.py"}


@functools.cache
def versions() -> dict[str, str]:
    """The main ones, for staff to read."""
    from importlib import metadata

    found = {"python": ".".join(map(str, sys.version_info[:3]))}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def installed_hash() -> str:
    """Of every installed package's version: a student may import any of them, or one that imports it."""
    found = set()
    for folder in sys.path:
        with contextlib.suppress(OSError):
            names = os.listdir(folder or ".")
            found |= {n for n in names if n.endswith((".dist-info", ".egg-info")) and n.count("-") > 1}
    return digest(str(sys.version_info[:3]), *sorted(found))


@functools.cache
def own_hash() -> str:
    """Of the grader's code that makes findings."""
    files = _own_files(".py")
    return digest(
        *(path.read_bytes() for path in files if path.relative_to(_PACKAGE).parts[0] not in _AFTER_GRADING)
    )


@functools.cache
def pages_hash() -> str:
    """Of all that may change how a result is shown."""
    return digest(*(path.read_bytes() for path in _own_files(".py", ".html", ".css", ".js")))


def _own_files(*suffixes: str) -> list[Path]:
    files = (path for path in _PACKAGE.rglob("*.*") if path.suffix in suffixes)
    return sorted(path for path in files if path.relative_to(_PACKAGE).parts[0] != "example")
