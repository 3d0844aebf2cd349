"""Running one submission against the trials of several code problems, in one child."""

import ast
import re
from dataclasses import dataclass, field
from functools import cache
from types import CodeType

from grader.kinds.code.key import Key
from grader.sandbox import session
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import MAX_VALUE_BYTES, Outcome, Step
from grader.submissions.slicing import needed
from grader.submissions.sources import Broken, Source, Statement, compile_statement
from grader.submissions.work import Work

_SMALL_VALUE = 4_000_000  # bytes that any call may return
# Imported by the fork server when graded code needs them. Only these names ever reach it.
_PRELOADABLE = re.compile(
    r"sklearn(\.(cluster|datasets|decomposition|ensemble|impute|linear_model|metrics|model_selection"
    r"|naive_bayes|neighbors|pipeline|preprocessing|svm|tree))?\b"
    r"|scipy(\.(cluster|linalg|optimize|sparse|spatial|special|stats))?\b"
    r"|matplotlib\b|altair\b|seaborn\b|statsmodels\.api\b"
)


@dataclass
class Run:
    """What one submission's code did."""

    sources: dict[str, list[Source]] = field(default_factory=dict)  # by problem; the first was graded
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)  # by problem, one for each trial
    statements: dict[Statement, Outcome] = field(default_factory=dict)  # those that were run


def run_code(work: Work, keys: list[Key], data: dict[str, bytes], sandbox: Sandbox) -> None:
    """Leaves a Run in `work.memo`, for each key's `judge`."""
    run = work.memo["run"] = Run(_choose_sources(work, keys))
    graded: dict[Source, list[Key]] = {}
    for key in keys:
        run.outcomes[key.id] = [Outcome("missing")] * len(key.trials)
        if run.sources[key.id] and key.trials:
            graded.setdefault(run.sources[key.id][0], []).append(key)
    if not graded:
        return
    planner = _Planner(work, keys)
    for source, its_keys in graded.items():
        planner.add_module(
            f"__main__:{source.name}", source, {name for key in its_keys for name in key.names}
        )
    program = planner.program
    program.calls = [
        call for source, its_keys in graded.items() for key in its_keys for call in calls(key, source.name)
    ]
    program.files = {name: content for name, content in work.files.items() if not _is_source(name)} | data
    program.data_names = list(data)
    program.watch = [target for key in keys for target in (*key.require, *key.forbid)]
    program.preload += ["matplotlib.pyplot"] * any(call.step.plot for call in program.calls)
    statements, outcomes = session.run(sandbox, program)
    run.statements = {
        planner.statements[position]: outcome for position, outcome in sorted(statements.items())
    }
    run.outcomes.update({call.problem: [] for call in program.calls})
    for position, call in enumerate(program.calls):
        run.outcomes[call.problem].append(outcomes[position])


def calls(key: Key, file: str) -> list[session.Call]:
    return [
        session.Call(
            key.id,
            trial.case,
            (case := key.cases[trial.case]).hidden,
            Step(
                f"__main__:{file}",
                _compiled(case.call, "eval"),
                case.cpu_seconds,
                case.memory_mb,
                trial.inputs,
                tuple(case.names),
                _compiled(case.imports, "exec") if case.imports else None,
                _room_for(trial.expected, case.raises),
                bool(key.unchanged),
                case.rules.method == "plot",
            ),
        )
        for trial in key.trials
    ]


def _room_for(expected: bytes, raises: str) -> int:
    """Enough for the right answer in a wordier form. The reference itself has no expected value yet."""
    return min(_SMALL_VALUE + 8 * len(expected), MAX_VALUE_BYTES) if expected or raises else MAX_VALUE_BYTES


@cache
def _compiled(code: str, mode: str) -> CodeType:
    return compile(code, "<call>", mode)


def _is_source(name: str) -> bool:
    return name.lower().endswith((".py", ".ipynb"))


def _choose_sources(work: Work, keys: list[Key]) -> dict[str, list[Source]]:
    """Of the files that hold an answer, the best is the one that answers most of the course."""
    if len(work.sources) > 1:
        wanted = {*work.ids, *(name for key in keys for name in key.names)}
        work.sources.sort(key=lambda source: -len(wanted & source.defined))
    return {
        key.id: work.defining(key.names) or next(filter(None, (work.defining([n]) for n in key.names)), [])
        for key in keys
    }


class _Planner:
    """Lays out the needed statements, with those of a helper module just before its first import."""

    def __init__(self, work: Work, keys: list[Key]) -> None:
        self.work = work
        self.program = session.Program()
        self.statements: list[Statement] = []
        self._modules: set[str] = set()
        self._cases = [case for key in keys for case in key.cases]
        self._memory_mb = max(case.memory_mb for case in self._cases)
        self._keys = keys

    def add_module(self, label: str, source: Source, names: set[str]) -> None:
        self._modules.add(label)
        cpu_seconds = self._top_level_limit(source)
        for statement in needed(source.statements, names, lambda dotted: bool(self.work.helper(dotted))):
            for dotted in statement.facts.imports:
                self._prepare_import(dotted, source)
            try:
                code = compile_statement(statement)
            except (SyntaxError, RecursionError, MemoryError) as error:
                source.broken.append(
                    Broken(statement.where, statement.text, getattr(error, "msg", "too deep"))
                )
                continue
            self.statements.append(statement)
            step = Step(label, code, cpu_seconds, self._memory_mb, inert=statement.facts.inert)
            self.program.statements.append(step)

    def _top_level_limit(self, source: Source) -> float:
        """A graded variable is computed at top level, so its problem's limit applies there."""
        functions = {s.node.name for s in source.statements if isinstance(s.node, ast.FunctionDef)}
        variables = source.defined - functions
        least = min(case.cpu_seconds for case in self._cases)
        return max([least, *(case.cpu_seconds for case in self._cases if variables.intersection(case.names))])

    def _prepare_import(self, dotted: str, importer: Source) -> None:
        if found := self.work.helper(dotted):
            name, source = found
            if f"{name}:{source.name}" not in self._modules and source is not importer:
                self.add_module(f"{name}:{source.name}", source, self._asked_of(source))
        elif library := _PRELOADABLE.match(dotted):
            self.program.preload.append("matplotlib.pyplot" if library[0] == "matplotlib" else library[0])

    def _asked_of(self, helper: Source) -> set[str]:
        """Every name that another file could be taking from `helper`."""
        names: set[str] = set()
        for source in self.work.sources:
            every = [statement.facts for statement in source.statements] if source is not helper else []
            star = any("*" in facts.binds for facts in every)
            for facts in every:
                names |= facts.attributes | {dotted.rpartition(".")[2] for dotted in facts.imports}
                names |= {*facts.mentions, *(n for k in self._keys for n in k.names)} if star else set()
                names |= helper.defined if "getattr" in facts.mentions else set()
        return names
