"""Evaluating a case's call against a student's names."""

import builtins
import contextlib
import io
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader import inputs, wire
from grader.plots import reading
from grader.sandbox.child import watch
from grader.sandbox.child.outcomes import Observed
from grader.sandbox.protocol import MAX_FILE_BYTES, Call, Outcome

SEED = 271_828
entropy = random.Random(SEED)  # what `default_rng()` starts from when it is given no seed
_SEEDERS = (random.seed, np.random.mtrand.seed, entropy.seed)  # students do write `np.random.seed = 42`
_SCALARS = (str, int, float, complex, np.generic, type(None))


def seed() -> None:
    for seeder in _SEEDERS:
        seeder(SEED)


def perform(call: Call, namespace: dict[str, Any]) -> Outcome:
    for name in call.names:
        if namespace.get(name, ...) is ...:
            return Outcome("missing", name=name)
    before = dict(namespace) if call.in_globals else {}
    with Observed(call.max_bytes) if call.gives == "printed" else Observed() as observed:
        _evaluate(call, namespace, observed)
    namespace.update(before)
    outcome = observed.outcome
    if observed.printed.size > MAX_FILE_BYTES:
        return Outcome("output", message=f"printed over {MAX_FILE_BYTES // 10**6} MB")
    return outcome


def _evaluate(call: Call, namespace: dict[str, Any], observed: Observed) -> None:
    # The call sees only the names that it asks for, so a student's `list = [...]` cannot break it,
    # and the student's code cannot see the inputs as globals.
    outcome = observed.outcome
    scope: dict[str, Any] = {"np": np, "pd": pd, "__name__": "__main__"}
    if call.imports:
        exec(call.imports, scope)
    if call.in_globals:
        namespace.update({name: value for name, value in scope.items() if name not in namespace})
        scope = namespace
    for name in call.names:
        scope[name] = namespace[name]
        outcome.has_scalar |= isinstance(namespace[name], _SCALARS)
        outcome.is_blank |= namespace[name] is None
    given = inputs.unpack(call.inputs) if call.inputs else {}
    before = wire.encode(given) if call.watch_inputs else b""
    scope.update(given)
    if not call.only_reads:
        seed()

    def run() -> Any:
        if call.statements:
            exec(call.statements, scope)
        return eval(call.value, scope)

    watch.seen.clear()  # of our own calls
    with _typing(call.stdin) if call.stdin else contextlib.nullcontext():
        value = reading.drawn_by(run) if call.gives == "plot" else run()
    outcome.calls = sorted(watch.seen)
    try:
        outcome.value = wire.encode(
            observed.printed.text() if call.gives == "printed" else reading.as_data(value)
        )
    except (wire.WireError, MemoryError) as error:
        outcome.status, outcome.message = "output", str(error) or "the returned value is too large"
    if len(outcome.value) > call.max_bytes:
        outcome.message = f"the returned value is too large ({len(outcome.value):,} bytes)"
        outcome.status, outcome.value = "output", b""
    if call.watch_inputs and (after := wire.encode(given)) != before:
        outcome.inputs_after = after if len(after) <= len(call.inputs) + call.max_bytes else wire.encode({})


@contextlib.contextmanager
def _typing(text: str) -> Iterator[None]:
    """`input` reads these lines, and prints no prompt."""

    def read_line(prompt: object = "") -> str:
        if line := sys.stdin.readline():
            return line.removesuffix("\n")
        raise EOFError("input() was called more often than there are lines to read")

    real = sys.stdin, builtins.input
    sys.stdin, builtins.input = io.StringIO(text), read_line
    try:
        yield
    finally:
        sys.stdin, builtins.input = real
