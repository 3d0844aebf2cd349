"""Testing a code problem as software is tested: with right, wrong and mutated solutions."""

import ast
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from msgspec.structs import replace

from grader import wire
from grader.kinds.base import Context, Remark
from grader.kinds.code import form
from grader.kinds.code.building import attempt, build
from grader.kinds.code.cases import Author
from grader.kinds.code.comparing import BrokenComparison, by_function, difference_of
from grader.kinds.code.evidence import Evidence
from grader.kinds.code.judging import judge
from grader.kinds.code.key import Key
from grader.kinds.code.limits import enough
from grader.kinds.code.mutants import mutants
from grader.kinds.code.spec import Problem
from grader.plots import reference as plots
from grader.records import CAVEAT, CaseResult, ProblemResult
from grader.submissions.sources import Statement, parse
from grader.text import plural, shorten

MOST_MUTANTS = 100
_ROOM = 4  # right solutions must fit in this part of the time limit, and in half of the memory


def verify(spec: Problem, key: Key, context: Context) -> Iterator[Remark]:
    author = Author(spec, context)
    solution = author.solution

    def mark(statements: list[Statement], key: Key = key) -> ProblemResult:
        return judge(*attempt(author, key, statements)).result

    reference = judge(*attempt(author, key))
    if key.names:
        yield Remark(True, f"students must define {', '.join(key.names)}")
    yield from _plots_in_words(key)
    yield _full_marks("the reference", reference.result)
    yield from _own_comparison(key)
    with ThreadPoolExecutor(3) as pool:
        rights = [solution.source.statements, *map(solution.followed_by, spec.alternatives)]
        tight = key.with_limits(lambda limit: limit / _ROOM, memory_share=0.5)
        under_tight_limits = list(pool.map(lambda right: mark(right, tight), rights))
        for number, (right, result) in enumerate(zip(rights[1:], under_tight_limits[1:], strict=True), 1):
            yield _full_marks(f"alternative {number}", mark(right) if _hit_a_limit(result) else result)
        wrongs = [(mistake.hint.strip(), code) for mistake in spec.mistakes for code in mistake.code]
        results = pool.map(lambda wrong: mark(solution.followed_by(wrong[1])), wrongs)
        yield from (_caught(hint, result) for (hint, _), result in zip(wrongs, results, strict=True))
        yield from _oracle(key)
        yield _repeatable(key, build(replace(spec, mistakes=[], oracle=None), context))
        yield _room(key, under_tight_limits)
        if key.is_given_away():
            yield _copying(True, key)
        elif key.points and (copied := _copied_from_the_kit(key)):
            result = mark(solution.followed_by(copied)[len(solution.source.statements) :])
            yield _copying(result.earned == key.points, key)
        seconds = _mutant_seconds(reference.evidence)
        quick = replace(key.with_limits(lambda limit: min(limit, seconds)), hints=[])
        source = solution.source
        start = form.question_start(source, key.id, key.names, len(source.statements))
        own = [source.statements[position] for position in source.flow.makers(key.names) if position >= start]
        changes = list(islice(mutants(source.statements, own), MOST_MUTANTS))
        survived = pool.map(lambda change: mark(change[2], quick).status == "passed", changes)
        survivors = [change for change, alive in zip(changes, survived, strict=True) if alive]
    if changes:
        yield Remark(
            True, f"the cases catch {len(changes) - len(survivors)} of {plural(len(changes), 'mutant')}"
        )
    for statement, change, _ in survivors:
        where = f"{statement.place.rpartition(', ')[2]}, " if statement.cell.in_notebook else ""
        yield Remark(None, f"no case catches this change (add one, unless it is harmless): {where}{change}")


def _mutant_seconds(reference: Evidence) -> float:
    """Mutants loop for ever now and then, so they get little time. A round figure lets runs be shared."""
    statements = [outcome for trace in reference.traces for outcome in trace.statements.values()]
    return enough(0.25, (outcome.seconds for outcome in [*statements, *reference.outcomes]))


def _copied_from_the_kit(key: Key) -> str:
    """A submission that works nothing out. Its variables and functions give back the values in the kit."""
    kit, answers = key.for_students(), dict[str, list[bytes]]()
    functions = set()
    for trial in (trial for trial in kit.trials if trial.expected):
        match parse(kit.cases[trial.case].call).body:
            case [ast.Expr(ast.Name(name))]:
                answers[name] = [trial.expected]
            case [ast.Expr(ast.Call(ast.Name(name)))] if name in key.names:
                answers.setdefault(name, []).append(trial.expected)
                functions.add(name)
    lines = ["from grader.wire import decode as _decode", "from itertools import cycle as _cycle"]
    for name, values in answers.items():
        if name in functions:
            lines.append(f"{name} = lambda *_, _shown=_cycle({values!r}), **__: _decode(next(_shown))")
        else:
            lines.append(f"{name} = _decode({values[0]!r})")
    code = "\n".join(lines)
    return code if answers and len(code) < 400_000 else ""


