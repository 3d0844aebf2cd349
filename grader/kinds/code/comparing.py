"""Comparing two encoded values under a case's rules, the author's own function included."""

from typing import Any

from grader import wire
from grader.compare.describe import type_of
from grader.compare.rules import Criteria, Difference, Rules, compare
from grader.compare.values import wrong_type
from grader.inputs import unpack
from grader.kinds.code.key import Key, Trial
from grader.text import shorten


class BrokenComparison(Exception):
    """The function in compare.py raised. That is never the student's zero."""


def difference_of(key: Key, trial: Trial, actual: bytes, expected: bytes) -> Difference | None:
    rules = key.cases[trial.case].rules
    if actual == expected:
        return None
    value, wanted = wire.decode(actual), wire.decode(expected)
    if value is None:  # even where NaN is right: the function returned nothing
        return wrong_type(value, wanted)
    if not rules.function:
        return compare(value, wanted, Criteria(rules, trial.scale))
    try:
        answer = key.comparisons[rules.function](value, wanted, unpack(trial.inputs))
        if answer is None or (not isinstance(answer, str) and answer):
            return None
    except (AssertionError, OverflowError) as error:
        answer = str(error)
    except Exception as error:
        # A value of the wrong type or shape is wrong, whatever it did to the author's function.
        if _form(value) != _form(wanted):
            return compare(value, wanted, Criteria(Rules(exact=["type"]))) or wrong_type(value, wanted)
        raise BrokenComparison(shorten(f"compare.py raised {type(error).__name__}: {error}")) from None
    message = shorten(answer, 500) if isinstance(answer, str) else ""
    return Difference("the result fails this problem's own check", message)


def _form(value: Any) -> object:
    return type_of(value), len(value) if isinstance(value, (list, tuple)) else getattr(value, "shape", ())


def agrees_with_oracle(key: Key, trial: Trial, value: bytes, opinion: bytes) -> bool:
    """An oracle may speak for only the first items of a tuple: centres and labels, but no count."""
    actual, wanted = wire.decode(value), wire.decode(opinion)
    if isinstance(wanted, tuple) and isinstance(actual, (tuple, list)):
        value = wire.encode(actual[: len(wanted)])
    return difference_of(key, trial, value, opinion) is None
