"""Running one submission against the trials of several code problems, in one child."""

from dataclasses import dataclass, field
from functools import cache
from types import CodeType

from grader.kinds.code.key import Key
from grader.kinds.code.planning import Plan
from grader.sandbox import session
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import MAX_VALUE_BYTES, Outcome, Step
from grader.submissions.sources import Source, Statement, is_code
from grader.submissions.work import Work

_SMALL_VALUE = 4_000_000  # bytes that any call may return


@dataclass
class Run:
    """What one submission's code did."""

    sources: dict[str, list[Source]] = field(default_factory=dict)  # by problem; the first was graded
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)  # by problem, one for each trial
    undefined: dict[str, list[str]] = field(default_factory=dict)  # by problem: graded names that it lacks
    statements: dict[Statement, Outcome] = field(default_factory=dict)  # those that were run

    def shares_state(self) -> bool:
        """Whether one problem's call could have changed what another's sees."""
        every = [statement.facts for statement in self.statements]
        return len(self.outcomes) > 1 and any(not f.inert or f.rebinds or f.stored_into for f in every)


def run_of(work: Work) -> Run:
    return work.memo[__name__]


def start_run(work: Work) -> Run:
    """Each key's `judge` reads the work's latest run."""
    work.memo[__name__] = Run()
    return run_of(work)


def run_code(work: Work, keys: list[Key], data: dict[str, bytes], sandbox: Sandbox) -> Run:
    run = start_run(work)
    graded: dict[Source, list[Key]] = {}
    for key in keys:
        run.sources[key.id] = _sources_for(key, work)
        run.undefined[key.id] = [] if run.sources[key.id] else key.names
        run.outcomes[key.id] = [Outcome("missing")] * len(key.trials)
        if run.sources[key.id] and key.trials:
            graded.setdefault(run.sources[key.id][0], []).append(key)
    if not graded:
        return run
    plan, program = Plan(work, keys), session.Program()
    for source, its_keys in graded.items():
        plan.add_module(f"__main__:{source.name}", source, {name for key in its_keys for name in key.names})
        program.calls += [call for key in its_keys for call in calls(key, source.name)]
    program.statements = plan.steps
    program.preload = plan.preload + ["matplotlib.pyplot"] * any(call.step.plot for call in program.calls)
    program.watch = [target for key in keys for target in (*key.require, *key.forbid)]
    _add_files(program, work, data)
    statements, outcomes = session.run(sandbox, program)
    run.statements = {plan.statements[position]: outcome for position, outcome in sorted(statements.items())}
    run.outcomes.update({call.problem: [] for call in program.calls})
    for position, call in enumerate(program.calls):
        run.outcomes[call.problem].append(outcomes[position])
    return run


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


def _sources_for(key: Key, work: Work) -> list[Source]:
    return work.defining(key.names) or next(filter(None, (work.defining([name]) for name in key.names)), [])


def _add_files(program: session.Program, work: Work, data: dict[str, bytes]) -> None:
    """A problem's data file takes the place of the student's own copy."""
    written = {name: content for source in work.sources for name, content in source.written.items()}
    own = {name: content for name, content in (written | work.files).items() if not is_code(name)}
    program.data_names = [*(name for name in own if not name.endswith((".yaml", ".md"))), *data]
    modules = {name: content for name, content in work.files.items() if name.endswith(".py")}
    program.files = (modules if len(work.sources) > 1 else {}) | own | data  # for importlib.import_module
