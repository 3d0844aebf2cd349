"""A wheel of this very grader for students: no example course, and only the libraries that a check needs."""

import re
import tempfile
import tomllib
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.text import digest, write_files

PACKAGE = Path(__file__).parents[1]

# A check imports none of these. An assignment that uses one has it added to its kit's requirements.
_STAFF_ONLY = {
    *("altair", "matplotlib", "scikit-learn", "scipy"),
    *("cloudpickle", "flask", "hatchling", "ipython", "waitress"),
}

# IPython installs over 50 MB, and a check needs only the two modules that read magics. The wheel carries
# copies of them, so a student's notebook is also read exactly as the official run will read it.
_IPYTHON_MODULES = ("IPython/core/inputtransformer2.py", "IPython/utils/tokenutil.py")
_IPYTHON_IMPORT = re.compile(rb"from IPython\.(?:core(?=\.inputtransformer2)|utils(?= import tokenutil))")


def dependencies() -> dict[str, str]:
    """All that the full grader needs: each requirement, by the name of its package."""
    needs = _pyproject()["project"]["dependencies"]
    return {re.split(r"[^\w.-]", need)[0]: need for need in needs}


def build_wheel() -> tuple[str, bytes]:
    """Its file name and content. The version changes with the content, so pip replaces an older copy."""
    full = _pyproject()["project"]
    files = _own_files() | _ipython_files() | {"LICENSE": (_project_folder() / "LICENSE").read_bytes()}
    project = {key: full[key] for key in ("name", "description", "requires-python", "classifiers", "scripts")}
    project |= {
        "license": f"{full['license']} AND BSD-3-Clause",
        "license-files": ["LICENSE", "LICENSE-IPython"],
        "dependencies": [need for name, need in dependencies().items() if name not in _STAFF_ONLY],
    }
    content = digest(repr(project), *files, *files.values())
    project["version"] = f"{full['version']}+kit.h{content[:12]}"

    from hatchling.builders.wheel import WheelBuilder

    settings = {"build": {"packages": ["grader"], "ignore-vcs": True}}
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        builder = WheelBuilder(folder, config={"project": project, "tool": {"hatch": settings}})
        (wheel,) = map(Path, builder.build(directory=folder, versions=["standard"]))
        return wheel.name, wheel.read_bytes()


def _project_folder() -> Path:
    """Where pyproject.toml and LICENSE are: inside an installed package, or beside a checked-out one."""
    return PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent


@cache
def _pyproject() -> dict[str, Any]:
    path = _project_folder() / "pyproject.toml"
    if (PACKAGE / "_ipython").is_dir():
        raise UsageError("This is a student's copy of the grader. Install the full one.")
    return tomllib.loads(path.read_text("utf-8"))


def _own_files() -> dict[str, bytes]:
    """The package, without the marking app, or what installing added, which has the examples' solutions."""
    added = _pyproject()["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"].values()
    left_out = [*added, "grader/marking"]
    files = {}
    for path in sorted(PACKAGE.rglob("*")):
        name = path.relative_to(PACKAGE.parent)
        is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if path.is_file() and not is_litter and not any(map(name.is_relative_to, left_out)):
            files[name.as_posix()] = path.read_bytes()
    return {name: _redirected(code) if name.endswith(".py") else code for name, code in files.items()}


def _ipython_files() -> dict[str, bytes]:
    ipython = metadata.distribution("ipython")
    files = {
        f"grader/_ipython/{Path(name).name}": _redirected(Path(str(ipython.locate_file(name))).read_bytes())
        for name in _IPYTHON_MODULES
    }
    licence = ipython.read_text("licenses/LICENSE") or ipython.read_text("LICENSE") or ""
    return files | {"grader/_ipython/__init__.py": b"", "LICENSE-IPython": licence.encode()}


def _redirected(code: bytes) -> bytes:
    return _IPYTHON_IMPORT.sub(b"from grader._ipython", code)
