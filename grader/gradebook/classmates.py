"""What only the whole class can show about one student's answers, where each has a quiz of their own."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from grader.gradebook.findings import Record
from grader.records import Flag, ProblemResult
from grader.text import shorten


class AmongClassmates(Struct):
    flags: list[Flag] = []
    withheld: dict[str, Flag] = {}  # by problem: why its mark cannot stand


def compare_classmates(records: Collection[Record]) -> dict[str, AmongClassmates]:
    """By student, for those of whom there is something to say."""
    answers = [
        (record, finding.problem)
        for record in sorted(records, key=lambda record: record.student)
        for finding in record.findings.values()
        if finding.problem.variant_signature
    ]
    right_for: dict[tuple[str, str], list[Record]] = defaultdict(list)
    teams: dict[tuple[str, str], list[tuple[Record, ProblemResult]]] = defaultdict(list)
    for record, found in answers:
        right_for[found.id, found.variant_signature].append(record)
        if record.hand_in.group:
            teams[found.id, record.hand_in.group].append((record, found))
    facts: dict[str, AmongClassmates] = defaultdict(AmongClassmates)
    for record, found in answers:
        if found.status == "passed" or found.signature == found.variant_signature:
            continue
        team = teams.get((found.id, record.hand_in.group), [])
        if better := [mate.student for mate, theirs in team if (theirs.earned or 0) > (found.earned or 0)]:
            message = f"{found.id}: the group's answer fits the quiz of {better[0]} better. Give a mark."
            facts[record.student].withheld[found.id] = Flag("other id", shorten(message))
        elif others := [other.student for other in right_for.get((found.id, found.signature), [])]:
            message = f"{found.id}: the answer is right for the quiz of {', '.join(others[:3])}"
            facts[record.student].flags.append(Flag("fits a classmate", shorten(message)))
    return dict(facts)
