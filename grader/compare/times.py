"""Dates, times and their zones."""

import datetime as dt
from functools import lru_cache
from typing import Any

import pandas as pd

from grader.wire import zones


def same_moment(actual: dt.date, expected: dt.date) -> bool:
    return same_zone(zone_of(actual), zone_of(expected)) and bool(
        pd.Timestamp(actual) == pd.Timestamp(expected)
    )


def zone_of(value: Any) -> dt.tzinfo | None:
    """Of a moment, or of a column of moments."""
    return getattr(value.dtype, "tz", None) if hasattr(value, "dtype") else getattr(value, "tzinfo", None)


def same_zone(actual: dt.tzinfo | None, expected: dt.tzinfo | None) -> bool:
    """Zones are one if their clocks have agreed since 1970, like US/Eastern and America/New_York."""
    if actual is None or expected is None or actual is expected:
        return actual is expected
    found, wanted = zones.described(actual, None), zones.described(expected, None)
    return found == wanted or _clock(found) == _clock(wanted)


@lru_cache(maxsize=64)
def _clock(zone: str | int) -> bytes:
    weeks = pd.date_range("1970-01-02", "2037-01-01", freq="7D", tz="UTC")
    known = zone if isinstance(zone, str) else dt.timezone(dt.timedelta(seconds=zone))
    return weeks.tz_convert(known).tz_localize(None).to_numpy().tobytes()
