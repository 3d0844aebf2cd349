"""A course folder: its config, its problems, and their keys, cached until something they need changes."""

import contextlib
import functools
import operator
import os
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from grader.config import Config
from grader.errors import UsageError
from grader.grading.examiner import Examiner
from grader.kinds import KINDS, author_code
from grader.kinds.base import Context, Key, Spec
from grader.sandbox.host import Sandbox
from grader.specs import SpecFile
from grader.text import closest, digest, write_atomically

CACHE = ".grader-cache"
KIT_KEY = "checks.msgpack"  # takes the place of problem.yaml in a student kit
RESERVED_IDS = {"student", "name", "total", "possible", "penalty", "status", "flags"}
_LIBRARIES = ("grader", "numpy", "pandas", "scikit-learn", "scipy", "matplotlib", "altair")
AnyKey: Any = functools.reduce(operator.or_, (kind.Key for kind in KINDS.values()))


@dataclass
class Assignment:
    folder: Path
    config: Config
    config_file: SpecFile
    specs: dict[str, Spec]
    files: dict[str, SpecFile]
    data: dict[str, bytes]  # every problem's data files, by name

    def starter_files(self) -> dict[str, bytes]:
        """What staff put in starter/. It goes in the kit, and is no sign of copying."""
        folder = self.folder / "starter"
        paths = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
        junk = {"__pycache__", ".ipynb_checkpoints"}
        return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if junk.isdisjoint(p.parts)}

    def select(self, only: str | None) -> list[str]:
        """The ids that `--only` names, in the course's order."""
        return select(list(self.specs), only)

    def examiner(self, keys: list[Key]) -> Examiner:
        names = {name for spec in self.specs.values() for name in spec.graded_names()}
        return Examiner(keys, list(self.specs), names, self.data)

    def context(self, id: str, sandbox: Sandbox) -> Context:
        return Context(id, self.folder / "problems" / id, self.files[id], self.config, self.data, sandbox)

    def keys(self, sandbox: Sandbox, ids: Iterable[str] | None = None) -> list[Key]:
        with ThreadPoolExecutor(3) as pool:
            try:
                return list(pool.map(lambda id: self._key(id, sandbox), self.specs if ids is None else ids))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                sandbox.close()
                raise

    @cached_property
    def hashes(self) -> dict[str, str]:
        """For each problem, a hash of all that its key depends on."""
        return {id: self._hash(id) for id in self.specs}

    @cached_property
    def _shared_hash(self) -> str:
        settings = f"{self.config.seed} {self.config.limits} {versions()}"
        return digest(settings, own_hash(), *self.data, *self.data.values())

    def files_of(self, id: str, reads: list[str] | None = None) -> list[Path]:
        """Every file that the problem's key is made from."""
        folder = self.folder / "problems" / id
        inside = [
            path
            for path in sorted(folder.rglob("*"))
            if not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
        ]
        data = [folder / name for name in self.specs[id].data_files()]
        outside = [self.folder / name for name in (self._cached_reads(id) if reads is None else reads)]
        return [path for path in [*inside, *data, *outside] if path.is_file()]

    def _hash(self, id: str, reads: list[str] | None = None) -> str:
        contents = (part for path in self.files_of(id, reads) for part in (path.name, path.read_bytes()))
        return digest(self._shared_hash, id, *contents)

    def _cached_reads(self, id: str) -> list[str]:
        """The files outside its folder that the problem's code opened when its key was last built."""
        with contextlib.suppress(OSError):
            return (self.folder / CACHE / f"{id}.reads").read_text("utf-8").splitlines()
        return []

    def _key(self, id: str, sandbox: Sandbox) -> Key:
        cache, context = self.folder / CACHE, self.context(id, sandbox)
        with contextlib.suppress(OSError, ValueError):
            stored_hash, key = msgspec.msgpack.decode(
                (cache / f"{id}.key").read_bytes(), type=tuple[str, AnyKey]
            )
            if stored_hash == self.hashes[id]:
                return key
        before = self._hash(id, [])
        key = self.specs[id].build(context)
        opened = author_code.files_opened.get(context.folder, ())
        reads = sorted(
            os.path.relpath(p, self.folder) for p in opened if not Path(p).is_relative_to(context.folder)
        )
        self.hashes[id] = self._hash(id, reads) if reads else before
        with contextlib.suppress(OSError):  # a read-only course is only slower
            cache.mkdir(mode=0o700, exist_ok=True)
            write_atomically(cache / ".gitignore", "*\n")
        with contextlib.suppress(OSError):
            write_atomically(cache / f"{id}.reads", "\n".join(reads))
            write_atomically(cache / f"{id}.key", msgspec.msgpack.encode((self.hashes[id], key)))
        return key


