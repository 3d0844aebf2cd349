"""Comparing two encoded values under a case's rules, its `test`, or the author's own function."""

import ast
import math
import re
import traceback
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grader import inputs, wire
from grader.compare.describe import brief, type_of
from grader.compare.rules import Criteria, Difference, Rules, compare
from grader.compare.values import wrong_type
from grader.kinds.code.key import Key, Trial
from grader.submissions.sources import parse
from grader.text import shorten

_OWN_CHECK = "the result fails this problem's own check"
_ASSERTING_CALL = re.compile(r"(\w+\.)*assert\w*\(")  # such as numpy's, which give None if all is well


class BrokenComparison(Exception):
    """The function in compare.py raised, or returned something else. That is never the student's zero."""


@dataclass(eq=False)
class PartlyRight(Difference):
    share: float = 0


def given_to(trial: Trial) -> dict[str, Any]:
    return inputs.unpack(trial.inputs) if trial.inputs else {}


def difference_of(
    key: Key, trial: Trial, actual: bytes, expected: bytes, with_hint: bool = True
) -> Difference | None:
    rules, test = key.rules_of(trial), key.cases[trial.case].test
    if test:
        values = {"value": wire.decode(actual), "expected": wire.decode(expected) if expected else None}
        return by_test(test, given_to(trial) | values)
    if actual == expected:
        return None
    value, wanted = wire.decode(actual), wire.decode(expected)
    if value is None:  # even where NaN is right: the function returned nothing
        return wrong_type(value, wanted)
    if rules.function:
        return by_function(key, trial, value, wanted)
    return compare(value, wanted, Criteria(rules, trial.scale), with_hint)


def by_test(test: str, variables: dict[str, Any]) -> Difference | None:
    """The reference has passed this test, so whatever it raises is down to the value."""
    body = parse(test).body
    if isinstance(last := body[-1], ast.Expr) and not _ASSERTING_CALL.match(ast.unparse(last)):
        body[-1] = ast.copy_location(ast.Assert(last.value), last)
    names, value = {"np": np, "pd": pd, "math": math, **variables}, variables["value"]
    try:
        exec(compile(ast.Module(body, []), "<test>", "exec", optimize=0), names)
    except ImportError as error:
        raise BrokenComparison(f"`test` raised {type(error).__name__}: {error}") from None
    except Exception as error:
        lines = [
            n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == "<test>"
        ]
        message = f"got {brief(value)}, which fails `{shorten(test.splitlines()[lines[-1] - 1].strip())}`"
        return Difference(_OWN_CHECK, message, blind=message)
    return None


def by_function(key: Key, trial: Trial, value: Any, wanted: Any) -> Difference | None:
    """It may return a verdict, or a verdict and a message that is shown even if the case is hidden."""
    name = key.rules_of(trial).function
    try:
        answer = key.comparisons[name](value, wanted, given_to(trial))
    except (AssertionError, OverflowError) as error:
        answer = str(error)
    except Exception as error:
        # A value of the wrong type or shape is wrong, whatever it did to the author's function.
        if _type_and_shape(value) != _type_and_shape(wanted):
            return compare(value, wanted, Criteria(Rules(exact=["type"]))) or wrong_type(value, wanted)
        raise BrokenComparison(shorten(f"compare.py raised {type(error).__name__}: {error}")) from None
    match answer:
        case None:
            return None
        case str(message):
            return Difference(_OWN_CHECK, shorten(message, 500), blind=_OWN_CHECK)
        case (int() | float() | np.integer() | np.floating() | np.bool_() as share, str(message)) if (
            0 <= share <= 1
        ):
            summary = shorten(message, 500)
        case int() | float() | np.integer() | np.floating() | np.bool_() as share if 0 <= share <= 1:
            summary = f"the result earns {float(share):.0%} of this case" if share else _OWN_CHECK
        case _:
            wanted = "True, False, a message, a share from 0 to 1, or a share and a message"
            raise BrokenComparison(
                f"`{name}` in compare.py returned {brief(answer)}. It must return {wanted}"
            )
    return None if share == 1 else PartlyRight(summary, blind=summary, share=float(share))


def _type_and_shape(value: Any) -> object:
    return type_of(value), len(value) if isinstance(value, (list, tuple)) else getattr(value, "shape", ())


def agrees_with_oracle(key: Key, trial: Trial, value: bytes, opinion: bytes) -> bool:
    """An oracle may speak for only the first items of a tuple: centres and labels, but no count."""
    actual, wanted = wire.decode(value), wire.decode(opinion)
    if isinstance(wanted, tuple) and isinstance(actual, (tuple, list)):
        value = wire.encode(actual[: len(wanted)])
    return difference_of(key, trial, value, opinion) is None
