"""The problems' keys, cached until something that they need changes."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from grader.assignment.loading import Assignment
from grader.kinds import AnyKey, author_code
from grader.kinds.base import Key
from grader.sandbox.host import Sandbox
from grader.text import digest, write_atomically

CACHE = ".grader-cache"
_LIBRARIES = ("grader", "numpy", "pandas", "scikit-learn", "scipy", "matplotlib", "altair")


def load_keys(assignment: Assignment, sandbox: Sandbox, ids: Iterable[str] | None = None) -> list[Key]:
    return KeyCache(assignment).keys(sandbox, ids)


def files_needed(assignment: Assignment, id: str) -> list[Path]:
    """Every file that the problem's key was made from."""
    return KeyCache(assignment).files_of(id)


class KeyCache:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.folder, self.specs = assignment, assignment.folder, assignment.specs

    def keys(self, sandbox: Sandbox, ids: Iterable[str] | None = None) -> list[Key]:
        with ThreadPoolExecutor(3) as pool:
            try:
                return list(pool.map(lambda id: self._key(id, sandbox), self.specs if ids is None else ids))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                sandbox.close()
                raise

    @functools.cached_property
    def hashes(self) -> dict[str, str]:
        """For each problem, a hash of all that its key depends on."""
        return {id: self._hash(id) for id in self.specs}

    @functools.cached_property
    def _shared_hash(self) -> str:
        settings = f"{self.assignment.config.seed} {self.assignment.config.limits} {versions()}"
        return digest(settings, own_hash(), *self.assignment.data, *self.assignment.data.values())

    def files_of(self, id: str, reads: list[str] | None = None) -> list[Path]:
        """Every file that the problem's key is made from."""
        outside = [self.folder / name for name in (self._cached_reads(id) if reads is None else reads)]
        return [path for path in [*self.assignment.files_of(id), *outside] if path.is_file()]

    def _hash(self, id: str, reads: list[str] | None = None) -> str:
        contents = (part for path in self.files_of(id, reads) for part in (path.name, path.read_bytes()))
        return digest(self._shared_hash, id, *contents)

    def _cached_reads(self, id: str) -> list[str]:
        """The files outside its folder that the problem's code opened when its key was last built."""
        with contextlib.suppress(OSError):
            return (self.folder / CACHE / f"{id}.reads").read_text("utf-8").splitlines()
        return []

    def _key(self, id: str, sandbox: Sandbox) -> Key:
        cache, context = self.folder / CACHE, self.assignment.context(id, sandbox)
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
