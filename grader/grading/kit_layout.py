"""Where things are in a student kit, and how one is opened.

Each problem's visible cases are in problems/ID/checks.msgpack. Each data file is stored once, under the name
that the student's code reads it by.
"""

import re
from pathlib import Path

import msgspec

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import KIT_KEY, load_assignment, read_config
from grader.errors import UsageError
from grader.grading.examiner import Examiner
from grader.grading.self_check import Kit
from grader.kinds import AnyKey, code
from grader.sandbox.host import Sandbox
from grader.text import decode, digest

KIT_FORMAT = 2


class DataFile(msgspec.Struct):
    path: str  # in the kit; the file's own name, unless another file of the kit has that
    fingerprint: str


class KitKey(msgspec.Struct):
    """The content of one checks.msgpack."""

    format: int
    position: int
    key: AnyKey
    data: dict[str, DataFile]  # the assignment's, by name


def fingerprint(content: bytes) -> str:
    """Git may change a text file's line endings, which does not make it other data."""
    return digest(content.replace(b"\r\n", b"\n"))


def find_config(near: Path) -> Path:
    """The config.yaml of the working folder, or else the nearest one above `near`."""
    paths = (folder / "config.yaml" for folder in [Path(), near, *near.resolve().parents])
    return next(filter(_states_problems, paths), Path("config.yaml"))


def load_kit(config_path: Path, sandbox: Sandbox) -> Kit:
    """A student's kit, or for staff what the kit of their course would be."""
    folder = config_path.parent
    if not _states_problems(config_path):
        raise UsageError(
            f"The assignment's kit is not in {folder.resolve()}, so there is nothing to check against. "
            "Get it from your instructor, and work in its folder. On Colab or a JupyterHub, upload the "
            "kit's zip beside your notebook and run the notebook's first cell."
        )
    paths = folder.glob(f"problems/*/{KIT_KEY}")
    stored = sorted(map(_read_key, paths), key=lambda stored: stored.position)
    if not stored:
        assignment = load_assignment(config_path)
        keys = [key.for_students() for key in load_keys(assignment, sandbox)]
        return Kit(assignment.config.title, Examiner.of(assignment, keys))
    keys = [each.key for each in stored]
    data = {name: _read_data(folder, file) for name, file in stored[0].data.items()}
    names = {key.id: set(key.names if isinstance(key, code.Key) else ()) for key in keys}
    return Kit(read_config(config_path)[0].title, Examiner(keys, names, data))


def _states_problems(config_path: Path) -> bool:
    """Other tools have a config.yaml too. Ours has problems beside it, or names a notebook."""
    if not config_path.is_file():
        return False
    return (config_path.parent / "problems").is_dir() or bool(
        re.search(r"(?im)^notebook\s*:", decode(config_path.read_bytes()))
    )


def _read_key(path: Path) -> KitKey:
    try:
        stored = msgspec.msgpack.decode(path.read_bytes(), type=KitKey)
        if stored.format == KIT_FORMAT:
            return stored
    except ValueError:
        pass
    raise UsageError(
        f"{path} is damaged, or needs the grader that came with it. In the kit's folder, run "
        "`python -m pip install -r requirements.txt`. If that does not help, get the kit again."
    )


def _read_data(folder: Path, file: DataFile) -> bytes:
    path = folder / file.path
    if not path.is_file():
        raise UsageError(f"The kit's data file {path} is missing. Copy it from the kit again.")
    if fingerprint(content := path.read_bytes()) != file.fingerprint:
        raise UsageError(
            f"{path} has been changed, and you will be graded on the original. "
            "Rename your version, and copy the original from the kit again."
        )
    return content
