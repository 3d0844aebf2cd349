"""The systems that work comes from, and the numbers that they give to students."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Lms(StrEnum):
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    CANVAS = "Canvas"
    GRADESCOPE = "Gradescope"
    MOODLE = "Moodle"
    OTHER = "CSV"  # a table of the staff's own


class LmsNumber(NamedTuple):
    """An LMS's internal number for a student. The bare digits may well be another student's id."""

    lms: Lms
    digits: str

    @property
    def alias(self) -> str:
        """The form in which rosters and stored results hold it, such as "canvas:4821"."""
        return f"{self.lms.lower()}:{self.digits}"


_ALIAS = re.compile(r"(brightspace|canvas|moodle):(\d+)")


def lms_numbers(aliases: Iterable[str]) -> list[LmsNumber]:
    """The aliases that are an LMS's numbers."""
    matches = filter(None, map(_ALIAS.fullmatch, aliases))
    return [LmsNumber(Lms[match[1].upper()], match[2]) for match in matches]


def number_in(lms: Lms, aliases: Iterable[str]) -> LmsNumber | None:
    return next((number for number in lms_numbers(aliases) if number.lms is lms), None)
