"""Where in a student's file an answer is looked at, and which look counts."""

from grader.kinds.code.evidence import Sight
from grader.kinds.code.judging import Judged
from grader.kinds.code.key import Key
from grader.records import Flag
from grader.submissions.sources import Source
from grader.submissions.work import Work

_MOST_EARLIER_LOOKS = 20


def first_look(work: Work, key: Key) -> Sight:
    """At the problem's place. If no file seems to answer it, running the likeliest one will show."""
    sources = work.sources if len(work.sources) < 2 else work.answering(key.id, key.names) or work.sources
    source = sources[0] if sources else Source("")
    return Sight(key, source, source.place_of(key.id))


def second_looks(first: Sight) -> list[Sight]:
    """The other points at which the answer could count, and could be different."""
    key, source, at = first
    flow, statements = source.flow, source.statements
    if key.id in source.places:  # students do work below a check cell
        changes_later = not key.names or any(n >= at for n in flow.changers({*flow.reached(key.names), "*"}))
        return [Sight(key, source, len(statements))] if changes_later and at < len(statements) else []
    if key.has_scalar or not all(case.is_variable for case in key.cases):
        return []
    # With no check cell, a later question may have changed a table that was right.
    changers = flow.changers(key.names)
    ends = (next((n + 1 for n in range(start, at) if statements[n].ends_cell), at) for start in changers[:-1])
    earlier = [end for end in dict.fromkeys(ends) if end <= changers[-1]]
    return [Sight(key, source, end) for end in earlier[:_MOST_EARLIER_LOOKS]]


def best(first: Judged, others: list[Judged]) -> Judged:
    key, _, at = first.evidence.sight
    for other in others if first.lost_marks else []:
        assert first.share is not None
        if other.evidence.sight.at < at:
            if other.share == 1:
                return other
        elif _has_no_answer(first):
            return first if _has_no_answer(other) else other
        elif key.has_scalar:  # two tries at a number or a truth value would reward guessing
            if other.share == 1:
                message = f"{key.id}: the answer is wrong at its check, and right at the end of the file."
                first.result.flags = [*first.result.flags, Flag("right elsewhere", message)]
        elif other.share is None or other.share > first.share:
            return other
    return first


def _has_no_answer(judged: Judged) -> bool:
    evidence = judged.evidence
    outcomes = [evidence.presence[0]] if evidence.presence else evidence.outcomes
    return judged.lost_marks and any(each.status == "missing" or each.is_blank for each in outcomes)
