"""A student's notebook as it runs: its modules, and what Jupyter does around each statement."""

import contextlib
import linecache
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

from grader.sandbox.child import data_paths, jupyter
from grader.sandbox.child.outcomes import Observed, Printed
from grader.sandbox.protocol import Execute, Outcome


class Notebook:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._modules: dict[str, ModuleType] = {}
        self._functions: dict[str, Any] = {}  # the last that a `def` bound to each name
        self._still_called: set[str] = set()
        self._stdout: Any = None

    def namespace(self, name: str) -> dict[str, Any]:
        """That of the notebook itself, which is `__main__`, or of one of the student's modules."""
        if name not in self._modules:
            module = self._modules[name] = sys.modules[name] = ModuleType(name)
            package, _, last = name.rpartition(".")
            path = os.path.join(self.folder, *name.split("."))
            vars(module).update(__file__=f"{path}.py", __path__=[path], __package__=package)
            if package:
                self.namespace(package)[last] = module
        return vars(self._modules[name])

    def execute(self, statement: Execute) -> Outcome:
        namespace = self.namespace(statement.module)
        if statement.source[1]:
            _remember_source(statement.code.co_filename, *statement.source)
        with Observed() as observed:
            with self._own_stdout():
                value = jupyter.evaluate(statement.code, namespace)
            if statement.shows:
                jupyter.show(value, namespace)
            if statement.function and statement.module == "__main__":
                self._functions[statement.function] = namespace[statement.function]
                self._still_called.update([statement.function] if statement.still_called else [])
        data_paths.redirect_new_libraries()
        if statement.ends_cell:
            jupyter.close_figures()
        return observed.outcome

    @contextlib.contextmanager
    def _own_stdout(self) -> Iterator[None]:
        """After `sys.stdout = buffer`, the statements that follow print there too."""
        sys.stdout = self._stdout or sys.stdout
        try:
            yield
        finally:
            self._stdout = None if isinstance(sys.stdout, Printed) else sys.stdout

    def restore_functions(self, called: Iterable[str]) -> None:
        """After `kmeans = KMeans().fit(X)`, the function of that name is still the one that was meant."""
        namespace = self.namespace("__main__")
        for name in self._functions.keys() & {*called, *self._still_called}:
            if not callable(namespace.get(name)):
                namespace[name] = self._functions[name]

    def export(self, names: Iterable[str], private_files: Iterable[str]) -> Outcome:
        with Observed() as observed:
            import cloudpickle

            private = {
                file.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for file in private_files
            }
            for name in private & sys.modules.keys():
                cloudpickle.register_pickle_by_value(sys.modules[name])
            namespace = self.namespace("__main__")
            observed.outcome.value = cloudpickle.dumps({name: namespace[name] for name in names})
        return observed.outcome

    def replace(self, pickled: bytes) -> Outcome:
        """A function that came from one of the student's modules is replaced there too."""
        with Observed() as observed:
            main = self.namespace("__main__")
            for name, value in pickle.loads(pickled).items():
                for namespace in map(vars, self._modules.values()):
                    if namespace is not main and name in namespace and callable(value):
                        namespace[name] = value
                main[name] = value
        return observed.outcome


def _remember_source(file: str, first: int, text: str) -> None:
    lines: Any = linecache.cache.setdefault(file, (0, None, [], file))[2]  # type: ignore[misc]
    lines += ["\n"] * (first - 1 - len(lines))
    lines[first - 1 :] = f"{text}\n".splitlines(keepends=True)
