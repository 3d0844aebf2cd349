"""Comparing two encoded values under a case's rules, the author's own function included."""

from collections.abc import Callable
from typing import Any

from grader import wire
from grader.compare.rules import Difference, Rules, Terms, compare
from grader.kinds.code.key import Key, Trial
from grader.text import shorten


class BrokenComparison(Exception):
    """The function in compare.py raised. That is never the student's zero."""


def difference_of(key: Key, trial: Trial, actual: bytes, expected: bytes) -> Difference | None:
    rules = key.cases[trial.case].rules
    if actual == expected:
        return None
    value, wanted = wire.decode(actual), wire.decode(expected)
    if not rules.function or value is None:
        return compare(value, wanted, Terms(rules, trial.scale))
    try:
        answer = comparison_function(key, rules.function)(value, wanted, wire.decode(trial.inputs))
        if answer is None or (not isinstance(answer, str) and answer):
            return None
    except AssertionError as error:
        answer = str(error)
    except Exception as error:
        # A value of the wrong type or shape is wrong, whatever it did to the author's function.
        plain = compare(value, wanted, Terms(Rules(), trial.scale))
        if plain and plain.marked is None and "value" not in plain.kind:
            return plain
        raise BrokenComparison(shorten(f"compare.py raised {type(error).__name__}: {error}")) from None
    message = shorten(answer, 500) if isinstance(answer, str) else ""
    return Difference("the result fails this problem's own check", message)


def comparison_function(key: Key, name: str) -> Callable[..., Any]:
    if "compare.py" not in key.memo:
        namespace: dict[str, Any] = {"__name__": "compare"}
        exec(compile(key.compare_source, "compare.py", "exec"), namespace)
        key.memo["compare.py"] = namespace
    return key.memo["compare.py"][name]


def agrees_with_oracle(key: Key, trial: Trial, value: bytes, opinion: bytes) -> bool:
    """An oracle may speak for only the first items of a tuple: centres and labels, but no count."""
    actual, wanted = wire.decode(value), wire.decode(opinion)
    if isinstance(wanted, tuple) and isinstance(actual, (tuple, list)):
        value = wire.encode(actual[: len(wanted)])
    return difference_of(key, trial, value, opinion) is None
