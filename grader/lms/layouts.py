"""How each LMS names what it puts in a download."""

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from grader.lms.feedback_paths import FEEDBACK, canvas_path, moodle_path
from grader.lms.roster import Roster
from grader.lms.systems import Lms, LmsNumber
from grader.lms.times import lms_time

ANONYMOUS = (
    "Canvas hides whose work this is, and takes no marks by import while an assignment is graded "
    "anonymously. Turn anonymous grading off or post the grades. Then download the work and the "
    "gradebook again, and grade again."
)

_CANVAS_FILE = r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS_ID = r"(?P<late>_LATE|_late)?_(?P<id>[0-9]+)"
_ANONYMOUS_ID = r"anon_[A-Za-z0-9]+"
_CANVAS = re.compile(rf"(?P<name>[^\sA-Z]*?){_CANVAS_ID}{_CANVAS_FILE}")
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>{_ANONYMOUS_ID}){_CANVAS_FILE}")
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
# The date and time are in the user's language. All that they are sure to hold is a year.
_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) ?- "
    r"(?=(?:(?! - ).)*?(?<!\d)20\d\d(?!\d))(?P<when>(?:(?! - ).)+))(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_TIME = re.compile(r"(.+) (\d\d?)[:_.]?(\d\d)( ?[AaPp]\.?[Mm]\.?)?")


@dataclass(slots=True)
class Label:
    """What a download says about one of its entries."""

    lms: Lms | None  # None for a file or folder that is simply named after its student
    id: str
    name: str = ""
    aliases: list[str] = field(default_factory=list)
    file: str = ""  # the student's own name for it. Empty for the LMS's own folders and receipts
    time: datetime | None = None
    attempt: str = ""  # tells one attempt from another, even if its time cannot be read
    serial: int = 0  # higher for a later upload
    late: bool = False
    group: str = ""
    feedback_path: str = ""


def read_labels(names: list[str], roster: Roster) -> list[Label | None]:
    """The label in each of a folder's names, if an LMS made that name.

    The LMS that explains the most names goes first, since a student may end a name like another LMS's.
    """
    names = [name if len(name) < 500 else "" for name in names]
    readings = [list(map(reader, names)) for reader in (_moodle, _blackboard, _brightspace)]
    readings.append(_canvas(names, roster))
    readings.sort(key=lambda labels: labels.count(None))
    return [next(filter(None, labels), None) for labels in zip(*readings, strict=True)]


def is_anonymous(student: str) -> bool:
    """Whether this is an id that Canvas made up to hide a student. `keep_apart` may have added to it."""
    return re.fullmatch(rf"{_ANONYMOUS_ID}(~\w+)?", student) is not None


def _moodle(name: str) -> Label | None:
    """The name and number are a participant's or a group's. The default group has no number."""
    if not (match := _MOODLE.fullmatch(name)) or not (match["id"] or match["name"]):
        return None
    person, digits = match["name"].replace("_", " "), match["id"] or ""
    aliases = [LmsNumber(Lms.MOODLE, digits).alias] if digits else []
    path = moodle_path(person, digits)
    return Label(Lms.MOODLE, digits or person, person, aliases, match["file"] or "", feedback_path=path)


def _blackboard(name: str) -> Label | None:
    """The id still starts with the assignment's title: `prefixes` finds where that ends."""
    if (match := _BLACKBOARD.fullmatch(name)) and "_" in match["who"].strip("_"):
        with suppress(ValueError):
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            file = match["file"] or ""
            return Label(Lms.BLACKBOARD, match["who"], file=file, time=time, attempt=match["time"])
    return None


def _brightspace(name: str) -> Label | None:
    if not (match := _BRIGHTSPACE.fullmatch(name)):
        return None
    # Some institutions put the student's id before their name.
    *ids, person = match["name"].split(" - ")
    prefix, file = match["prefix"], match["file"] or ""
    clock = _BRIGHTSPACE_TIME.fullmatch(match["when"])
    return Label(
        Lms.BRIGHTSPACE,
        match["id"],
        person,
        [LmsNumber(Lms.BRIGHTSPACE, match["id"]).alias, *ids],
        file,
        lms_time(clock.expand(r"\1 \2:\3 \4")) if clock else None,
        attempt=match["when"],
        feedback_path=f"{prefix} - {FEEDBACK}" if file else f"{prefix}/{FEEDBACK}",
    )


def _canvas(names: list[str], roster: Roster) -> list[Label | None]:
    """team_1_4821_99310_hw.py is either user 4821's file hw.py or user 1's file 99310_hw.py."""
    readings = [_canvas_readings(name) for name in names]
    # The attachments of one download have numbers of about one length.
    lengths = Counter(len(str(each[0].serial)) for each in readings if len(each) == 1 and each[0].serial)

    def evidence(label: Label) -> tuple[bool, ...]:
        owners = roster.with_number(LmsNumber(Lms.CANVAS, label.id))
        is_named = bool(roster.with_name(label.name) or roster.group_called(label.name))
        usual_length = not label.serial or len(str(label.serial)) in lengths
        return bool(owners) and is_named, bool(owners), is_named, usual_length, len(label.id) > 2

    return [max(each, key=evidence, default=None) for each in readings]


def _canvas_readings(name: str) -> list[Label]:
    """Canvas leaves at most one number at the end of a name, so there are at most two readings."""
    if hidden := _CANVAS_ANONYMOUS.fullmatch(name):
        return [_canvas_label("", hidden, [], "")]
    if not (first := _CANVAS.fullmatch(name)):
        return []
    matches = {first["name"]: first}
    second = _CANVAS.fullmatch(name, first.end("id"))
    if second and not second["name"] and not first["late"]:
        matches[name[: first.end("id")]] = second
    labels = []
    for person, match in matches.items():
        late, attachment = bool(match["late"]), match["attachment"]
        path = canvas_path(person, match["id"], attachment, late) if attachment else ""
        labels.append(_canvas_label(person, match, [LmsNumber(Lms.CANVAS, match["id"]).alias], path))
    return labels


def _canvas_label(name: str, match: re.Match[str], aliases: list[str], feedback_path: str) -> Label:
    return Label(
        Lms.CANVAS,
        match["id"],
        name,
        aliases,
        match["file"] or "",  # a text entry or a link has none
        serial=int(match["attachment"] or 0),
        late=bool(match["late"]),
        feedback_path=feedback_path,
    )


def prefixes(names: list[str], separator: str) -> list[str]:
    """The starts, up to a separator, that all the names share. The longest is first."""
    shared = os.path.commonprefix([name[:-1] for name in names])
    return [shared[: end + 1] for end in reversed(range(len(shared))) if shared[end] == separator]
