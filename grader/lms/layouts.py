"""How each LMS names what it puts in a download, and what it calls a file that it takes back."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import yaml

from grader.errors import UsageError
from grader.lms.times import lms_time
from grader.submissions.archives import MB, Entry

FEEDBACK = "feedback.html"
GRADESCOPE_INDEX = "submission_metadata.yml"
MAX_GRADESCOPE_INDEX = 200 * MB

_CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)|(?P<name>[^\sA-Z]*?)(?P<late>_LATE|_late)?_(?P<id>[0-9]+))"
    r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) ?- (?P<date>(?:(?! - ).)*\d{4},?)"
    r" (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?P<half> ?[AaPp]\.?[Mm]\.?)?)(?: - (?P<file>.+))?"
)


@dataclass(slots=True)
class Label:
    """What a download says about one of its entries."""

    lms: str  # empty for a file or folder that is simply named after its student
    id: str
    name: str = ""
    aliases: list[str] = field(default_factory=list)
    file: str = ""  # the student's own name for it. Empty for the LMS's own folders and receipts
    time: datetime | None = None
    serial: int = 0  # higher for a later upload
    late: bool = False
    feedback: str = ""  # the path, in a zip of feedback, that the LMS gives to this student


def read_labels(names: list[str]) -> list[Label | None]:
    """The label in each of a folder's names, if an LMS made that name.

    The LMS that explains the most names goes first, since a student may end a name like another LMS's.
    """
    readings = [[reader(name) if len(name) < 500 else None for name in names] for reader in _READERS]
    readings.sort(key=lambda labels: labels.count(None))
    return [next(filter(None, labels), None) for labels in zip(*readings, strict=True)]


def _moodle(name: str) -> Label | None:
    if not (match := _MOODLE.fullmatch(name)):
        return None
    person = match["name"].replace("_", " ")  # on import, Moodle takes the id from after the first _
    feedback = f"{person}_{match['id']}_assignsubmission_file_/{FEEDBACK}"
    return Label(
        "Moodle", match["id"], person, [f"moodle:{match['id']}"], match["file"] or "", feedback=feedback
    )


def _blackboard(name: str) -> Label | None:
    """The id still starts with the assignment's title: `prefixes` finds where that ends."""
    if (match := _BLACKBOARD.fullmatch(name)) and "_" in match["who"].strip("_"):
        with suppress(ValueError):
            time = datetime(*map(int, match["time"].split("-")))  # type: ignore[arg-type]
            return Label("Blackboard", match["who"], file=match["file"] or "", time=time)
    return None


def _brightspace(name: str) -> Label | None:
    if not (match := _BRIGHTSPACE.fullmatch(name)):
        return None
    # Some institutions put the student's id before their name.
    *ids, person = match["name"].split(" - ")
    prefix, file = match["prefix"], match["file"] or ""
    return Label(
        "Brightspace",
        match["id"],
        person,
        [f"brightspace:{match['id']}", *ids],
        file,
        lms_time(f"{match['date']} {match['hour']}:{match['minute']} {match['half'] or ''}"),
        feedback=f"{prefix} - {FEEDBACK}" if file else f"{prefix}/{FEEDBACK}",
    )


def _canvas(name: str) -> Label | None:
    if not (match := _CANVAS.fullmatch(name)):
        return None
    return Label(
        "Canvas",
        match["id"] or f"anon_{match['anonymous']}",
        match["name"] or "",
        [f"canvas:{match['id']}"] if match["id"] else [],
        match["file"] or "entry.html",
        serial=int(match["attachment"] or 0),
        late=bool(match["late"] or match["early"]),
        feedback=f"{name[: match.start('file')]}{FEEDBACK}" if match["file"] else "",
    )


_READERS: list[Callable[[str], Label | None]] = [_moodle, _blackboard, _brightspace, _canvas]


def prefixes(names: list[str], separator: str) -> list[str]:
    """The starts, up to a separator, that all the names share. The longest is first."""
    shared = os.path.commonprefix([name[:-1] for name in names])
    return [shared[: end + 1] for end in reversed(range(len(shared))) if shared[end] == separator]


def gradescope_labels(index: Entry) -> dict[str, list[Label]]:
    """The submitters of each folder in an export."""
    error = UsageError(f"{index.path or index.name} is not as Gradescope writes it. Export it again.")
    if not index.read or index.size > MAX_GRADESCOPE_INDEX:
        raise error
    try:
        records = _outline(yaml.parse(index.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        return {
            folder: [_submitter(folder, record, person) for person in record.get(":submitters") or []]
            for folder, record in records.items()
        }
    except (yaml.YAMLError, AttributeError, TypeError, IndexError):
        raise error from None


def _submitter(folder: str, record: dict[str, Any], person: dict[str, str]) -> Label:
    ids = [text.strip() for key in (":sid", ":email") if (text := person.get(key, "")).strip()]
    name = person.get(":name", "").strip()
    created = record.get(":created_at", "")
    time = lms_time(created if isinstance(created, str) else created.get("utc", ""))
    return Label("Gradescope", ids[0] if ids else f"{name} {folder}".strip(), name, ids[1:], time=time)


def _outline(events: Any) -> Any:
    """The top four levels of a YAML document, as text. Below them lie earlier results, which are large."""
    stack: list[list[Any]] = [[]]
    anchors: dict[str, Any] = {}
    names: list[str] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > 100:
                raise yaml.YAMLError
            stack.append([])
            names.append(event.anchor or "")
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            items, anchor = stack.pop(), names.pop()
            is_list = isinstance(event, yaml.SequenceEndEvent)
            value: Any = items if is_list else dict(zip(items[::2], items[1::2], strict=False))
        elif isinstance(event, yaml.ScalarEvent):
            value, anchor = event.value, event.anchor or ""
        elif isinstance(event, yaml.AliasEvent):
            value, anchor = anchors.get(event.anchor or "", ""), ""
        else:
            continue
        anchors[anchor] = value
        if len(stack) <= 5:
            stack[-1].append(value)
    return stack[0][0]
