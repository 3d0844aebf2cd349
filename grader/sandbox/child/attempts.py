"""Trying a call with some of the student's statements edited, and leaving their names as they were."""

import contextlib
import copy
import itertools
import random
import signal
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from grader.sandbox.child import calls
from grader.sandbox.child.outcomes import Observed
from grader.sandbox.protocol import NEXT_LAP, Attempt, Call, Outcome


class _TooSlow(BaseException):
    """An edit may make a loop endless."""


def perform(attempt: Attempt, namespace: dict[str, Any]) -> Outcome:
    before, streams = dict(namespace), (sys.stdout, sys.stderr)
    namespace[NEXT_LAP] = itertools.repeat(True, attempt.laps).__next__
    try:
        with _within(attempt.seconds):
            outcome = _perform(attempt, namespace)
    except _TooSlow:
        return Outcome("time")
    finally:
        sys.stdout, sys.stderr = streams  # the interruption may have come while they were being put back
        for name in namespace.keys() - before.keys():
            del namespace[name]
        namespace.update(before)
    return Outcome("time") if _TooSlow.__name__ in outcome.error else outcome


def _perform(attempt: Attempt, namespace: dict[str, Any]) -> Outcome:
    copied: dict[int, Any] = {}
    call = Call(*attempt.call)
    with Observed() as observed, _same_chance() if attempt.reads else contextlib.nullcontext():
        for name in attempt.reads:
            if name in namespace and not isinstance(namespace[name], ModuleType):
                namespace[name] = copy.deepcopy(namespace[name], copied)
        for code in attempt.statements:
            exec(code, namespace)
    if observed.outcome.status != "returned":
        return observed.outcome
    outcome = calls.perform(call, namespace)
    outcome.calls = sorted({*outcome.calls, *observed.outcome.calls})
    outcome.seconds += observed.outcome.seconds
    return outcome


@contextlib.contextmanager
def _same_chance() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@contextlib.contextmanager
def _within(cpu_seconds: float) -> Iterator[None]:
    if sys.platform == "win32":  # it has no such timer, so the sandbox's own limit ends the search
        yield
        return
    handler = signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def _interrupt(*_: object) -> NoReturn:
    raise _TooSlow
