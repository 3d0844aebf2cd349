"""Laying out the top-level statements to run, with those of a helper module just before its first import."""

import ast
import re

from grader.kinds.code.key import Key
from grader.sandbox.protocol import Step
from grader.submissions.slicing import needed
from grader.submissions.sources import Broken, Source, Statement, compile_statement
from grader.submissions.work import Work

# Imported by the fork server when graded code needs them. Only these names ever reach it.
_PRELOADABLE = re.compile(
    r"sklearn(\.(cluster|datasets|decomposition|ensemble|impute|linear_model|metrics|model_selection"
    r"|naive_bayes|neighbors|pipeline|preprocessing|svm|tree))?\b"
    r"|scipy(\.(cluster|linalg|optimize|sparse|spatial|special|stats))?\b"
    r"|(matplotlib|altair|seaborn|statsmodels\.api|PIL|multiprocessing|concurrent)\b"
)
_PRELOADED_AS = {
    "matplotlib": "matplotlib.pyplot",
    "PIL": "PIL.Image",
    "multiprocessing": "grader.sandbox.pools",
    "concurrent": "grader.sandbox.pools",
}


class Plan:
    def __init__(self, work: Work, keys: list[Key]) -> None:
        self.steps: list[Step] = []
        self.statements: list[Statement] = []  # one for each step
        self.preload: list[str] = []
        self._work, self._keys = work, keys
        self._cases = [case for key in keys for case in key.cases]
        self._modules: set[str] = set()

    def add_module(self, label: str, source: Source, names: set[str]) -> None:
        self._modules.add(label)
        cpu_seconds, memory_mb = self._limits(source)
        statements = needed(source.statements, names, lambda dotted: bool(self._work.helper(dotted)))
        called = self._called_functions(statements)
        for statement in statements:
            for dotted in statement.facts.imports:
                self._prepare_import(dotted, source)
            try:
                code = compile_statement(statement)
            except (SyntaxError, RecursionError, MemoryError) as error:
                message = getattr(error, "msg", "the code is nested too deeply")
                source.broken.append(Broken(statement.where, statement.text, message))
                continue
            kept = (
                tuple(statement.facts.binds & called) if isinstance(statement.node, ast.FunctionDef) else ()
            )
            self.statements.append(statement)
            self.steps.append(
                Step(label, code, cpu_seconds, memory_mb, names=kept, inert=statement.facts.inert)
            )

    def _called_functions(self, statements: list[Statement]) -> set[str]:
        """Those that graded code calls, and whose name is also used for something else."""
        definitions = [s.facts for s in statements if isinstance(s.node, ast.FunctionDef)]
        reused = {
            name for s in statements if not isinstance(s.node, ast.FunctionDef) for name in s.facts.binds
        }
        return {
            name
            for name in reused & {name for facts in definitions for name in facts.binds}
            if any((name,) in facts.called for facts in definitions)
            or any(f"{name}(" in case.call for case in self._cases)
        }

    def _limits(self, source: Source) -> tuple[float, int]:
        """The course's. A graded variable is computed at top level, so its own limit may raise that."""
        variables = source.defined - source.functions
        own = [case.cpu_seconds for case in self._cases if variables.intersection(case.names)]
        cpu_seconds, memory_mb = self._keys[0].course_limits
        return max([cpu_seconds, *own]), max([memory_mb, *(case.memory_mb for case in self._cases)])

    def _prepare_import(self, dotted: str, importer: Source) -> None:
        if found := self._work.helper(dotted):
            name, source = found
            if f"{name}:{source.name}" not in self._modules and source is not importer:
                self.add_module(f"{name}:{source.name}", source, self._asked_of(source))
        elif library := _PRELOADABLE.match(dotted):
            self.preload.append(_PRELOADED_AS.get(library[0], library[0]))

    def _asked_of(self, helper: Source) -> set[str]:
        """Every name that another file could be taking from `helper`."""
        names: set[str] = set()
        for source in self._work.sources:
            every = [statement.facts for statement in source.statements] if source is not helper else []
            star = any("*" in facts.binds for facts in every)
            for facts in every:
                names |= facts.attributes | {dotted.rpartition(".")[2] for dotted in facts.imports}
                names |= {*facts.mentions, *(n for k in self._keys for n in k.names)} if star else set()
                names |= helper.defined if "getattr" in facts.mentions else set()
        return names
