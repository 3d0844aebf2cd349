"""Which answer each mark that was typed into marks.csv was given to.

A typed row does not say, and grading adds nothing to it. So when we first see its score, we note the
answer that staff had been shown until then.
"""

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.answer_versions import version_of
from grader.gradebook.decisions import Decided
from grader.gradebook.findings import Record


class Seen(Struct, frozen=True):
    score: float
    marked_on: str


TypedMarks = dict[str, Seen]  # one student's, by problem


def note_new(decided: Decided, known: TypedMarks, shown: Record) -> TypedMarks:
    """`known`, brought up to date. Changing a score counts as marking the answer again."""
    return {
        id: known[id]
        if id in known and known[id].score == mark.score
        else Seen(mark.score, version_of(shown, id))
        for id, mark in decided.marks.items()
        if mark.score is not None and not mark.marked_on
    }


def with_versions(decided: Decided, typed: TypedMarks) -> Decided:
    dated = {id: replace(decided.marks[id], marked_on=seen.marked_on) for id, seen in typed.items()}
    return replace(decided, marks=decided.marks | dated)
