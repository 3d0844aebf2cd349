"""Where in a student's file an answer is looked at, and which look counts."""

from dataclasses import replace

from grader.execution.slicing import needed
from grader.kinds.code import typed_in
from grader.kinds.code.evidence import Sight
from grader.kinds.code.judging import Judged
from grader.kinds.code.key import Key
from grader.records import Flag
from grader.submissions.facts import is_placeholder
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
        return [Sight(key, source, len(statements))] if statements[at:] and _may_change_later(first) else []
    if key.has_scalar or not all(case.is_variable for case in key.cases):
        return []
    # With no check cell, a later question may have changed a table that was right.
    plainly = flow.changers(key.names)
    if key.is_typed:  # a list of choices that is typed again is another guess, and not a change
        guesses = [n for n in plainly if typed_in.is_a_typed_list([statements[n]])]
        plainly = [n for n in plainly if n >= max(guesses, default=0)]
    perhaps = [n for n in flow.may_change(key.names) if plainly and n >= plainly[0]]
    ends = (
        next((n + 1 for n in range(start, at) if statements[n].ends_cell), at) for start in plainly + perhaps
    )
    earlier = [end for end in dict.fromkeys(ends) if end <= perhaps[-1]]
    return [Sight(key, source, end) for end in earlier[:_MOST_EARLIER_LOOKS]]


def _may_change_later(sight: Sight) -> bool:
    key, source, at = sight
    if not key.names:
        return True
    if all(case.is_variable for case in key.cases):
        return any(n >= at for n in source.flow.may_change(key.names))
    return not set(source.statements[at:]).isdisjoint(needed(source.statements, key.names))


def without_failed_cells(first: Judged) -> list[Sight]:
    """We go on with a cell after an error, and Jupyter does not. This is the look that Jupyter would give.

    There is one only if what we ran in addition changed an answer that was already there.
    """
    key, source, at = first.evidence.sight
    trace = next((each for each in first.evidence.traces if each.is_ordinary), None)
    broken = {each.where.rpartition(", line")[0] for each in source.broken}
    kept, failed = [], set()
    for each in source.statements[:at] if trace else []:
        if not (each.cell.in_notebook and (each.cell in failed or each.place in broken)):
            kept.append(each)
        if trace and trace.failure(each):
            failed.add(each.cell)
    answered = {name for each in kept if not is_placeholder(each.node) for name in each.facts.binds}
    ran = set(kept)
    if len(kept) == at or not answered >= set(key.names) or ran >= set(source.makers(key.names, at)):
        return []
    places = {id: sum(each in ran for each in source.statements[:n]) for id, n in source.places.items()}
    return [Sight(key, replace(source, statements=kept, places=places), len(kept))]


def best(work: Work, first: Judged, others: list[Judged]) -> Judged:
    key, source, at = first.evidence.sight
    for other in others if first.lost_marks else []:
        assert first.share is not None
        is_same_run = other.evidence.sight.source is source
        if is_same_run and other.evidence.sight.at < at:
            if other.share == 1:
                return other
        elif is_same_run and _has_no_answer(first) and not _is_answered_again(work, first.evidence.sight):
            return first if _has_no_answer(other) else other
        elif key.can_be_guessed:  # two tries at a number or a choice would reward guessing
            if other.share == 1:
                message = (
                    "the answer is wrong at its check, and right at the end of the file."
                    if is_same_run
                    else "the answer was right, and is changed below an error, where Jupyter would stop."
                )
                first.result.flags = [*first.result.flags, Flag("right elsewhere", f"{key.id}: {message}")]
        elif other.share is None or other.share > first.share:
            return other
    return first


def _is_answered_again(work: Work, sight: Sight) -> bool:
    """Whether a later question takes the same name, so that its answer could fit this one by chance."""
    key, source, at = sight
    later = (work.graded_names.get(id, set()) for id, place in source.places.items() if place > at)
    return key.can_be_guessed and any(names.issuperset(key.names) for names in later)


def _has_no_answer(judged: Judged) -> bool:
    evidence = judged.evidence
    outcomes = [evidence.presence[0]] if evidence.presence else evidence.outcomes
    return judged.lost_marks and any(each.status == "missing" or each.is_blank for each in outcomes)
