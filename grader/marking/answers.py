"""One question's answers, with equal ones put together so that each is marked once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import PurePosixPath

from grader.gradebook.findings import Record
from grader.records import ScoredProblem
from grader.submissions.typed import MAX_CHARACTERS

_DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".md", ".html", ".png", ".jpg", ".jpeg", ".heic"}
_PICTURE = re.compile(r"!\[|<img", re.IGNORECASE)


def equal_answers(answers: Iterable[tuple[Record, ScoredProblem]]) -> list[list[str]]:
    """The students who gave each answer. Those with no mark come first, right ones last, common ones early.

    Staff's marks have no bearing on the order, so it holds still while they work.
    """
    groups: dict[Hashable, list[str]] = defaultdict(list)
    ranks: dict[Hashable, tuple[bool, bool]] = {}
    for record, answer in answers:
        key = _content(record, answer) or record.student
        groups[key].append(record.student)
        ranks[key] = answer.earned is not None, answer.status == "passed"
    return [groups[key] for key in sorted(groups, key=lambda key: (ranks[key], -len(groups[key])))]


def _content(record: Record, answer: ScoredProblem) -> tuple[Hashable, ...] | None:
    """None where we have not seen the whole answer, and so cannot call it equal to another."""
    if answer.id not in record.findings or len(answer.work) >= MAX_CHARACTERS:
        return None
    if answer.manual:
        if _PICTURE.search(answer.work):  # Jupyter calls every pasted picture image.png
            return None
        has_code = "```" in answer.work or "\n " in answer.work or "\n\t" in answer.work
        return (answer.work if has_code else " ".join(answer.work.split()), *_documents(record))
    verdicts = tuple((case.status, case.summary) for case in answer.cases)
    # Code that gave no value is told apart by its text: two endless loops are not one answer.
    gave_values = answer.signature and answer.status in ("passed", "wrong")
    given = answer.signature if gave_values else (answer.work, *(line.code for line in answer.code))
    return (
        given,
        answer.variant_signature,
        answer.earned,
        verdicts,
        *([] if answer.work else _documents(record)),
    )


def _documents(record: Record) -> list[str]:
    """Digests of the files that may hold an answer which we cannot read, but for a notebook's export."""
    paths = {name: PurePosixPath(name.lower()) for name in record.contents}
    notebooks = {path.stem for path in paths.values() if path.suffix == ".ipynb"}
    return sorted(
        record.contents[name]
        for name, path in paths.items()
        if path.suffix in _DOCUMENTS and not (path.suffix in (".pdf", ".html") and path.stem in notebooks)
    )
