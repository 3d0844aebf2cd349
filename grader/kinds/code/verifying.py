"""Testing a code problem as software is tested: with right, wrong and mutated solutions."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from msgspec.structs import replace

from grader import wire
from grader.kinds.base import Context, Remark
from grader.kinds.code.building import attempt, build
from grader.kinds.code.comparing import difference_of
from grader.kinds.code.drafting import solution_of
from grader.kinds.code.key import Key
from grader.kinds.code.mutants import mutants
from grader.kinds.code.spec import Spec
from grader.plots import reference as plots
from grader.records import CaseResult, ProblemResult
from grader.text import plural, shorten

MOST_MUTANTS = 100
_ROOM = 4  # right solutions must fit in this part of the time limit, and in half of the memory


def verify(spec: Spec, key: Key, context: Context) -> Iterator[Remark]:
    solution = solution_of(context)

    def mark(code: str, key: Key = key) -> ProblemResult:
        return key.judge(attempt(key, code, context))

    started = time.perf_counter()
    reference = mark(solution)
    seconds = time.perf_counter() - started
    yield Remark(True, f"students must define {', '.join(key.names)}")
    for value in (wire.decode(trial.expected) for trial in key.trials[:1] if trial.expected):
        if plots.is_drawing(value):
            yield from (Remark(True, line) for line in plots.in_words(value))
    yield _full_marks("the reference", reference)
    with ThreadPoolExecutor(3) as pool:
        rights = [solution, *(f"{solution}\n{code}" for code in spec.alternatives)]
        tight = key.with_limits(lambda limit: limit / _ROOM, memory_share=0.5)
        cramped = list(pool.map(lambda code: mark(code, tight), rights))
        for number, (code, result) in enumerate(zip(rights[1:], cramped[1:], strict=True), 1):
            yield _full_marks(f"alternative {number}", mark(code) if _hit_a_limit(result) else result)
        wrongs = [(mistake.hint.strip(), code) for mistake in spec.mistakes for code in mistake.code]
        results = pool.map(lambda wrong: mark(f"{solution}\n{wrong[1]}"), wrongs)
        yield from (_caught(hint, result) for (hint, _), result in zip(wrongs, results, strict=True))
        yield from _oracle(key)
        yield _repeatable(key, build(replace(spec, mistakes=[], oracle=None), context))
        yield _room(key, cramped)
        # Mutants loop for ever now and then, so they get little time.
        quick = replace(key.with_limits(lambda limit: min(limit, 0.2 + 3 * seconds)), hints=[])
        changes = list(islice(mutants(solution, key.names), MOST_MUTANTS))
        survived = pool.map(lambda change: mark(change[1], quick).status == "passed", changes)
        survivors = [change for (change, _), alive in zip(changes, survived, strict=True) if alive]
    if changes:
        yield Remark(
            True, f"the cases catch {len(changes) - len(survivors)} of {plural(len(changes), 'mutant')}"
        )
    for change in survivors:
        yield Remark(None, f"no case catches this change (add one, unless it is harmless): {change}")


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
    if given != hint:
        instead = f'the hint "{shorten(given, 50)}"' if given else f"no hint ({failed.summary})"
        return Remark(False, f"{name} gets {instead}. Add a small case that tells it apart.")
    return Remark(True, f"{name} is caught and gets its hint")


def _oracle(key: Key) -> Iterator[Remark]:
    yield from (Remark(False, warning) for warning in key.warnings)
    if key.oracle and not key.warnings:
        count = sum(bool(trial.second_opinion) for trial in key.trials)
        rest = ", and is silent on the rest" * (count < len(key.trials))
        yield Remark(bool(count) or None, f"{key.oracle} agrees on {plural(count, 'input')}{rest}")


def _repeatable(key: Key, again: Key) -> Remark:
    for first, second in zip(key.trials, again.trials, strict=True):
        if first.inputs != second.inputs or difference_of(key, first, second.expected, first.expected):
            name = key.cases[first.case].name
            return Remark(False, f"`{name}` changes from one build to the next. Take all chance from `rng`.")
    return Remark(True, "the key is repeatable")


def _room(key: Key, cramped: list[ProblemResult]) -> Remark:
    limits = ", ".join(dict.fromkeys(f"{case.cpu_seconds:g} s and {case.memory_mb} MB" for case in key.cases))
    if any(map(_hit_a_limit, cramped)):
        need = f"over 1/{_ROOM} of the time or half of the memory"
        return Remark(False, f"a right solution needs {need} ({limits}). Raise `limits`.")
    return Remark(True, f"the limits ({limits}) leave room")
