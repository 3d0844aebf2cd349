"""Tying a verdict to the student's own files: lines, first causes and notes."""

import ast

from grader.kinds.code.key import Key
from grader.kinds.code.running import Run, run_of
from grader.records import CaseResult, Flag
from grader.sandbox.protocol import Outcome
from grader.submissions.slicing import upstream
from grader.submissions.sources import Source, Statement
from grader.submissions.work import Work
from grader.text import shorten

_MOST_NOTES = 10
_MOST_CODE = 10_000


def exception(outcome: Outcome) -> str:
    return shorten(": ".join(filter(None, [*outcome.error[:1], outcome.message])), 600)


def explain(case: CaseResult, outcome: Outcome, names: list[str], key: Key, work: Work) -> None:
    """Add what is particular to this student to the case's detail."""
    assert case.detail is not None
    run, detail = run_of(work), case.detail
    detail.printed = shorten(outcome.printed, 1000)
    detail.traceback = list(filter(None, (work.line(*frame) for frame in outcome.frames[-8:])))
    if outcome.status == "missing":
        name = outcome.name if outcome.name in names else names[0]
        detail.message, detail.call = _cause([name], key, work, run) or work.why_missing(name), ""
        if not any(not other.hidden for other in key.cases):  # then no visible case can say why
            case.summary = _cause(names[:1], key, work, run) or work.why_missing(names[0])
    elif cause := _cause([outcome.name] if outcome.name.isidentifier() else names, key, work, run):
        detail.message = f"{detail.message or case.summary}\n{cause}"
    elif case.summary == "got None" and outcome.printed:
        detail.message = "got None: the function printed its answer. Use `return` instead of `print`."


def _cause(names: list[str], key: Key, work: Work, run: Run) -> str:
    """The first thing that went wrong among the statements that make `names`."""
    for source in run.sources[key.id][:1]:
        makers = upstream(source.statements, names)
        mentioned = {*names, *(name for statement in makers for name in statement.facts.mentions)}
        unbound = mentioned - {name for statement in makers for name in statement.facts.binds}
        for name in sorted(unbound | set(names)):
            if error := work.syntax_error_in(name):
                return error
        if unbound & set(names):
            makers = upstream(source.statements, [*names, "*"])
        for statement in makers:
            if run.statements.get(statement, Outcome()).status != "returned":
                return f"First cause: {_failure(statement, run.statements[statement])}"
    return ""


def _failure(statement: Statement, outcome: Outcome) -> str:
    what = {"raised": f"raised {exception(outcome)}", "memory": "ran out of memory"}.get(outcome.status)
    what = what or f"was stopped: {shorten(outcome.message)}"
    return f"{shorten(statement.where)} ({_gist(statement)}) {what}"


def _gist(statement: Statement) -> str:
    return "`" + shorten(statement.text.partition("\n")[0], 50) + "`"


def notes(work: Work, run: Run) -> list[str]:
    """What happened at top level, for the student."""
    found = [
        f"{shorten(broken.where)} has a syntax error, and was left out: {broken.message}."
        for source in work.sources
        for broken in source.broken
    ]
    found += [_failure(s, outcome) for s, outcome in run.statements.items() if outcome.status != "returned"]
    if len(found) > _MOST_NOTES:
        found[_MOST_NOTES:] = [f"{len(found) - _MOST_NOTES} more statements failed."]
    skipped = [
        statement
        for source in graded_sources(run)
        for statement in source.statements
        if statement not in run.statements
        and not statement.facts.inert
        and not isinstance(statement.node, (ast.FunctionDef, ast.ClassDef))
        and statement.facts.binds.isdisjoint(work.ids)
    ]
    if skipped and all(run.outcomes.values()):  # a kit runs nothing for a problem that is wholly hidden
        listed = [f"{shorten(statement.where)} ({_gist(statement)})" for statement in skipped[:3]]
        listed += [shorten(s.where.partition(", ")[2]) for s in skipped[3:_MOST_NOTES]]
        listed += [f"and {len(skipped) - _MOST_NOTES} more"] * (len(skipped) > _MOST_NOTES)
        found.append(f"Not run, since no graded answer needs it: {'; '.join(listed)}.")
    return found


def graded_sources(run: Run) -> list[Source]:
    return list(dict.fromkeys(sources[0] for sources in run.sources.values() if sources))


def _makers(key: Key, source: Source) -> list[Statement]:
    return [
        s
        for s in upstream(source.statements, key.names)
        if not s.facts.imports or not s.facts.inert or isinstance(s.node, ast.FunctionDef)
    ]


def code_of(key: Key, run: Run) -> dict[str, str]:
    """A result's `work` and `defined_at`."""
    makers = [statement for source in run.sources[key.id][:1] for statement in _makers(key, source)]
    places = [statement.where for statement in makers if not statement.facts.binds.isdisjoint(key.names)]
    text = "\n\n".join(statement.text for statement in makers)
    return {"work": shorten(text, _MOST_CODE), "defined_at": shorten("".join(places[-1:]))}


def ambiguity(key: Key, run: Run) -> list[Flag]:
    sources = run.sources[key.id]
    if len(sources) < 2:
        return []
    versions = [[ast.dump(statement.node) for statement in _makers(key, source)] for source in sources]
    others = [
        source.name for source, version in zip(sources, versions, strict=True) if version != versions[0]
    ]
    message = f"{key.id}: graded {sources[0].name}; a different answer is in {', '.join(others)}"
    return [Flag("ambiguous", shorten(message, 400))] if others else []
