"""Noticing a function that only repeats the results that a self-check shows."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader.kinds.code.key import Trial
from grader.submissions.sources import Statement

_MOST_VALUES = 300  # nobody types more
_ORDINARY = {"0", "1", "2", ""}


def spelling(expected: Any, reference: list[Statement]) -> list[str]:
    """The constants that someone who typed in `expected` would write, if that would give them away."""
    try:
        spelt = _numbers_or_words(list(_scalars(expected)))
    except OverflowError:
        return []
    is_telling = len(spelt) > 3 or not _ORDINARY.issuperset(spelt)
    return spelt if is_telling and not _is_part_of_the_question(spelt, reference) else []


def _is_part_of_the_question(spelt: list[str], reference: list[Statement]) -> bool:
    """The reference has these constants too: a flat fee in a sum, or a letter among "ABCDF"."""
    constants = [value for each in reference for value in each.facts.constants]
    written, texts = set(map(_spelt, constants)), [value for value in constants if isinstance(value, str)]
    return all(text in written or (text.isalpha() and any(text in each for each in texts)) for text in spelt)


def forget_common_results(trials: list[Trial]) -> None:
    """A result that several inputs share is a fixed answer, such as a class's name. Honest code types it."""
    inputs = defaultdict(set)
    for trial in trials:
        inputs[trial.expected].add(trial.inputs)
    for trial in trials:
        if len(inputs[trial.expected]) > 1:
            trial.spelt = []


def is_a_typed_list(makers: list[Statement]) -> bool:
    """Whether these statements only assign a few constants, as in `choices = [1, 3]`."""
    match [each.node for each in makers if not each.facts.imports]:
        case [ast.Assign(value=value)]:
            while (
                isinstance(value, ast.Call) and len(value.args) == 1 and not value.keywords
            ):  # np.array([1, 3])
                value = value.args[0]
            items = getattr(value, "elts", [])
            if isinstance(value, ast.Call) and ast.unparse(value.func) == "make_array":
                items = value.args
            return bool(items) and all(isinstance(item, ast.Constant) for item in items)
    return False


def is_written_in(spelt: list[str], statements: list[Statement]) -> bool:
    """In any order, since a table may be typed row by row or column by column."""
    if not spelt or not set(spelt) <= {
        text for each in statements for text in map(_spelt, each.facts.constants)
    }:
        return False
    written = [_spelt(value) for statement in statements for value in _results_typed(statement.node)]
    return all(written.count(text) >= spelt.count(text) for text in set(spelt))


def _results_typed(node: ast.AST) -> Iterator[Any]:
    """Constants that could be a result. One in a sum, a comparison, an index or a message could not."""
    match node:
        case ast.Constant(value):
            yield value
        case (
            ast.BinOp()
            | ast.Compare()
            | ast.AugAssign()
            | ast.Raise()
            | ast.Assert()
            | ast.keyword(value=ast.Constant())
        ):
            pass
        case ast.Call(
            function, arguments, keywords
        ):  # a whole number there is a setting, as in `round(x, 3)`
            for child in [function, *arguments, *keywords]:
                if not (isinstance(child, ast.Constant) and isinstance(child.value, int)):
                    yield from _results_typed(child)
        case ast.Subscript(value):
            yield from _results_typed(value)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _results_typed(child)


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, (pd.Series, pd.DataFrame, pd.Index, np.ndarray)):
        if value.size > _MOST_VALUES:
            raise OverflowError
        value = np.asarray(value, object).ravel().tolist()
    if isinstance(value, (dict, list, tuple, set, frozenset)):
        if len(value) > _MOST_VALUES:
            raise OverflowError
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    else:
        yield value


def _numbers_or_words(values: list[Any]) -> list[str]:
    return [text for text in map(_spelt, values) if text not in ("nan", "inf", "")]


def _spelt(value: Any) -> str:
    """A minus sign is no part of a constant."""
    if isinstance(value, (int, float, np.integer, np.floating)) and not isinstance(value, bool):
        return f"{abs(float(value)):.6g}" if -1e300 < value < 1e300 else "inf"
    return value.strip() if isinstance(value, str) else ""
