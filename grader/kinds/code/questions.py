"""A key's trials as the questions that a student's process is asked."""

import ast
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from grader import inputs
from grader.execution import purity
from grader.execution.program import Question
from grader.kinds.code.key import Case, Key, Trial
from grader.sandbox.connection import Request
from grader.sandbox.protocol import MAX_VALUE_BYTES, Call, frame
from grader.submissions.facts import study
from grader.submissions.sources import parse

MB = 1 << 20
_SMALL_VALUE = 4_000_000  # bytes that any call may return


class Part(NamedTuple):
    """Those of a problem's trials that run on the same data."""

    trials: list[int]
    questions: list[Question]
    data: dict[str, bytes]
    is_secret: bool  # its data is a hidden case's
    libraries: frozenset[str]
    is_stateless: bool


def parts_of(key: Key) -> list[Part]:
    if "parts" not in key.remembered:
        groups: dict[tuple[object, ...], list[int]] = {}
        for position, trial in enumerate(key.trials):
            case = key.cases[trial.case]
            groups.setdefault((bool(case.data) and case.hidden, *sorted(case.data.items())), []).append(
                position
            )
        key.remembered["parts"] = [_part(key, trials) for trials in groups.values()] or [presence(key)]
    return key.remembered["parts"]


def _part(key: Key, positions: list[int]) -> Part:
    trials = [key.trials[position] for position in positions]
    cases = [key.cases[number] for number in dict.fromkeys(trial.case for trial in trials)]
    facts = [study(node) for case in cases for node in parse(f"{case.imports}\n{case.call}").body]
    modules = {dotted for each in facts for dotted in each.imports}
    modules |= {module for trial in trials if trial.inputs for module in inputs.libraries(trial.inputs)}
    draws = any(case.rules.method == "plot" for case in cases)
    return Part(
        positions,
        [_question(key, key.cases[trial.case], trial) for trial in trials],
        cases[0].data,
        bool(cases[0].data) and cases[0].hidden,
        frozenset(dotted.partition(".")[0] for dotted in modules),
        not (draws or key.before_each_cell or any(case.in_globals for case in cases))
        and all(not each.imports and purity.leaves_no_trace(each) for each in facts),
    )


def presence(key: Key) -> Part:
    call = Call(None, None, compile("None", "<call>", "eval"), tuple(key.names), only_reads=True)
    request = Request(frame(call), key.cell_seconds, key.cell_memory_mb * MB, _SMALL_VALUE)
    return Part([], [Question(call, request)], {}, False, frozenset(), True)


def _question(key: Key, case: Case, trial: Trial) -> Question:
    """There is room for the right answer in a wordier form. The reference itself has no expected size yet."""
    method = case.rules.method
    only_reads = case.call.isidentifier() and case.call in case.names and method != "printed"
    statements, value = _compiled(case.call if only_reads else f"{key.before_each_cell}\n{case.call}")
    room = (
        min(_SMALL_VALUE + 8 * trial.expected_size, MAX_VALUE_BYTES)
        if trial.expected_size
        else MAX_VALUE_BYTES
    )
    call = Call(
        imports=compile(case.imports, "<call>", "exec") if case.imports else None,
        statements=statements,
        value=value,
        names=tuple(case.names),
        functions=tuple(name for name in case.names if f"{name}(" in case.call),
        inputs=trial.inputs,
        stdin=case.stdin,
        gives="plot" if method == "plot" else "printed" if method == "printed" else "value",
        max_bytes=room,
        watch_inputs=bool(key.unchanged),
        in_globals=case.in_globals,
        only_reads=only_reads,
    )
    # Holding the inputs and sending the value are our doing. A bare name is read within the cells' limit.
    ours = 4 * (len(trial.inputs) + trial.expected_size) // (16 * MB) * 16
    memory = (ours + (key.cell_memory_mb if only_reads else case.memory_mb)) * MB
    return Question(call, Request(frame(call), case.cpu_seconds, memory, room), trial.case, case.hidden)


@lru_cache(maxsize=1024)
def _compiled(call: str) -> tuple[CodeType | None, CodeType]:
    """The statements, and the expression that gives the value."""
    body = parse(call).body
    last = body.pop() if isinstance(body[-1], ast.Expr) else parse("None").body[0]
    assert isinstance(last, ast.Expr)
    statements = compile(ast.Module(body, []), "<call>", "exec") if body else None
    return statements, compile(ast.Expression(last.value), "<call>", "eval")
