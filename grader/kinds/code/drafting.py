"""Drafting a key from its spec: the cases, and the inputs that `given` makes."""

import ast
import contextlib
import inspect
import pkgutil
import re
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader import wire
from grader.compare.describe import as_code
from grader.errors import UsageError
from grader.inputs import pack
from grader.kinds.author_code import names_in, run_given
from grader.kinds.base import Context
from grader.kinds.code.key import Case, Key, Trial
from grader.kinds.code.spec import Spec
from grader.submissions.slicing import upstream
from grader.submissions.sources import NotCode, read_source
from grader.text import closest, decode

CPU_SECONDS, MEMORY_MB = 5, 1024
_PASTEABLE = 4000  # bytes of input that are still worth printing as code


def solution_of(context: Context) -> str:
    if context.reference is None:
        raise context.file.error("solution.py is missing. Put the reference solution beside this file.")
    return decode(context.reference.content)


class Draft:
    def __init__(self, spec: Spec, context: Context) -> None:
        self.spec, self.context, self.error = spec, context, context.file.error
        self.solution = solution_of(context)
        path = context.file.path.with_name("solution.py")
        try:
            self.source = read_source("solution.py", self.solution.encode())
        except NotCode as error:
            raise UsageError(f"{path} {error}.") from None
        for broken in self.source.broken:
            raise UsageError(f"{path.parent / broken.where}: {broken.message}. Fix the syntax.")
        self.expectations: dict[int, bytes] = {}  # by the id of the trial

    @contextlib.contextmanager
    def blaming(self, *keys: Any) -> Iterator[None]:
        """Report what the author's code raises at the line of the spec that ran it."""
        try:
            yield
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            lines = [
                n for f, n in traceback.walk_tb(error.__traceback__) if f.f_code.co_filename == "solution.py"
            ]
            where = f" at solution.py, line {lines[-1]}" if lines else ""
            what = next(key for key in reversed(keys) if isinstance(key, str))
            raise self.error(f"`{what}` failed{where}: {_named(error)}", *keys) from None

    def evaluate(self, code: str, seed: object, inputs: dict[str, Any] | None = None) -> dict[str, Any]:
        return run_given(code, solution=self.solution, seed=seed, folder=self.context.folder, inputs=inputs)

    def key(self) -> Key:
        spec, limits = self.spec, self.context.config.limits
        cases, trials = [], []
        for position in range(len(spec.cases)):
            case, inputs = self._case(position)
            cases.append(case)
            trials += sorted(self._trials(position, inputs), key=lambda trial: len(trial.inputs))
        for name in set(spec.unchanged) - {name for case in spec.cases for name in names_in(case.given)[0]}:
            raise self.error(f"no case sets `{name}`. List the inputs by their names.", "unchanged")
        compare_file = self.context.folder / "compare.py"
        key = Key(
            **spec.heading(self.context),
            cases=cases,
            trials=trials,
            course_limits=(limits.cpu_seconds or CPU_SECONDS, limits.memory_mb or MEMORY_MB),
            require={self._target(name, "require"): name for name in spec.require},
            forbid={self._target(name, "forbid"): name for name in spec.forbid},
            unchanged=spec.unchanged,
            compare_source=decode(compare_file.read_bytes()) if compare_file.is_file() else "",
            oracle=spec.oracle.name if spec.oracle else "",
        )
        for name in filter(None, (case.rules.function for case in cases)):
            with self.blaming("compare"):
                if name not in key.comparisons:
                    raise self.error(
                        f"write `def {name}(actual, expected, inputs)` in compare.py.", "compare"
                    )
        makers = upstream(self.source.statements, key.names)
        key.solution = "\n\n".join(statement.text for statement in makers)
        key.starter = {name: self._starter(name) for name in key.names}
        return key

    def _case(self, position: int) -> tuple[Case, list[str]]:
        case = self.spec.cases[position]
        call, at = (case.call, ("cases", position, "call")) if case.call else (self.spec.call, ("call",))
        with self.blaming(*at):
            mentioned = names_in(ast.unparse(ast.parse(call.strip(), mode="eval")))[1]
        with self.blaming("cases", position, "given"):
            inputs = mentioned & names_in(case.given)[0]
        names = sorted(mentioned - inputs & self.source.defined)
        imports = [
            ast.unparse(statement.node)
            for statement in self.source.statements
            if statement.facts.imports and statement.facts.binds & (mentioned - inputs - {*names, "np", "pd"})
        ]
        if not names:
            known = self.source.defined
            guess = next(filter(None, (closest(name, known) for name in sorted(mentioned - inputs))), None)
            fix = f"Did you mean `{guess}`?" if guess else "Define the graded name there."
            raise self.error(f"`{call.strip()}` uses nothing that solution.py defines. {fix}", *at)
        limits = (case.limits, self.spec.limits, self.context.config.limits)
        built = Case(
            name=case.name,
            call=call.strip(),
            names=names,
            imports="\n".join(imports),
            rules=case.compare or self.spec.compare,
            raises=case.raises,
            hidden=case.hidden,
            weight=case.weight,
            cpu_seconds=next((each.cpu_seconds for each in limits if each.cpu_seconds), CPU_SECONDS),
            memory_mb=next((each.memory_mb for each in limits if each.memory_mb), MEMORY_MB),
        )
        return built, sorted(inputs, key=lambda name: re.search(rf"\b{name}\b", call).start())  # type: ignore[union-attr]

    def _trials(self, position: int, names: list[str]) -> Iterator[Trial]:
        case, context = self.spec.cases[position], self.context
        stands_alone = names_in(case.given)[1].isdisjoint({"rng", *self._solution_names()}) and (
            "random" not in case.given
        )
        for repeat in range(case.repeat):
            seed = (context.config.seed, context.id, case.name, repeat)
            with self.blaming("cases", position, "given"):
                variables = self.evaluate(case.given, seed)
                inputs = {name: variables[name] for name in names}
                encoded = pack(inputs)
            as_typed = stands_alone or len(encoded) > _PASTEABLE
            lines = [f"{name} = {as_code(value)}" for name, value in inputs.items()] if not as_typed else []
            trial = Trial(
                position, encoded, case.given.strip() if as_typed else "\n".join(lines), _scale(inputs)
            )
            if case.expect:
                with self.blaming("cases", position, "expect"):
                    expected = self.evaluate(f"_ = ({case.expect}\n)", seed, variables)["_"]
                    self.expectations[id(trial)] = wire.encode(expected, strict=True)
            yield trial

    def _solution_names(self) -> set[str]:
        return {name for statement in self.source.statements for name in statement.facts.binds} - {"np", "pd"}

    def _target(self, dotted: str, field: str) -> str:
        """`pandas.DataFrame.apply` as "pandas:DataFrame.apply"."""
        root, *rest = dotted.split(".")
        parts = [{"np": "numpy", "pd": "pandas"}.get(root, root), *rest]
        try:
            found = [pkgutil.resolve_name(".".join(parts[: n + 1])) for n in range(len(parts))]
        except (ImportError, AttributeError, ValueError):
            message = f"cannot find `{dotted}`. Write the full name, such as pandas.DataFrame.apply."
            raise self.error(message, field) from None
        modules = sum(map(inspect.ismodule, found))
        return f"{'.'.join(parts[:modules])}:{'.'.join(parts[modules:])}"

    def _starter(self, name: str) -> str:
        match [statement.node for statement in self.source.statements if name in statement.facts.binds][-1:]:
            case [ast.FunctionDef(args=arguments)]:
                return f"def {name}({ast.unparse(arguments)}):\n    ..."
            case [ast.ClassDef()]:
                return f"class {name}:\n    ..."
        return f"{name} = ..."


def _named(error: BaseException) -> str:
    if isinstance(error, wire.WireError):
        return (
            f"{error}. Use arrays, tables and plain values: for a model, `model.predict(X)` or `model.coef_`."
        )
    return f"{type(error).__name__}: {error}"


def _scale(inputs: dict[str, Any]) -> float:
    """The size of the input's floats, if they are all small."""
    tables = [
        pd.DataFrame(v).select_dtypes(float) if isinstance(v, (pd.Series, pd.DataFrame)) else v
        for v in inputs.values()
    ]
    arrays = [np.asarray(table) for table in tables if isinstance(table, (np.ndarray, pd.DataFrame, float))]
    sizes = [
        np.abs(array).max(initial=0, where=np.isfinite(array)) for array in arrays if array.dtype.kind == "f"
    ]
    return float(min(1, max(sizes, default=0) or 1))