def _copying(earns_full_marks: bool, key: Key) -> Remark:
    if not earns_full_marks:
        return Remark(True, "repeating the values in the kit does not earn full marks")
    fix = (
        "a hidden case with other `data`" if all(case.is_variable for case in key.cases) else "a hidden case"
    )
    return Remark(None, f"a submission that only repeats the values in the kit earns full marks. Add {fix}.")


def _own_comparison(key: Key) -> Iterator[Remark]:
    """Grading never calls the function on a result that equals the reference's, so it is tried here."""
    for trial in (trial for trial in key.trials if key.rules_of(trial).function and trial.expected):
        try:
            difference = by_function(key, trial, wire.decode(trial.expected), wire.decode(trial.expected))
        except BrokenComparison as error:
            yield Remark(False, f"on `{key.cases[trial.case].name}`, {error}")
            return
        if difference:
            yield Remark(
                False,
                f"compare.py rejects the reference's own result: {difference.message or difference.kind}",
            )
            return


def _first_failure(result: ProblemResult) -> CaseResult | None:
    return next((case for case in result.cases if case.status != "passed"), None)


def _hit_a_limit(result: ProblemResult) -> bool:
    return any(case.status in ("time", "memory") for case in result.cases)


def _full_marks(who: str, result: ProblemResult) -> Remark:
    if failed := _first_failure(result):
        why = failed.detail.message if failed.detail else ""
        return Remark(False, f"{who} fails `{failed.name}`: {why or failed.summary}")
    return Remark(True, f"{who} earns full marks")


def _caught(hint: str, result: ProblemResult) -> Remark:
    name, failed = f'the mistake "{shorten(hint, 50)}"', _first_failure(result)
    given = next((case.hint for case in result.cases if case.hint), "")
    if failed is None:
        return Remark(False, f"{name} earns full marks. Add a case that tells it from the reference.")
    if (given := given.removesuffix(CAVEAT)) != hint:
        instead = f'the hint "{shorten(given, 50)}"' if given else f"no hint ({failed.summary})"
        return Remark(False, f"{name} gets {instead}. Add a small case that tells it apart.")
    return Remark(True, f"{name} is caught and gets its hint")


def _oracle(key: Key) -> Iterator[Remark]:
    yield from (Remark(False, warning) for warning in key.warnings)
    if key.oracle and not key.warnings:
        count = sum(bool(trial.second_opinion) for trial in key.trials)
        rest = ", and is silent on the rest" if count < len(key.trials) else ""
        yield Remark(bool(count) or None, f"{key.oracle} agrees on {plural(count, 'input')}{rest}")


def _repeatable(key: Key, again: Key) -> Remark:
    for first, second in zip(key.trials, again.trials, strict=True):
        if first.inputs != second.inputs or (
            first.expected and difference_of(key, first, second.expected, first.expected)
        ):
            name = key.cases[first.case].name
            return Remark(False, f"`{name}` changes from one build to the next. Take all chance from `rng`.")
    return Remark(True, "the key is repeatable")


def _room(key: Key, results: list[ProblemResult]) -> Remark:
    limits = ", ".join(dict.fromkeys(f"{case.cpu_seconds:g} s and {case.memory_mb} MB" for case in key.cases))
    if any(map(_hit_a_limit, results)):
        need = f"over 1/{_ROOM} of the time or half of the memory"
        return Remark(False, f"a right solution needs {need} ({limits}). Raise `limits`.")
    return Remark(True, f"the limits ({limits}) leave room")


def _plots_in_words(key: Key) -> Iterator[Remark]:
    """For each call that draws, on its first input."""
    firsts: dict[str, bytes] = {}
    for trial in key.trials:
        if trial.expected:
            firsts.setdefault(key.cases[trial.case].call, trial.expected)
    for call, expected in firsts.items():
        if plots.is_drawing(value := wire.decode(expected)):
            which = f"`{call}`: " if len(firsts) > 1 else ""
            yield from (Remark(True, which + line) for line in plots.in_words(value))
