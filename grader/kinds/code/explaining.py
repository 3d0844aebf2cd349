"""Tying a verdict to the student's own files: lines, first causes and notes."""

import ast
from collections.abc import Iterable

from grader.kinds.code.evidence import Evidence, Sight, Trace
from grader.records import CaseResult, Flag, Line
from grader.sandbox.protocol import Outcome
from grader.submissions.sources import Source, Statement
from grader.submissions.work import Work
from grader.text import shorten
from grader.wire import encode

_MOST_NOTES = 10
_MOST_CODE = 10_000  # characters
_MOST_LINES = 150
_NONE = encode(None)


def exception(outcome: Outcome) -> str:
    return shorten(": ".join(filter(None, [*outcome.error[:1], outcome.message])), 600)


def explain(case: CaseResult, work: Work, evidence: Evidence, trial: int) -> None:
    """Add what is particular to this student to the case's detail."""
    assert case.detail is not None
    sight, outcome, trace, detail = (
        evidence.sight,
        evidence.outcomes[trial],
        evidence.traces[trial],
        case.detail,
    )
    key = sight.key
    names = key.cases[key.trials[trial].case].names
    detail.printed, detail.traceback = shorten(outcome.printed, 1000), trace.lines(outcome)
    if outcome.status == "missing":
        detail.message, detail.call = why_missing(work, sight, trace, outcome, names), ""
        if trace.is_ordinary and not key.checkable():  # then no visible case can say why
            case.summary = why_missing(work, sight, trace, Outcome(), names[:1])
    elif cause := _cause(work, sight, trace, outcome, names):
        detail.message = f"{detail.message or case.summary}\n{cause}"
    elif outcome.value == _NONE and outcome.printed:
        detail.message = "got None: the function printed its answer. Use `return` instead of `print`."
        case.hint = (
            case.hint or "The function prints, and returns nothing. Hand the answer back with `return`."
        )


def why_missing(work: Work, sight: Sight, trace: Trace, outcome: Outcome, names: list[str]) -> str:
    name = outcome.name if outcome.name in names else "".join(names[:1])
    if cause := _cause(work, sight, trace, Outcome(), [name]):
        return cause
    if name in sight.source.defined and not sight.source.flow.makers([name], sight.at):
        return f"`{name}` is defined only below its check."
    return work.why_missing(name)


def failures_behind(
    sight: Sight, trace: Trace, outcome: Outcome, names: list[str]
) -> list[tuple[Statement, Outcome]]:
    """The statements that failed, among those that make `names` or the name that `outcome` could not find."""
    failed = [(each, failure) for each in trace.statements if (failure := trace.failure(each))]
    if not failed or not names:
        return failed
    wanted = {*names, outcome.name}
    makers = set(sight.source.makers(wanted, sight.at))
    # A name that was not found may belong to a helper module, or have been meant to come with `import *`.
    unfound = {
        each.name for each in [outcome, *(f for s, f in failed if s in makers)] if "NameError" in each.error
    }
    if (unfound | set(names)).difference(*(statement.facts.binds for statement in makers)):
        unfound.add("*")
    return [(each, failure) for each, failure in failed if each in makers or unfound & each.facts.binds]


def _cause(work: Work, sight: Sight, trace: Trace, outcome: Outcome, names: list[str]) -> str:
    """The first thing that went wrong among the statements that make `names`."""
    if any(source.broken for source in work.sources):
        makers = sight.source.makers([*names, outcome.name], sight.at)
        mentioned = {name for statement in makers for name in statement.facts.mentions}
        for name in sorted(
            mentioned.difference(*(statement.facts.binds for statement in makers)) | set(names)
        ):
            if error := work.syntax_error_in(name):
                return error
    for statement, failure in failures_behind(sight, trace, outcome, names):
        return f"First cause: {failure_text(statement, failure)}"
    return ""


def failure_text(statement: Statement, outcome: Outcome) -> str:
    what = {"raised": f"raised {exception(outcome)}", "memory": "ran out of memory"}.get(outcome.status)
    return f"{_named(statement)} {what or f'was stopped: {shorten(outcome.message)}'}"


def _named(statement: Statement) -> str:
    first_line = statement.text.partition("\n")[0]
    return f"{shorten(statement.where)} (`{shorten(first_line, 50)}`)"


def notes(work: Work, traces: Iterable[Trace]) -> list[str]:
    """What happened at top level, for the student. `traces` are in the order of their runs."""
    outcomes: dict[Statement, Outcome] = {}
    skipped: dict[Statement, None] = {}
    for trace in {id(trace): trace for trace in traces if trace.is_ordinary}.values():
        outcomes |= trace.statements
        skipped |= dict.fromkeys(trace.skipped)
    found = [
        f"{shorten(broken.where)} has a syntax error, and was left out: {broken.message}."
        for source in work.sources
        for broken in source.broken
    ]
    found += [
        failure_text(each, outcome) for each, outcome in outcomes.items() if outcome.status != "returned"
    ]
    if len(found) > _MOST_NOTES:
        found[_MOST_NOTES:] = [f"{len(found) - _MOST_NOTES} more statements failed."]
    for slow in [statement for statement in skipped if statement not in outcomes][:1]:
        found.append(f"{_named(slow)} is slow, and no graded answer needs it, so it was not waited for.")
    return found


def _own_code(source: Source, names: list[str], at: int | None = None) -> list[Statement]:
    return [
        each
        for each in source.makers(names, at)
        if not each.facts.imports or each.facts.defines or not each.facts.inert
    ]


def code_of(sight: Sight) -> tuple[str, list[Line], str]:
    """A result's `work`, `code` and `defined_at`."""
    key, source, at = sight
    makers = _own_code(source, key.names, at)
    places = [statement.where for statement in makers if not statement.facts.binds.isdisjoint(key.names)]
    lines = {
        (each.cell, number): Line(shorten(f"{each.place}, line {number}"), shorten(text))
        for each in makers
        for number, text in enumerate(each.text.split("\n"), each.first_line)
    }
    text = shorten("\n\n".join(statement.text for statement in makers), _MOST_CODE)
    return text, list(lines.values())[-_MOST_LINES:], shorten("".join(places[-1:]))


def ambiguity(work: Work, sight: Sight) -> list[Flag]:
    key, graded = sight.key, sight.source
    others = (
        [source for source in work.answering(key.id, key.names) if source.name not in graded.made_of]
        if work.sources[1:]
        else []
    )

    def version(source: Source) -> list[str]:
        return [ast.dump(statement.node) for statement in _own_code(source, key.names)]

    differing = [source.name for source in others if version(source) != version(graded) != []]
    message = f"{key.id}: graded {graded.name}; a different answer is in {', '.join(differing)}"
    return [Flag("ambiguous", shorten(message, 400))] if differing else []
