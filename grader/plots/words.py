"""The words on a plot, and its coordinates in words."""

import datetime as dt
import re

import numpy as np

from grader.plots.description import Axis
from grader.text import shorten

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?)?")
_WRITTEN_NUMBER = re.compile(r"[-+\N{MINUS SIGN}$€£]*[\d.,]+(e[-+]?\d+)?\s*%?")


def plain(text: str) -> str:
    """Case and spacing are free, and so is setting a word as mathematics."""
    return " ".join(re.sub(r"\$([^$]+)\$", r"\1", text).casefold().split())


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.casefold()))


def without_keys(title: str) -> str:
    """Seaborn's title "sex = male" names the group "male"."""
    return re.sub(r"(^| \| )[^=|]+ = ", " ", title).strip()


def quoted(text: str) -> str:
    return repr(shorten(" ".join(text.split()), 60))


def number(value: float) -> str:
    return f"{value + 0.0:.8g}"


def is_a_written_number(text: str) -> bool:
    return bool(_WRITTEN_NUMBER.fullmatch(text.strip()))


def is_a_date(text: str) -> bool:
    return bool(_ISO_DATE.fullmatch(text.strip()))


def value_of(text: str) -> float | None:
    """The number that a tick's text spells, or its date as days since 1970."""
    if text in ("False", "True"):
        return float(text == "True")
    try:
        if is_a_date(text):
            return float((np.datetime64(text.strip()) - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if np.isfinite(value) else None


def date(days: float) -> str:
    if not -700_000 < days < 2_900_000:  # beyond the years that have four digits
        return number(days)
    moment = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=round(days * 86400))
    return moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")


def place_in_words(axis: Axis, value: float) -> str:
    name = next((text for place, text in axis.names if abs(place - value) < 1e-6), None)
    return quoted(name) if name is not None else date(value) if axis.dates else number(value)


def same_words(found: str, wanted: str) -> bool:
    """Whether a category's name is the same but for dressing, as "Jan" and "January (n = 31)" are."""
    shorter, longer = sorted(map(words_in, (found, wanted)), key=len)
    if not shorter:
        return plain(found) == plain(wanted)
    if len(shorter) == 1 and _is_abbreviation(*sorted((shorter[0], longer[0]), key=len)):
        return True
    added = set(longer) - set(shorter)
    return set(shorter) <= set(longer) and added.isdisjoint({"no", "non", "not"})


def _is_abbreviation(short: str, whole: str) -> bool:
    return len(short) >= 3 and short.isalpha() and whole.isalpha() and whole.startswith(short)
