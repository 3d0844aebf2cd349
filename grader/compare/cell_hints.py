"""Results of the right shape whose wrong cells are all wrong in one way."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader.compare import numbers, rows, tables, times, values
from grader.compare.rules import Criteria, Rules

_TABLES = (pd.Series, pd.DataFrame)
_USUAL = Criteria(Rules())


def repairs(actual: Any, expected: Any) -> Iterator[tuple[str, Any]]:
    """A hint that is true of every column that differs, and the result with those columns put right."""
    if isinstance(expected, _TABLES) and type(actual) is type(expected) and actual.shape == expected.shape:
        columns = zip(rows.columns_of(actual), rows.columns_of(expected), strict=True)
        differing = (pair for pair in columns if tables.different_column(pair[0], pair[1], _USUAL).any())
        pairs = [(numbers.as_array(found), numbers.as_array(wanted)) for found, wanted in differing]
        # With the student's labels, so that a result which is also wrongly labelled gets no hint.
        repaired = expected.set_axis(actual.index)
        repaired = repaired.set_axis(actual.columns, axis=1) if expected.ndim == 2 else repaired
    elif isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        pairs, repaired = (
            [(_cells([actual[key] for key in expected]), _cells(list(expected.values())))],
            expected,
        )
    elif not isinstance(expected, (*_TABLES, dict)) and np.shape(actual) == np.shape(expected):
        pairs, repaired = [(_cells(actual), _cells(expected))], expected
    else:
        return
    hints = set()
    for found, wanted in pairs:
        if (wrong := values.different_cells(found, wanted, _USUAL)).any():
            hints.add(_hint(found, wanted, wrong))
    if len(hints) == 1 and (hint := hints.pop()):
        lone = not values.has_items(expected)
        yield hint.format(Each="The value" if lone else "Each wrong value"), repaired


def _cells(value: Any) -> np.ndarray:
    return np.asarray(value if isinstance(value, np.ndarray) else np.array(value, object)).ravel()


def _hint(found: np.ndarray, wanted: np.ndarray, wrong: np.ndarray) -> str:
    if len(found) > 1 and pd.isna(found).all():
        if all(cell is None for cell in found):
            return "{Each} is None, which is what a function gives when it reaches no `return`."
        return "{Each} is missing (NaN)."
    if pd.isna(found[wrong]).all() and not wrong.all():
        return "The result has missing values (NaN) where values are expected. Its other values are right."
    if pd.isna(wanted[wrong]).all() and not wrong.all():
        return "The result has values where missing ones (NaN) are expected. Its other values are right."
    if found.dtype.kind in "iuf" and wanted.dtype.kind in "iuf":
        return _number_hint(found.astype(float), wanted.astype(float))
    theirs, ours = found[wrong].tolist(), wanted[wrong].tolist()
    if any(isinstance(cell, complex) for cell in (*found.tolist(), *wanted.tolist())):
        return ""
    if all(isinstance(cell, str) for cell in theirs):
        return _text_hint(theirs, ours)
    if all(isinstance(cell, dt.datetime) for cell in (*theirs, *ours)):
        return _time_hint(theirs, ours)
    if not all(map(numbers.is_number, theirs)):
        return ""
    if all(isinstance(cell, str) for cell in ours):
        return (
            "{Each} is the right number, but text is expected."
            if _equal(theirs, list(map(float, ours)))
            else ""
        )
    if not all(
        numbers.is_number(cell) or numbers.is_missing(cell) for cell in (*found.tolist(), *wanted.tolist())
    ):
        return ""
    return _number_hint(*(np.where(pd.isna(cells), np.nan, cells).astype(float) for cells in (found, wanted)))


def _text_hint(theirs: list[str], ours: list[Any]) -> str:
    if all(map(numbers.is_number, ours)):
        plain = [float(cell.replace(",", "").strip(" $%")) for cell in theirs]
        return (
            "{Each} is the right number, but written as text. A number is expected."
            if _equal(plain, ours)
            else ""
        )
    if all(isinstance(cell, dt.date) for cell in ours):
        same = len(theirs) <= 10_000 and all(
            pd.Timestamp(text) == pd.Timestamp(day) for text, day in zip(theirs, ours, strict=True)
        )
        return "{Each} is the right date, but written as text. A date is expected." if same else ""
    if not all(isinstance(cell, str) for cell in ours):
        return ""
    if [cell.lower() for cell in theirs] == [cell.lower() for cell in ours]:
        return "{Each} differs only in capital and small letters."
    if [cell.split() for cell in theirs] == [cell.split() for cell in ours]:
        return "{Each} differs only in its spaces."
    return ""


def _time_hint(theirs: list[dt.datetime], ours: list[dt.datetime]) -> str:
    pairs = list(zip(theirs, ours, strict=True))
    if all(
        got.tzinfo and wanted.tzinfo and pd.Timestamp(got) == pd.Timestamp(wanted) for got, wanted in pairs
    ):
        return "{Each} is the right moment, but in another time zone."
    if all(
        got.replace(tzinfo=None) == wanted.replace(tzinfo=None)
        and not times.same_zone(got.tzinfo, wanted.tzinfo)
        for got, wanted in pairs
    ):
        return "{Each} shows the right time of day, but does not have the expected time zone."
    return ""


def _number_hint(found: np.ndarray, wanted: np.ndarray) -> str:
    """What is claimed must hold for every cell of the column, the right ones too."""
    if _equal(found, wanted):  # exact numbers, such as Decimals, may differ by less than floats can show here
        return ""
    for hint, changed in _changes(found, wanted):
        if _equal(found[:20], changed[:20]) and _equal(found, changed):
            return hint
    return ""


def _changes(found: np.ndarray, wanted: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    yield (
        "{Each} is 100 times too large, as a percentage is where a share from 0 to 1 is expected.",
        wanted * 100,
    )
    yield (
        "{Each} is 100 times too small, as a share from 0 to 1 is where a percentage is expected.",
        wanted / 100,
    )
    yield "{Each} has the right size but the wrong sign.", -wanted
    # A lone guess of one digit, such as 0 or 7, is often the rounded answer by chance.
    if len(found) > 1 and found.any() or len(f"{abs(found[0]):e}".partition("e")[0].rstrip("0")) > 2:
        for decimals in range(8):
            yield (
                "{Each} is the expected one rounded. The unrounded value is expected.",
                wanted.round(decimals),
            )
        yield "{Each} is the expected one with its decimals cut off.", np.trunc(wanted)
        for decimals in range(7, -1 if len(found) > 2 else 0, -1):
            if _equal(found.round(decimals), wanted) and not _equal(wanted, wanted.round(decimals - 1)):
                yield (
                    "{Each} has more decimals than the expected one, and is right once it is rounded.",
                    found,
                )
    if len(np.unique(wanted[np.isfinite(wanted)])) < 3:  # with so few values, the rest would hold by chance
        return
    if _equal(np.nansum(wanted), 1):
        yield (
            "The values are in the right proportions, but shares that add up to 1 are expected.",
            wanted * np.nansum(found),
        )
    if _equal(np.nansum(found), 1):
        yield (
            "The values are in the right proportions, but they should not be shares that add up to 1.",
            wanted / np.nansum(wanted),
        )
    yield "{Each} is the square of the expected one.", wanted**2
    yield "{Each} is the square root of the expected one.", wanted**0.5
    if (gaps := (found - wanted)[np.isfinite(found - wanted)]).size:
        yield "Every value is off by the same amount.", wanted + gaps.mean()
    if factor := np.nansum(found * wanted) / np.nansum(wanted**2):
        yield "Every value is off by the same factor.", wanted * factor


def _equal(found: Any, wanted: Any) -> bool:
    return not numbers.different_numbers(
        np.array(found, float, ndmin=1), np.array(wanted, float, ndmin=1), _USUAL
    ).any()
