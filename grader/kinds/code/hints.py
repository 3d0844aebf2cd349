"""Recognising a known mistake by its outputs. Hints never change marks."""

from collections import Counter

from grader.kinds.code.comparing import difference_of
from grader.kinds.code.explaining import exception
from grader.kinds.code.key import Key, MistakenResult, Trial
from grader.records import CAVEAT
from grader.sandbox.protocol import Outcome


def as_mistake(key: Key, outcome: Outcome) -> MistakenResult:
    broken = [*(key.forbid.keys() & outcome.calls), *(key.require.keys() - set(outcome.calls))]
    if outcome.inputs_after:
        broken.append("unchanged")
    raised = exception(outcome) if outcome.status == "raised" else ""
    return MistakenResult(outcome.value, raised, sorted(broken))


def best_hint(key: Key, outcomes: list[Outcome], failed: set[int]) -> tuple[str, set[int]]:
    """The hint of the mistake that is most like the student's work, and the cases that it explains.

    A mistake explains a case if it goes wrong there exactly as the student does. It must explain at least
    half of the cases that either of them fails. If another mistake fits as well, the outputs show neither.
    """
    best, hint, cases = (0.5, 0), "", set[int]()
    tried = [
        (t, as_mistake(key, o)) for t, o in zip(key.trials, outcomes, strict=True) if t.mistakes is not None
    ]
    for number, candidate in enumerate(key.hints if failed else []):
        fails = {trial.case for trial, _ in tried if number in (trial.mistakes or ())}
        either = fails | (failed & {trial.case for trial, _ in tried})
        explained = fails & failed
        for trial, result in tried:
            if not explained or len(explained) < best[0] * len(either):
                break
            if trial.case in explained and not _alike(key, trial, result, (trial.mistakes or {}).get(number)):
                explained.remove(trial.case)
        # Many slips raise the same exception, so exceptions alone must match on every case.
        raises = all(result.exception for trial, result in tried if trial.case in explained)
        if raises and explained != either:
            continue
        likeness = (len(explained) / len(either), len(explained)) if explained else (0, 0)
        if likeness > best:
            best, hint, cases = likeness, candidate, explained
        elif likeness == best and candidate != hint:
            cases = cases - explained
    return hint + CAVEAT, cases


def beyond_chance(key: Key, described: dict[int, str]) -> dict[int, str]:
    """Of the failed cases' descriptions, those that hold for most of the failures of the same call.

    Among a dozen wrong results, one may well be the right one reversed, and that says nothing of the cause.
    """
    failures = Counter(key.cases[case].call for case in described)
    alike = Counter((key.cases[case].call, hint) for case, hint in described.items())
    return {
        case: hint
        for case, hint in described.items()
        if 2 * alike[key.cases[case].call, hint] > failures[key.cases[case].call]
    }


def _alike(key: Key, trial: Trial, student: MistakenResult, mistake: MistakenResult | None) -> bool:
    if mistake is None:  # it gets this input right
        return bool(key.cases[trial.case].raises) or _same(key, trial, student.value, trial.expected)
    if mistake.exception or student.exception:
        return mistake.exception == student.exception
    if mistake.value == trial.expected:  # it only breaks a rule
        breaks_the_same = set(student.broken_rules) >= set(mistake.broken_rules)
        return breaks_the_same and _same(key, trial, student.value, trial.expected)
    # A Series may stand for a mistake's list, but it is wrong in another way.
    return student.value == mistake.value or (
        _same(key, trial, student.value, mistake.value) and _fail_alike(key, trial, student, mistake)
    )


def _fail_alike(key: Key, trial: Trial, *both: MistakenResult) -> bool:
    try:
        one, other = (difference_of(key, trial, each.value, trial.expected, False) for each in both)
    except Exception:  # as in `_same`
        return False
    return (one and one.kind) == (other and other.kind)


def _same(key: Key, trial: Trial, actual: bytes, expected: bytes) -> bool:
    try:
        return bool(actual and expected) and difference_of(key, trial, actual, expected, False) is None
    except Exception:  # a mistake's output may be anything, and a hint is never worth a fault
        return False
