"""Time zones by name, whichever library made them."""

import datetime as dt
import re
from typing import Any

NAME = re.compile(r"(?!dateutil)[A-Za-z][\w+:-]*(/[\w+-]+){0,2}")


def name_of(zone: Any) -> str:
    """Its name in the time zone database, or "" if it has none."""
    # These are the attributes of zoneinfo, pytz and dateutil.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or getattr(zone, "_filename", "")
    name = str(name).rpartition("zoneinfo/")[2]
    return name if NAME.fullmatch(name) else ""


def described(zone: dt.tzinfo | None, moment: Any) -> str | int:
    """A name, or else the seconds by which the zone is ahead of UTC at `moment`. No zone is ""."""
    if zone is None:
        return ""
    if name := name_of(zone):
        return name
    offset = zone.utcoffset(moment if isinstance(moment, dt.datetime) else None)
    return int(offset.total_seconds()) if offset else 0
