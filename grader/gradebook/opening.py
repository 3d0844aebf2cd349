"""Reading every student's record from a results folder, and saying which ones are lost."""

import msgspec

from grader.errors import UsageError
from grader.gradebook import format_1
from grader.gradebook.decisions import Decisions
from grader.gradebook.findings import Record
from grader.gradebook.store import Store
from grader.records import FORMAT


class _Versioned(msgspec.Struct):
    format: int


def open_records(store: Store, decisions: Decisions) -> tuple[dict[str, Record], dict[str, str]]:
    """The records by student, and a message for each lost one by the stem of its file.

    Records of format 1 are moved into the store. Their files are replaced only by later reports.
    """
    records, damaged = store.records()
    lost = {path.stem: f"{path} is damaged." for path in damaged}
    known = {store.path_of(student).name for student in records} | {path.name for path in damaged}
    absent = store.published().absent
    converted, typed = [], {}
    for path in sorted(store.out.glob("staff/*.json")):
        if path.name in known or path.stem in absent:
            continue
        try:
            if msgspec.json.decode(data := path.read_bytes(), type=_Versioned).format > FORMAT:
                raise UsageError(f"{path} was written by a newer grader. Upgrade, or pass another --out.")
            old = msgspec.json.decode(data, type=format_1.StoredResult)
        except ValueError:
            lost[path.stem] = f"{path} is damaged."
            continue
        if old.stamp:
            record, typed[old.student] = format_1.convert(old, decisions)
            converted += [record] if record.submission_hash else []
        elif old.submission_hash:
            lost[path.stem] = f"{store.path_of(old.student)} is missing."
    if any(typed.values()):
        store.save_typed_marks(typed | store.typed_marks())
    for record in converted:
        records[record.student] = store.save(record)
    fix = "Grade that student's work again, or drop the student by deleting each"
    return records, {stem: f"{cause} {fix} {stem}.json under {store.out}." for stem, cause in lost.items()}
