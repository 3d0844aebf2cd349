"""Running one step beside the student's code, and describing what happened."""

import errno
import random
import traceback
from typing import Any

import numpy as np
import pandas as pd

from grader import wire
from grader.inputs import unpack
from grader.plots import reading
from grader.sandbox import watch
from grader.sandbox.protocol import Outcome, Step
from grader.text import shorten

_FUNCTIONS = "__functions__"
SEED = 271_828


def seed() -> None:
    random.seed(SEED)
    np.random.seed(SEED)


def perform(step: Step, namespace: dict[str, Any]) -> Outcome:
    outcome = Outcome()
    watch.seen.clear()
    try:
        if step.inputs is None:
            exec(step.code, namespace)
            namespace.setdefault(_FUNCTIONS, {}).update({name: namespace[name] for name in step.names})
        else:
            _call(step, step.inputs, namespace, outcome)
    except BaseException as error:
        _describe(error, outcome)
    if not outcome.value:
        outcome.calls = sorted(watch.seen)
    return outcome


def _call(step: Step, encoded: bytes, namespace: dict[str, Any], outcome: Outcome) -> None:
    # After `kmeans = KMeans().fit(X)`, the function of that name is still the one that was meant.
    for name, function in namespace.get(_FUNCTIONS, {}).items():
        if not callable(namespace.get(name)):
            namespace[name] = function
    # The call sees only the names that it asks for, so a student's `list = [...]` cannot break it,
    # and the student's code cannot see the inputs as globals.
    scope = {"np": np, "pd": pd}
    for name in step.names:
        if name not in namespace:
            outcome.status, outcome.name = "missing", name
            return
        scope[name] = namespace[name]
    if step.prelude:
        exec(step.prelude, scope)
    inputs = unpack(encoded)
    scope.update(inputs)
    seed()
    watch.seen.clear()  # of our own calls
    value = reading.drawn_by(lambda: eval(step.code, scope)) if step.plot else eval(step.code, scope)
    outcome.calls = sorted(watch.seen)
    try:
        outcome.value = wire.encode(reading.as_data(value))
    except (wire.WireError, MemoryError) as error:
        outcome.status, outcome.message = "output", str(error) or "the returned value is too large"
    if len(outcome.value) > step.max_bytes:
        outcome.message = f"the returned value is too large ({len(outcome.value):,} bytes)"
        outcome.status, outcome.value = "output", b""
    if step.watch_inputs and (after := wire.encode(inputs)) != wire.encode(unpack(encoded)):
        outcome.inputs_after = after if len(after) <= len(encoded) + step.max_bytes else wire.encode({})


def _describe(error: BaseException, outcome: Outcome) -> None:
    outcome.status = "memory" if isinstance(error, MemoryError) else "raised"
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        outcome.status = "output"
    outcome.error = [shorten(kind.__name__, 80) for kind in type(error).__mro__[:-1]][:20]
    frames = [
        (frame.f_code.co_filename, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if watch.STUDENT in frame.f_globals
    ]
    outcome.frames = list(dict.fromkeys(reversed(frames)))[:8][::-1]
    try:
        outcome.message = shorten(str(error), 500)
        outcome.name = shorten(error.name or "") if isinstance(error, NameError) else ""
    except Exception:  # the student's own __str__
        outcome.message = ""
    error.__traceback__ = None  # frees what a MemoryError's frames hold
