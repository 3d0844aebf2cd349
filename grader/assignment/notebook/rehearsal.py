"""A process that runs the solved notebook once, in a copy of its folder, and reports the files that it uses.

The notebook is its author's, so it is trusted. The copy is there so that running it changes no real file.
"""

import _thread
import ast
import builtins
import contextlib
import os
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import msgspec

from grader.assignment.notebook.mirror import HIDDEN, Mirror
from grader.assignment.notebook.reading_calls import paths_read_by
from grader.submissions.sources import Statement, compile_statement, read_source

_EVENTS = {"open", "sqlite3.connect", "os.listdir", "os.scandir", "import"}
NOT_IN_THE_SANDBOX = {"socket.connect", "socket.getaddrinfo", "subprocess.Popen", "os.system"}


class Request(msgspec.Struct):
    folder: str  # the notebook's
    copy: str  # an empty folder that stands in for it
    temporary: str  # the folder that holds the copy
    notebook: bytes
    calls: dict[int, list[tuple[str, str]]]  # by cell number: the `given` and the call of each case there
    cpu_seconds: float  # for one statement


class Report(msgspec.Struct):
    """Paths are relative to the notebook's folder."""

    read: dict[str, int] = {}  # each with the first cell that read it
    looked_for: set[str] = set()  # files and folders on which the result depends, whether they exist or not


class _Rehearsal:
    def __init__(self, request: Request) -> None:
        self.request, self.report = request, Report()
        self.folder, self.copy = Path(request.folder), Path(request.copy)
        self.mirror = Mirror(self.folder, self.copy, Path(request.temporary))
        self.named: dict[str, int] = {}  # files in a call that reads, which `open` may never hear of
        # Python may be installed inside the notebook's folder.
        installed = [Path(each) for each in (sys.prefix, sys.base_prefix, *sys.path)]
        self.libraries = [path for path in installed if self.folder in path.parents]
        self.cell = 0
        self.started: float | None = None  # the CPU time at which the running statement began
        self.watching = False

    def run(self) -> Report:
        names: dict[str, Any] = {"__name__": "__main__"}
        vars(builtins).update(get_ipython=MagicMock(), display=MagicMock())
        self.mirror.fill()
        os.chdir(self.copy)
        sys.path.insert(0, str(self.copy))
        sys.addaudithook(self._audit)
        threading.Thread(target=self._interrupt_slow_statements, daemon=True).start()
        source = read_source("notebook.ipynb", self.request.notebook)
        for name, content in source.written.items():
            self.mirror.prepare_to_write(name)
            Path(name).write_bytes(content)
        for cell in sorted({*map(_cell_of, source.statements), *self.request.calls}):
            self.cell = cell
            # Whatever fails here is reported later, with its place, by a problem that needs it.
            for statement in source.statements:
                if _cell_of(statement) == cell:
                    with contextlib.suppress(BaseException):
                        self._watch(statement.node, compile_statement(statement), names)
            for given, call in self.request.calls.get(cell, []):
                with contextlib.suppress(BaseException):
                    self._watch(ast.parse(call), call, _with_inputs(given, names))
        for name, cell in self.named.items():
            if self.mirror.is_original(name):
                self.report.read.setdefault(name, cell)
        return self.report

    def _watch(self, node: ast.AST, code: Any, names: dict[str, Any]) -> None:
        for path in paths_read_by(node, names):
            self._note_named_file(path)
        self.watching, self.started = True, time.process_time()
        try:
            exec(code, names)
        finally:
            self.watching, self.started = False, None

    def _interrupt_slow_statements(self) -> None:
        while True:
            time.sleep(0.2)
            if (started := self.started) and time.process_time() - started > self.request.cpu_seconds:
                _thread.interrupt_main()

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.watching:
            return
        if event in NOT_IN_THE_SANDBOX:
            raise PermissionError(f"{event} is not available to graded code")
        if event not in _EVENTS or isinstance(arguments[0], int):
            return
        self.watching = False
        try:
            self._note(event, arguments)
        finally:
            self.watching = True

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "import":
            package = arguments[0].partition(".")[0]
            if package not in sys.modules and package not in sys.stdlib_module_names:
                self.report.looked_for |= {package, f"{package}.py"}
            return
        name = self._name_of(os.fsdecode(arguments[0] or "."))
        if name is None:
            return
        if event in ("os.listdir", "os.scandir"):
            # Importing lists the folder too, but does not depend on all that is in it.
            if "importlib" not in sys._getframe(2).f_globals.get("__name__", ""):
                self.report.looked_for.add(name)
            return
        flags = arguments[2] if event == "open" else os.O_RDWR
        self.mirror.bring_in(name)
        if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            if self.mirror.is_original(name):
                self.report.read.setdefault(name, self.cell)
            self.report.looked_for.add(name)
        if flags & (os.O_WRONLY | os.O_RDWR):
            if not Path(os.path.abspath(os.fsdecode(arguments[0]))).is_relative_to(self.mirror.temporary):
                raise PermissionError(f"{name} is one of the course's own files")
            self.mirror.prepare_to_write(name)

    def _name_of(self, path: str) -> str | None:
        """None for a library's own files, which it opens by their full paths."""
        full = Path(os.path.abspath(path))
        for root in (self.copy, self.folder):
            if full.is_relative_to(root) and not any(map(full.is_relative_to, self.libraries)):
                name = full.relative_to(root)
                return None if any(part.startswith(HIDDEN) for part in name.parts) else name.as_posix()
        return None if os.path.isabs(path) else Path(os.path.relpath(full, self.copy)).as_posix()

    def _note_named_file(self, path: str) -> None:
        """For a URL or a Colab path, the file of that name beside the notebook is read in its place."""
        name = self._name_of(path) if "://" not in path else None
        if name is None:
            from grader.sandbox.child import data_paths

            file = re.split(r"[/\\]", path.partition("?")[0])[-1]
            self.report.looked_for |= {file, f"data/{file}"}
            name = next((each for each in (file, f"data/{file}") if (self.copy / each).is_file()), file)
            data_paths.redirect()
            data_paths.offer([name], str(self.copy))
        self.report.looked_for.add(name)
        self.mirror.bring_in(name)
        self.named.setdefault(name, self.cell)


def _with_inputs(given: str, names: dict[str, Any]) -> dict[str, Any]:
    """What `given` opens is the author's own, so it is not watched."""
    import numpy as np
    import pandas as pd

    scope = {"np": np, "pd": pd, **names, "rng": np.random.default_rng(0)}
    exec(given, scope)
    return scope


def _cell_of(statement: Statement) -> int:
    return int(statement.place.rpartition(" ")[2])


def main() -> None:
    result = Path(sys.argv.pop())
    report = _Rehearsal(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Request)).run()
    result.write_bytes(msgspec.msgpack.encode(report))
    os._exit(0)  # the notebook may have left threads running
