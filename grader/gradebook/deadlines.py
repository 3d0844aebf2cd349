"""The due date, and what lateness costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from grader.config import Config, Late
from grader.lms.times import parse_time
from grader.specs import SpecFile
from grader.text import closest, shorten


@dataclass
class Deadline:
    due: datetime | None
    zone: tzinfo | None
    late: Late

    def read_time(self, text: str) -> datetime:
        """A time that staff typed. Raises ValueError with the fix."""
        time = parse_time(text, self.zone)
        if not (time.tzinfo or self.zone):
            raise ValueError("has no time zone. Add `timezone:` to config.yaml, such as America/New_York.")
        return self.local(time)

    def local(self, time: datetime) -> datetime:
        """An LMS that gives no zone shows the course's clocks."""
        return time if time.tzinfo else time.replace(tzinfo=self.zone)

    def closes(self, extension: datetime | None) -> datetime | None:
        """The last instant that is on time: the end of the deadline's minute, and then the grace."""
        if self.due is None:
            return None
        due = max(self.due.astimezone(UTC), (extension or self.due).astimezone(UTC))
        return due.replace(second=59, microsecond=999_999) + timedelta(minutes=self.late.grace_minutes)

    def days_late(self, submitted: datetime, extension: datetime | None) -> int:
        """Days begun, by the course's clocks: a day on which they change has 23 or 25 hours."""
        closes = self.closes(extension)
        if closes is None or submitted.astimezone(UTC) <= closes:
            return 0
        on_the_clock = submitted.astimezone(self.zone) - closes.astimezone(self.zone)
        return max(1, math.ceil(on_the_clock / timedelta(days=1)))

    def percent(self, days: int) -> float:
        return min(days * self.late.percent_per_day, self.late.max_percent)


def read_deadline(config: Config, file: SpecFile) -> Deadline:
    deadline = Deadline(None, _zone(config.timezone, file) if config.timezone else None, config.late)
    if config.due:
        try:
            deadline.due = deadline.read_time(config.due)
        except ValueError as error:
            raise file.error(f"`due: {shorten(config.due, 60)}` {error}", "due") from None
        deadline.zone = deadline.zone or deadline.due.tzinfo
    elif config.late.percent_per_day or config.reveal_after_due:
        key = "late" if config.late.percent_per_day else "reveal_after_due"
        raise file.error(f"`{key}` needs a due date. Add one, such as `due: 2027-03-14 23:59`.", key)
    return deadline


def _zone(name: str, file: SpecFile) -> tzinfo:
    if name.upper() in ("EST", "MST", "HST"):  # real zones, but ones whose clocks never change
        raise file.error(
            f"`{name}` leaves out summer time. Name a place, such as America/New_York.", "timezone"
        )
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
    if zone := zones.get(name.lower().replace(" ", "_")):
        return ZoneInfo(zone)
    guess = closest(name[:60], zones.values())
    fix = f"Did you mean {guess}?" if guess else "Name a place, such as America/New_York."
    raise file.error(f"`{shorten(name, 60)}` is not a time zone. {fix}", "timezone")
