"""Writing a kit into its folder and its zip, over an earlier release, without losing anyone's work."""

import contextlib
import hashlib
import os
import shutil
import zipfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import msgspec

from grader.assignment.loading import KIT_KEY
from grader.errors import UsageError
from grader.release.packing import zipped
from grader.text import write_files

MANIFEST = "tools/files.json"  # the set-up script reads it too
_CACHES = {"__pycache__", ".pytest_cache"}


class _Manifest(msgspec.Struct):
    """What a release wrote, so that the next one can tell those files from people's own."""

    zip: str
    files: dict[str, str]  # path to SHA-256


@dataclass
class Written:
    moved: list[str]  # to `earlier_folder`
    foreign: list[str]  # left in the folder, though no part of the kit


def zip_path(folder: Path) -> Path:
    return _beside(folder, ".zip")


def earlier_folder(folder: Path) -> Path:
    return _beside(folder, "-earlier")


def require_room(folder: Path, course: Path) -> None:
    folder_path, course_path = folder.resolve(), course.resolve()
    if folder_path.is_relative_to(course_path / "starter"):
        raise UsageError("The kit is made from starter/, so it cannot go there. Name another folder.")
    is_course = course_path.is_relative_to(folder_path) or any(folder.glob("problems/*/problem.yaml"))
    is_kit = any(folder.glob(f"problems/*/{KIT_KEY}")) or (folder / MANIFEST).is_file()
    if is_course or (any(folder.glob("[!.]*")) and not is_kit):
        raise UsageError(f"{folder} is neither empty nor an earlier kit. Name a new folder.")


def write_kit(folder: Path, files: dict[str, bytes]) -> Written:
    """What the last release wrote is replaced. What someone has changed since is moved beside the folder."""
    manifest = _Manifest(zip_path(folder).name, {name: _hash(content) for name, content in files.items()})
    files = files | {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest))}
    written = _clear(folder, files)
    if zip_path(folder).exists() and not _is_our_zip(zip_path(folder)):
        _set_aside(zip_path(folder), earlier_folder(folder) / zip_path(folder).name)
        written.moved.append(zip_path(folder).name)
    write_files(folder, {MANIFEST: files[MANIFEST]} | files)
    write_files(zip_path(folder).parent, {zip_path(folder).name: zipped(files)})
    return written


def _clear(folder: Path, files: dict[str, bytes]) -> Written:
    released = _released(folder)
    # A kit with no manifest does not say which of its files are ours, so any of them may be a leftover.
    all_may_be_ours = not released and any(folder.glob(f"problems/*/{KIT_KEY}"))
    new_folders = {parent for name in files for parent in _parents(name)}
    paths, projects = _contents(folder)
    written = Written(moved=[], foreign=[path.relative_to(folder).as_posix() for path in projects])
    for path in paths:
        name = path.relative_to(folder).as_posix()
        content = None if path.is_symlink() else path.read_bytes()
        is_ours = content is not None and (content == files.get(name) or _hash(content) == released.get(name))
        is_in_the_way = name in files or name in new_folders or not files.keys().isdisjoint(_parents(name))
        if is_ours or name == MANIFEST or path.name == KIT_KEY or _CACHES & set(name.split("/")):
            path.unlink()
        elif is_in_the_way or name in released or all_may_be_ours or ".ipynb_checkpoints/" in name:
            _set_aside(path, earlier_folder(folder) / name)
            written.moved.append(name)
        else:
            written.foreign.append(name)
            continue
        for parent in _parents(name):
            with contextlib.suppress(OSError):  # it still holds something
                (folder / parent).rmdir()
    return written


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Every file and link, and apart from them the repositories and environments, which must stay whole."""
    paths, projects = [], []
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        if path.name == ".git" or (path / "pyvenv.cfg").is_file() or (path / "conda-meta").is_dir():
            projects.append(path)
        elif path.is_symlink() or path.is_file():
            paths.append(path)
        else:
            more_paths, more_projects = _contents(path)
            paths += more_paths
            projects += more_projects
    return paths, projects


def _parents(name: str) -> list[str]:
    return [parent.as_posix() for parent in Path(name).parents[:-1]]


def _released(folder: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest).files
    except (OSError, ValueError):
        return {}


def _is_our_zip(path: Path) -> bool:
    """Whether it is a kit's zip just as a release wrote it, and so holds nobody's work."""
    try:
        with zipfile.ZipFile(path) as archive:
            listed = msgspec.json.decode(archive.read(MANIFEST), type=_Manifest).files
            names = set(archive.namelist()) - {MANIFEST}
            return listed == {name: _hash(archive.read(name)) for name in names}
    except (zipfile.BadZipFile, OSError, KeyError, ValueError):
        return False


def _set_aside(path: Path, target: Path) -> None:
    numbered = (target.with_name(f"{number}-{target.name}") for number in count(1))
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, next(spare for spare in numbered if not os.path.lexists(spare)))


def _beside(folder: Path, ending: str) -> Path:
    return folder.resolve().with_name(folder.resolve().name + ending)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
