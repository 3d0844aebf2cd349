"""Which quiz was printed for whom, so that nobody is marked against a question that they never saw."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.kinds import quiz
from grader.kinds.base import Key
from grader.records import Flag, ProblemResult, withheld
from grader.text import write_atomically

FILE = "printed.json"  # beside config.yaml
Printed = dict[str, dict[str, str]]  # by problem, then student: the signature of the right answer


def load_printed(folder: Path) -> Printed:
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Printed)
    except FileNotFoundError:
        return {}
    except ValueError:
        raise UsageError(f"{folder / FILE} is damaged. Delete it, and run `grader quiz` again.") from None


def record_printed(folder: Path, keys: Iterable[Key], students: list[str]) -> None:
    printed = load_printed(folder)
    for key in keys:
        if isinstance(key, quiz.Key) and key.varies:
            sheets = {student: key.right_signature(key.solve(student)) for student in students}
            printed.setdefault(key.id, {}).update(sheets)
    if printed:
        write_atomically(folder / FILE, msgspec.json.encode(printed))


def withhold_if_not_printed(problem: ProblemResult, student: str, printed: Printed) -> ProblemResult:
    """The seed or the recipe may have changed since, or the sheet may have been made for another id."""
    sheets = printed.get(problem.id)
    if not sheets or problem.status != "wrong" or sheets.get(student) == problem.variant_signature:
        return problem
    cause = "The seed or the problem changed after printing" if student in sheets else "No sheet has this id"
    return withheld(problem, Flag("other sheet", f"{problem.id}: {cause}. Put that right, or give a mark."))
