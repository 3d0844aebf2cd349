"""Where things are in a student kit, and how one is opened."""

from pathlib import Path

import msgspec

from grader.assignment.key_cache import load_keys
from grader.assignment.loading import KIT_KEY, load_assignment, read_config
from grader.errors import UsageError
from grader.grading.examiner import Examiner
from grader.grading.self_check import Kit
from grader.kinds import AnyKey, code
from grader.records import FORMAT
from grader.sandbox.host import Sandbox


class KitKey(msgspec.Struct):
    """The content of one checks.msgpack."""

    format: int
    position: int
    key: AnyKey


def find_config(near: Path) -> Path:
    """The config.yaml of the working folder, or else the nearest one above `near`."""
    folders = [Path(), near, *near.resolve().parents]
    found = (folder / "config.yaml" for folder in folders if (folder / "problems").is_dir())
    return next(filter(Path.is_file, found), Path("config.yaml"))


def load_kit(config_path: Path, sandbox: Sandbox) -> Kit:
    paths = sorted(config_path.parent.glob(f"problems/*/{KIT_KEY}"))
    if not paths:
        assignment = load_assignment(config_path)
        keys = [key.for_students() for key in load_keys(assignment, sandbox)]
        return Kit(assignment.config.title, Examiner.of(assignment, keys))
    keys = [stored.key for stored in sorted(map(_read, paths), key=lambda stored: stored.position)]
    names = {name for key in keys if isinstance(key, code.Key) for name in key.names}
    data = {file.name: file.read_bytes() for path in paths for file in path.parent.glob("data/*")}
    return Kit(read_config(config_path)[0].title, Examiner(keys, [key.id for key in keys], names, data))


def _read(path: Path) -> KitKey:
    try:
        stored = msgspec.msgpack.decode(path.read_bytes(), type=KitKey)
        if stored.format <= FORMAT:
            return stored
    except ValueError:
        pass
    raise UsageError(f"{path} is damaged, or needs another version of the grader. Get the kit again.")
