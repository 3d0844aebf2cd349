"""The confined process that runs one student's code. It is given inputs, and returns values."""

import builtins
import contextlib
import marshal
import os
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any, BinaryIO, NoReturn

import msgspec

from grader.sandbox import steps, watch
from grader.sandbox.protocol import MAX_FILE_BYTES, REPLY_HEADER, Outcome, Step
from grader.text import shorten

try:
    import resource
except ImportError:  # Windows, where the grader's own polling enforces the limits
    resource = None  # type: ignore[assignment]


def serve(reading: int, writing: int, scratch: str, confine: Callable[[], str], baseline: int) -> NoReturn:
    """`baseline` is the address space already in use, or 0 where that cannot be limited."""
    try:
        incoming, outgoing = open(reading, "rb", 8192, closefd=False), open(writing, "wb", 8192)  # noqa: SIM115
        os.chdir(scratch)
        try:
            hello = Outcome(name=str(os.getpid()), message=confine())
        except Exception as error:
            hello = Outcome("crash", message=f"{type(error).__name__}: {error}")
        _reply(outgoing, hello)
        if hello.status == "returned":
            _work(incoming, outgoing, scratch, baseline)
    finally:
        os._exit(0)


def _work(incoming: BinaryIO, outgoing: BinaryIO, scratch: str, baseline: int) -> None:
    most_memory_mb, data_names = _receive(incoming)
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    sys.path.append(scratch)
    output = os.open(".printed", os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
    os.dup2(output, 1)
    os.dup2(output, 2)
    _limit("RLIMIT_FSIZE", MAX_FILE_BYTES, MAX_FILE_BYTES)
    if data_names:
        from grader.sandbox import data_paths

        data_paths.redirect(data_names, scratch)
    _reply(outgoing, Outcome())  # whatever goes wrong before this reply is not the student's doing
    modules: dict[str, ModuleType] = {}
    memory_mb = 0
    steps.seed()
    while True:
        for step in map(Step._make, _receive(incoming)):
            if baseline and step.memory_mb != memory_mb:
                memory_mb = step.memory_mb
                _limit("RLIMIT_AS", baseline + (memory_mb << 20), baseline + (most_memory_mb << 20))
            if step.module not in modules:
                modules[step.module] = _new_module(step.module, scratch)
            if step.module.startswith("__main__"):
                sys.modules["__main__"] = modules[step.module]
            outcome = steps.perform(step, vars(modules[step.module]))
            _collect_output(output, outcome)
            _reply(outgoing, outcome)


def _new_module(label: str, scratch: str) -> ModuleType:
    name, _, file = label.partition(":")
    module = ModuleType(name)
    vars(module).update({watch.STUDENT: True, "__file__": os.path.join(scratch, file), "__path__": []})
    module.__package__ = name.rpartition(".")[0]
    sys.modules[name] = module
    if module.__package__:
        parent = sys.modules.get(module.__package__) or _new_module(module.__package__, scratch)
        setattr(parent, name.rpartition(".")[2], module)
    return module


def _collect_output(output: int, outcome: Outcome) -> None:
    _flush()
    size = os.lseek(output, 0, os.SEEK_CUR)
    if not size:
        return
    os.lseek(output, 0, os.SEEK_SET)
    outcome.printed = shorten(os.read(output, 2000).decode(errors="replace"), 1000)
    _flush()  # what a full file had held back
    os.ftruncate(output, 0)
    os.lseek(output, 0, os.SEEK_SET)
    if size >= MAX_FILE_BYTES:
        outcome.status, outcome.message = "output", f"printed over {MAX_FILE_BYTES // 10**6} MB"


def _flush() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        try:  # noqa: SIM105
            stream.flush()  # type: ignore[union-attr]
        except (OSError, ValueError):
            pass


def _limit(name: str, soft: int, hard: int) -> None:
    if resource:
        with contextlib.suppress(ValueError):  # the machine's own limit is lower
            resource.setrlimit(getattr(resource, name), (soft, hard))


def _receive(incoming: BinaryIO) -> Any:
    """Raises EOFError when the grader has gone."""
    return marshal.loads(incoming.read(int.from_bytes(incoming.read(8))))


def _reply(outgoing: BinaryIO, outcome: Outcome) -> None:
    value, after, outcome.value, outcome.inputs_after = outcome.value, outcome.inputs_after, b"", b""
    report = msgspec.json.encode(outcome)
    outgoing.writelines([REPLY_HEADER.pack(len(report), len(value), len(after)), report, value, after])
    outgoing.flush()


class _Shell:
    """Stands in for `get_ipython()` inside functions and blocks: magics and shell lines do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


def imitate_a_notebook() -> None:
    vars(builtins).update(get_ipython=_Shell, display=lambda *_, **__: None)
    sys.argv[:] = [""]