def read_config(path: Path) -> tuple[Config, SpecFile]:
    if not path.is_file():
        raise UsageError(
            f"{path} was not found. Run this in the course's folder, pass --config FILE, "
            "or start a course with `grader init DIR`."
        )
    file = SpecFile(path)
    return file.read(Config), file


def load_assignment(config_path: Path) -> Assignment:
    config, config_file = read_config(config_path)
    problems = config_path.parent / "problems"
    specs: dict[str, Spec] = {}
    files: dict[str, SpecFile] = {}
    for folder in sorted(problems.glob("[!._]*/")):
        if (folder / KIT_KEY).exists():
            raise UsageError(f"{config_path} belongs to a student kit. Use `grader check` here.")
        if not (folder / "problem.yaml").is_file():
            raise UsageError(f"{folder} has no problem.yaml. Add one, or start the folder's name with `_`.")
        check_id(folder.name)
        file = files[folder.name] = SpecFile(folder / "problem.yaml")
        specs[folder.name] = file.read_tagged({name: kind.Spec for name, kind in KINDS.items()}, "kind")
    if not specs:
        raise UsageError(f"{problems} holds no problem. Add one with `grader new ID`.")
    specs = dict(sorted(specs.items(), key=lambda item: item[1].order))
    return Assignment(
        config_path.absolute().parent, config, config_file, specs, files, _read_data(specs, files)
    )


def check_id(id: str) -> None:
    if id.lower() in RESERVED_IDS or not re.fullmatch(r"[^\W_][\w.-]*", id):
        taken = ", ".join(sorted(RESERVED_IDS))
        raise UsageError(f"`{id}` cannot be a problem's id. Use letters, digits and _, and none of {taken}.")


def select(ids: list[str], only: str | None) -> list[str]:
    chosen = re.findall(r"[^,\s]+", only or "") or ids
    for id in sorted(set(chosen) - set(ids)):
        guess = closest(id, ids)
        fix = f"Did you mean `{guess}`?" if guess else f"The problems are {', '.join(ids)}."
        raise UsageError(f"There is no problem `{id}`. {fix}")
    return [id for id in ids if id in chosen]


def _read_data(specs: dict[str, Spec], files: dict[str, SpecFile]) -> dict[str, bytes]:
    data: dict[str, bytes] = {}
    for id, spec in specs.items():
        for position, name in enumerate(spec.data_files()):
            path = files[id].path.parent / name
            if not path.is_file():
                raise files[id].error(f"the data file {path} is missing. Put it there.", "data", position)
            if path.name in ("solution.py", "problem.yaml", "config.yaml"):
                raise files[id].error(f"students could read {path.name}. Remove it.", "data", position)
            if data.setdefault(path.name, content := path.read_bytes()) != content:
                raise files[id].error(
                    f"another data file is also named {path.name}. Rename one.", "data", position
                )
    return data


@functools.cache
def versions() -> dict[str, str]:
    from importlib import metadata

    found = {"python": ".".join(map(str, sys.version_info[:3]))}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


@functools.cache
def own_hash() -> str:
    """Of the grader's own code and templates, since a change in them may change a mark or a page."""
    package = Path(__file__).parents[1]
    files = [path for path in package.rglob("*.*") if path.suffix in (".py", ".html", ".css", ".js")]
    return digest(
        *(path.read_bytes() for path in sorted(files) if "example" not in path.relative_to(package).parts)
    )
