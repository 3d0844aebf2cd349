"""Who handed in each folder of a Gradescope export."""

from typing import Any

import yaml

from grader.errors import UsageError
from grader.lms.layouts import Label
from grader.lms.systems import Lms
from grader.lms.times import lms_time
from grader.submissions.archives import MB, Entry

GRADESCOPE_INDEX = "submission_metadata.yml"
MAX_GRADESCOPE_INDEX = 200 * MB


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
    id = ids[0] if ids else f"{name} {folder}".strip()
    group = folder if len(record[":submitters"]) > 1 else ""
    return Label(Lms.GRADESCOPE, id, name, ids[1:], time=time, attempt=folder, group=group)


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
