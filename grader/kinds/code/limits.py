"""Limits that the author set rule. Any other is at least ten times what the reference needs."""

import math
from collections.abc import Iterable
from typing import TypeVar

from grader.config import Limits
from grader.kinds.code.evidence import Evidence
from grader.kinds.code.spec import Problem

CALL_SECONDS, CELL_SECONDS, MEMORY_MB = 5, 30, 1024
REFERENCE_SECONDS, REFERENCE_MEMORY_MB = 600, 16_384  # while its needs are still unknown
_ROOM = 10
_Number = TypeVar("_Number", int, float)


def stated_limits(*nearest_first: Limits) -> tuple[float | None, int | None]:
    return (
        next((each.cpu_seconds for each in nearest_first if each.cpu_seconds), None),
        next((each.memory_mb for each in nearest_first if each.memory_mb), None),
    )


def cell_limits(
    spec: Problem, course: Limits, is_variable: bool, default: tuple[float, int]
) -> tuple[float, int]:
    """A variable is worked out at top level, so its problem's own time limit may raise that of the cells."""
    own = [spec.limits, *(case.limits for case in spec.cases)]
    seconds = [each.cpu_seconds or 0 for each in own if is_variable]
    memory = [each.memory_mb or 0 for each in own]
    return max([course.cpu_seconds or default[0], *seconds]), max([course.memory_mb or default[1], *memory])


def fit_to_reference(spec: Problem, course: Limits, evidence: Evidence) -> None:
    """Replace the generous limits under which the reference ran."""
    key = evidence.sight.key
    cells = [outcome for trace in evidence.traces for outcome in trace.statements.values()]
    default = (
        enough(CELL_SECONDS, (each.seconds for each in cells)),
        enough(MEMORY_MB, (each.peak_mb for each in cells)),
    )
    is_variable = any(case.is_variable for case in key.cases)
    key.cell_seconds, key.cell_memory_mb = cell_limits(spec, course, is_variable, default)
    for position, (case, written) in enumerate(zip(key.cases, spec.cases, strict=True)):
        calls = [
            outcome
            for trial, outcome in zip(key.trials, evidence.outcomes, strict=True)
            if trial.case == position
        ]
        seconds, memory_mb = stated_limits(written.limits, spec.limits, course)
        case.cpu_seconds = seconds or enough(CALL_SECONDS, (each.seconds for each in calls))
        case.memory_mb = memory_mb or enough(MEMORY_MB, (each.peak_mb for each in calls))


def enough(default: _Number, needs: Iterable[float]) -> _Number:
    """The default, doubled as often as it takes. So a limit seldom changes when the key is built again."""
    return default * 2 ** math.ceil(math.log2(max(1, _ROOM * max(needs, default=0) / default)))
