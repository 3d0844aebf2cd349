"""Tying a verdict to the student's own files: lines, first causes and notes."""

import ast
from collections.abc import Iterable

from grader.kinds.code.evidence import Evidence, Sight, Trace
from grader.records import CaseResult, Cause, Flag, Line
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


def cause_of(work: Work, evidence: Evidence, trial: int) -> Cause | None:
    """What lies behind a problem's first failure, if it is more than a mistake in the answer."""
    sight, outcome, trace = evidence.sight, evidence.outcomes[trial], evidence.traces[trial]
    case = sight.key.cases[sight.key.trials[trial].case]
    if not trace.is_ordinary:  # what its statements raised may tell of the other data
        return None
    # Once a process has seen a hidden input, a name of its own choosing may give that away.
    told = Outcome(name=outcome.name if outcome.name in case.names else "") if case.hidden else outcome
    if outcome.status == "missing":
        return why_missing(work, sight, trace, told, case.names)
    if cause := _cause(work, sight, trace, told, case.names):
        return cause
    if "ImportError" in told.error and (lines := trace.lines(told)):
        place = f"{lines[-1].where} (`{shorten(lines[-1].code, 50)}`)"
        return Cause("an import failed", f"{place} asks for something that cannot be imported.")
    return None


def explain(case: CaseResult, work: Work, evidence: Evidence, trial: int, known: Cause | None = None) -> None:
    """Add what is particular to this student to the case. `known` is said once for the whole problem."""
    assert case.detail is not None
    sight, outcome, trace = evidence.sight, evidence.outcomes[trial], evidence.traces[trial]
    key, detail = sight.key, case.detail
    names = key.cases[key.trials[trial].case].names
    detail.printed, detail.traceback = shorten(outcome.printed, 1000), trace.lines(outcome)
    if outcome.status == "missing":
        detail.message, detail.call = why_missing(work, sight, trace, outcome, names).message, ""
        case.summary = known.kind if known else case.summary
    elif cause := _cause(work, sight, trace, outcome, names):
        if cause != known:
            detail.message = f"{detail.message or case.summary}\nFirst cause: {cause.message}"
    elif outcome.value == _NONE and outcome.printed:
        detail.message = "got None: the function printed its answer. Use `return` instead of `print`."
        case.hint = (
            case.hint or "The function prints, and returns nothing. Hand the answer back with `return`."
        )


def why_missing(work: Work, sight: Sight, trace: Trace, outcome: Outcome, names: list[str]) -> Cause:
    name = outcome.name if outcome.name in names else "".join(names[:1])
    if cause := _cause(work, sight, trace, Outcome(), [name]):
        return cause
    if name in sight.source.defined and not sight.source.flow.makers([name], sight.at):
        return Cause("in the wrong place", f"`{name}` is defined only below its check.")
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


def _cause(work: Work, sight: Sight, trace: Trace, outcome: Outcome, names: list[str]) -> Cause | None:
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
        text = failure_text(statement, failure)
        if failure.status == "crash":
            return Cause("an earlier line crashed Python", text)
        return Cause("an import failed" if "ImportError" in failure.error else "an earlier line failed", text)
    return None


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
    found = [broken.explanation for source in work.sources for broken in source.broken]
    unmade: set[str] = set()  # a line that fails for want of one of these adds nothing to the first note
    for statement, outcome in outcomes.items():
        if outcome.status != "returned":
            if not ("NameError" in outcome.error and outcome.name in unmade):
                found.append(failure_text(statement, outcome))
            unmade |= statement.facts.binds
    if len(found) > _MOST_NOTES:
        found[_MOST_NOTES:] = [f"{len(found) - _MOST_NOTES} more statements failed."]
    for slow in [statement for statement in skipped if statement not in outcomes][:1]:
        found.append(f"{_named(slow)} is slow, and no graded answer needs it, so it was not waited for.")
    return found


def _own_code(statements: list[Statement]) -> list[Statement]:
    return [
        each for each in statements if not each.facts.imports or each.facts.defines or not each.facts.inert
    ]


def _start_of(makers: list[Statement], names: list[str]) -> str:
    """In the last cell that sets or changes one of the names: where it is set, or else first changed."""
    changers = [each for each in makers if not (each.facts.binds | each.facts.edits).isdisjoint(names)]
    in_cell = [each for each in changers if each.cell is changers[-1].cell]
    binders = [each for each in in_cell if not each.facts.binds.isdisjoint(names)]
    return "".join(each.where for each in binders[-1:] or in_cell[:1])


def code_of(sight: Sight, at_fault: list[str] | None = None) -> tuple[str, list[Line], str]:
    """A result's `work`, `code` and `defined_at`. `at_fault` are the names in its first failing case."""
    makers = _own_code(sight.statements())
    lines = {
        (each.cell, number): Line(shorten(f"{each.place}, line {number}"), shorten(text))
        for each in makers
        for number, text in enumerate(each.text.split("\n"), each.first_line)
    }
    text = shorten("\n\n".join(statement.text for statement in makers), _MOST_CODE)
    return text, list(lines.values())[-_MOST_LINES:], shorten(_start_of(makers, at_fault or sight.key.names))


def ambiguity(work: Work, sight: Sight) -> list[Flag]:
    key, graded = sight.key, sight.source
    others = (
        [source for source in work.answering(key.id, key.names) if source.name not in graded.made_of]
        if work.sources[1:]
        else []
    )

    def version(source: Source) -> list[str]:
        return [ast.dump(statement.node) for statement in _own_code(source.makers(key.names))]

    differing = [source.name for source in others if version(source) != version(graded) != []]
    message = f"{key.id}: graded {graded.name}; a different answer is in {', '.join(differing)}"
    return [Flag("ambiguous", shorten(message, 400))] if differing else []
