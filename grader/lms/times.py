"""Dates as staff type them and as an LMS prints them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

_EXAMPLE = "Write it like 2027-03-14T23:59, which spreadsheets leave alone."
_DEFAULTS = (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 3, 23, 0))
_YEAR_FIRST = re.compile(r"\D*\d{4}")


def parse_time(text: str, zone: tzinfo | None = None) -> datetime:
    """The time, naive unless the text gives a zone. A date alone means its last minute.

    Raises ValueError, with the fix, if the text has no reading or several.
    """
    from dateutil import parser

    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name and name not in {datetime(2024, month, 1, tzinfo=zone).tzname() for month in (1, 7)}:
            raise ValueError(name)
        return zone if name else None

    text = re.sub(r"(UTC|GMT)(?=[+-])", "", " ".join(text.split()))  # dateutil reads UTC+2 as UTC-2
    try:
        if len(text) > 80:
            raise ValueError(text)
        first, second = (parser.parse(text, default=day, tzinfos=named_zone) for day in _DEFAULTS)
        day_first = parser.parse(text, default=_DEFAULTS[0], tzinfos=named_zone, dayfirst=True)
    except (ValueError, ArithmeticError):
        raise ValueError(f"is not a date and time. {_EXAMPLE}") from None
    if first.date() != second.date() or not 1970 < first.year < 3000:
        raise ValueError(f"needs a year, a month and a day. {_EXAMPLE}")
    if day_first.date() != first.date() and not _YEAR_FIRST.match(text):
        raise ValueError(f"could be {first:%d %B %Y} or {day_first:%d %B %Y}. {_EXAMPLE}")
    return second if re.search(r"\d ?[ap]\.?m\b|\dh|[:T]\d", text, re.I) else first


def lms_time(text: str) -> datetime | None:
    """A time that an LMS wrote, or None if it is in a language or an order that is not certain."""
    try:
        return parse_time(text)
    except ValueError:
        return None
