"""Turning a spec's cases into a key's: which names each call takes, and the inputs that `given` makes."""

import ast
import builtins
import contextlib
import re
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader import inputs, wire
from grader.compare.describe import as_code
from grader.errors import UsageError
from grader.kinds.author_code import names_in, needs_and_sets, run_given
from grader.kinds.base import Context
from grader.kinds.code.key import Case, Trial
from grader.kinds.code.limits import REFERENCE_MEMORY_MB, REFERENCE_SECONDS, stated_limits
from grader.kinds.code.solution import Solution
from grader.kinds.code.spec import Problem
from grader.sandbox.protocol import plain_name
from grader.text import closest

_PASTEABLE = 4000  # bytes of input that are still worth printing as code
_FINDS_NAMES_ITSELF = re.compile(r"\b(globals|locals|vars|dir)\(\)|(?<![\w.])(eval|unittest\.main)\(")


class Author:
    """One problem as its author wrote it, and the errors that point into it."""

    def __init__(self, spec: Problem, context: Context) -> None:
        self.spec, self.context, self.error = spec, context, context.file.error
        if context.reference is None:
            raise self.error("solution.py is missing. Put the reference solution beside this file.")
        self.solution = Solution(context.reference, context.id)
        folder = context.file.path.parent
        for why in self.solution.unreadable:
            raise UsageError(f"{folder / why}")
        # A notebook may show a syntax error on purpose. If an answer is lost by it, the reference will fail.
        for broken in self.solution.source.broken if context.reference.name.endswith(".py") else []:
            raise UsageError(f"{folder / broken.where}: {broken.message}. Fix the syntax.")
        self.expectations: dict[int, bytes] = {}  # by the id of the trial

    @contextlib.contextmanager
    def blaming(self, *keys: Any) -> Iterator[None]:
        """Report what the author's code raises at the line of the spec that ran it."""
        try:
            yield
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            stack = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in stack if frame.f_code.co_filename == "solution.py"]
            is_script = self.solution.reference.name.endswith(".py")
            where = f" at solution.py, line {lines[-1]}" if lines and is_script else ""
            what = next(key for key in reversed(keys) if isinstance(key, str))
            raise self.error(f"`{what}` failed{where}: {_named(error)}", *keys) from None

    def evaluate(self, code: str, seed: object, variables: dict[str, Any] | None = None) -> dict[str, Any]:
        return run_given(
            code, solution=self.solution.script, seed=seed, folder=self.context.folder, inputs=variables
        )

    def case(self, position: int) -> tuple[Case, list[str]]:
        """With the names of its inputs. A limit that the author left unset is generous, for the reference."""
        case, solution = self.spec.cases[position], self.solution
        call, at = (case.call, ("cases", position, "call")) if case.call else (self.spec.call, ("call",))
        call = call.strip()
        with self.blaming(*at):
            compile(call, "<call>", "exec")
            needs, sets = needs_and_sets(call)
        with self.blaming("cases", position, "given"):
            given = needs & names_in(case.given)[0]
        with self.blaming("cases", position, "test"):
            compile(test := (case.test or self.spec.test).strip(), "<test>", "exec")
        names = sorted(needs - given & solution.defined)
        others = needs - given - {*names, "np", "pd", *vars(builtins)}
        imports = [
            each for each in solution.source.statements if each.facts.imports and not each.facts.defines
        ]
        unknown = others.difference(*(each.facts.binds for each in imports))
        imports = [
            each for each in imports if each.facts.binds & others or (unknown and "*" in each.facts.binds)
        ]
        if not names and unknown and not any("*" in each.facts.binds for each in imports):
            guess = next(filter(None, (closest(name, solution.defined) for name in sorted(unknown))), None)
            fix = f"Did you mean `{guess}`?" if guess else "Define the graded name there."
            errors = [f"There is a syntax error at {each.where}." for each in solution.source.broken[-1:]]
            message = [f"`{call}` uses nothing that {solution.reference.name} defines.", fix, *errors]
            raise self.error(" ".join(message), *at)
        definitions = [solution.definition_of(name) for name in names]
        seconds, memory_mb = stated_limits(case.limits, self.spec.limits, self.context.config.limits)
        shared = solution.defined | solution.read_by_functions
        built = Case(
            name=case.name,
            names=names,
            weight=case.weight,
            cpu_seconds=seconds or REFERENCE_SECONDS,
            memory_mb=memory_mb or REFERENCE_MEMORY_MB,
            hidden=case.hidden,
            call=call,
            imports="\n".join(ast.unparse(each.node) for each in imports),
            in_globals=not given and bool(sets & shared or _FINDS_NAMES_ITSELF.search(call)),
            stdin=case.stdin,
            data={name: self._stand_in(name, path, position) for name, path in case.data.items()},
            rules=case.compare or self.spec.compare,
            test=test,
            raises=case.raises,
            hint=case.hint.strip(),
            is_variable=not given and not any(each and each.facts.defines for each in definitions),
        )
        return built, sorted(given, key=lambda name: re.search(rf"\b{name}\b", call).start())  # type: ignore[union-attr]

    def trials(self, position: int, names: list[str], graded: set[str]) -> Iterator[Trial]:
        case, context = self.spec.cases[position], self.context
        bound = {name for statement in self.solution.source.statements for name in statement.facts.binds}
        stands_alone = "random" not in case.given and names_in(case.given)[1].isdisjoint(
            bound - {"np", "pd"} | {"rng"}
        )
        for repeat in range(case.repeat):
            seed = (context.config.seed, context.id, case.name, repeat)
            with self.blaming("cases", position, "given"):
                variables = self.evaluate(case.given, seed) if case.given else {}
                values = {name: variables[name] for name in names}
                try:
                    packed = inputs.pack(
                        values, given=case.given, solution=self.solution.script, graded=graded
                    )
                except ValueError as error:
                    raise self.error(f"`given` failed: {error}", "cases", position, "given") from None
            if stands_alone or len(packed) > _PASTEABLE:
                shown = case.given.strip()
            else:
                shown = "\n".join(f"{name} = {as_code(value)}" for name, value in values.items())
            trial = Trial(position, packed if values else b"", shown, _scale(values))
            if case.expect:
                with self.blaming("cases", position, "expect"):
                    expected = self.evaluate(f"_ = ({case.expect}\n)", seed, variables)["_"]
                    self.expectations[id(trial)] = wire.encode(expected, strict=True)
            yield trial

    def _stand_in(self, name: str, path: str, position: int) -> bytes:
        at = ("cases", position, "data")
        if plain_name(name) not in map(plain_name, self.context.data):
            known = ", ".join(self.context.data) or "none"
            raise self.error(f"`{name}` is not one of the assignment's data files ({known}).", *at)
        if not (self.context.folder / path).is_file():
            raise self.error(f"the data file {self.context.folder / path} is missing. Put it there.", *at)
        return (self.context.folder / path).read_bytes()


def _named(error: BaseException) -> str:
    if isinstance(error, wire.WireError):
        advice = "for a model, `model.predict(X)` or `model.coef_`. For a plot, write `compare: plot`"
        return f"{error}. Use arrays, tables and plain values: {advice}."
    return f"{type(error).__name__}: {error}"


def _scale(values: dict[str, Any]) -> float:
    """The size of the input's floats, if they are all small."""
    tables = [
        pd.DataFrame(v).select_dtypes(float) if isinstance(v, (pd.Series, pd.DataFrame)) else v
        for v in values.values()
    ]
    arrays = [np.asarray(table) for table in tables if isinstance(table, (np.ndarray, pd.DataFrame, float))]
    sizes = [
        np.abs(array).max(initial=0, where=np.isfinite(array)) for array in arrays if array.dtype.kind == "f"
    ]
    return float(min(1, max(sizes, default=0) or 1))
