"""The problems' keys, cached until something that they are made from changes."""

import contextlib
import functools
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.assignment import file_reads
from grader.assignment.loading import CACHE, Assignment
from grader.assignment.software import installed_hash, own_hash
from grader.kinds import AnyKey, code
from grader.kinds.base import Context, Key
from grader.sandbox.host import Sandbox
from grader.text import digest, write_atomically

# Every other key of config.yaml or problem.yaml counts as bearing on marks, including any that is added.
_CONFIG_FOR_THE_GRADEBOOK = {"title", "roster", "due", "timezone", "late", "reveal", "reveal_after_due"}
_HEADING = {"title", "prompt", "points", "order"}
_FOR_THE_GRADEBOOK = {"order", "rubric_items", "rubric_start"}


def load_keys(assignment: Assignment, sandbox: Sandbox, ids: Iterable[str] | None = None) -> list[Key]:
    sandbox.expect(assignment.libraries)
    return KeyCache(assignment).keys(sandbox, ids)


def files_needed(assignment: Assignment, id: str) -> list[Path]:
    """Every file that the problem's key was made from."""
    read = [Path(os.path.normpath(assignment.folder / name)) for name in _cached_reads(assignment.folder, id)]
    listed = [path for folder in read if folder.is_dir() for path in sorted(folder.glob("[!.]*"))]
    return [path for path in dict.fromkeys([*assignment.files_of(id), *read, *listed]) if path.is_file()]


class KeyCache:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.folder, self.specs = assignment, assignment.folder, assignment.specs
        self.fingerprint = functools.cache(lambda name: file_reads.fingerprint(self.folder / name))
        self._stated = {id: self._stated_hash(id) for id in self.specs}
        # For each problem, a hash of all that its key depends on. Building a key may show that there is more.
        self.hashes = {id: self._hash(id, _cached_reads(self.folder, id)) for id in self.specs}

    def keys(self, sandbox: Sandbox, ids: Iterable[str] | None = None) -> list[Key]:
        file_reads.forget_modules()
        # These come first, since the author's code changes the working folder while it runs.
        contexts = [self.assignment.context(id, sandbox) for id in (self.specs if ids is None else ids)]
        with ThreadPoolExecutor(3) as pool:
            try:
                return list(pool.map(self._key, contexts))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                sandbox.close()
                raise

    def _key(self, context: Context) -> Key:
        id, spec = context.id, self.specs[context.id]
        cache = self.folder / CACHE
        with contextlib.suppress(OSError, ValueError):
            checksum, _, stored = (cache / f"{id}.key").read_bytes().partition(b"\n")
            if checksum.decode() == digest(self.hashes[id], stored):
                key = msgspec.msgpack.decode(stored, type=AnyKey)
                return replace(key, **spec.heading(context)) if isinstance(key, code.Key) else key
        reads = file_reads.Reads(self.folder)
        with reads.recording():
            key = spec.build(context)
        paths, stored = reads.paths(), msgspec.msgpack.encode(key)
        self.hashes[id] = self._hash(id, paths)
        with contextlib.suppress(OSError):  # a read-only course is only slower
            cache.mkdir(mode=0o700, exist_ok=True)
            write_atomically(cache / ".gitignore", "*\n")
        with contextlib.suppress(OSError):
            write_atomically(cache / f"{id}.reads", msgspec.json.encode(paths))
            write_atomically(cache / f"{id}.key", digest(self.hashes[id], stored).encode() + b"\n" + stored)
        return key

    def _hash(self, id: str, reads: list[str]) -> str:
        return digest(self._stated[id], *(part for name in reads for part in (name, self.fingerprint(name))))

    def _stated_hash(self, id: str) -> str:
        """Code is marked the same whatever its heading, but reading a typed answer needs the prompt."""
        spec, own_file = self.specs[id], os.path.abspath(self.assignment.files[id].path)
        is_code = isinstance(spec, code.Spec)
        files = [path for path in self.assignment.files_of(id) if os.path.abspath(path) != own_file]
        names = [os.path.relpath(path, self.folder) for path in files]
        reference = self.assignment.reference(id)
        return digest(
            self._shared_hash,
            id,
            _encoded(spec, leaving_out=_HEADING if is_code else _FOR_THE_GRADEBOOK),
            reference.content if reference else "",
            self._handout_code_hash if is_code else self._handout_hash,
            *(part for name in names for part in (name, self.fingerprint(name))),
        )

    @functools.cached_property
    def _shared_hash(self) -> str:
        config = _encoded(self.assignment.config, leaving_out=_CONFIG_FOR_THE_GRADEBOOK)
        return digest(config, own_hash(), installed_hash(), _hash_of(self.assignment.data))

    @functools.cached_property
    def _handout_hash(self) -> str:
        return _hash_of(self.assignment.starter_files())

    @functools.cached_property
    def _handout_code_hash(self) -> str:
        files = self.assignment.starter_files().items()
        return _hash_of(
            {name: _code_cells(data) if name.endswith(".ipynb") else data for name, data in files}
        )


class _Cell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def _code_cells(notebook: bytes) -> bytes:
    try:
        cells = msgspec.json.decode(notebook, type=_Notebook).cells
    except ValueError:
        return notebook
    return msgspec.json.encode([cell.source for cell in cells if cell.cell_type == "code"])


def _encoded(section: msgspec.Struct, leaving_out: set[str]) -> bytes:
    fields = {
        name: value for name, value in msgspec.structs.asdict(section).items() if name not in leaving_out
    }
    return msgspec.msgpack.encode([type(section).__module__, fields])


def _hash_of(files: dict[str, bytes]) -> str:
    return digest(*(part for name in sorted(files) for part in (name, files[name])))


def _cached_reads(course: Path, id: str) -> list[str]:
    """What the problem's code read when its key was last built. If this is lost, the key no longer fits."""
    with contextlib.suppress(OSError, ValueError):
        return msgspec.json.decode((course / CACHE / f"{id}.reads").read_bytes(), type=list[str])
    return []
