"""From a child's outcomes to the verdict on each case. Equal outcomes are judged once for the whole class."""

import builtins

from msgspec import Struct, msgpack

from grader import wire
from grader.compare.figures import figures
from grader.compare.rules import Criteria, Difference, Rules, compare
from grader.figures import Figure
from grader.kinds.code import explaining, form
from grader.kinds.code.comparing import (
    BrokenComparison,
    PartlyRight,
    agrees_with_oracle,
    difference_of,
    given_to,
)
from grader.kinds.code.hints import best_hint, beyond_chance
from grader.kinds.code.key import Key, Trial
from grader.records import NOT_FAILURES, Status
from grader.sandbox.protocol import Outcome
from grader.text import digest, shorten

_REMEMBERED = 1000  # distinct answers for each problem
_ONLY_ON_THIS_DATA = (
    "This is right for the data that you were given, but not when your code reads another file of the same "
    "kind. Work the answer out from the data, and do not type in what you saw there."
)
_SUMMARIES = {
    "missing": "not found",
    "time": "ran out of time",
    "memory": "ran out of memory",
    "output": "printed, wrote or returned too much",
    "crash": "Python crashed or was made to exit",
}


class Verdict(Struct):
    """On one case, from its smallest failing input."""

    status: Status = "passed"
    summary: str = ""
    message: str = ""
    figures: list[Figure] = []
    trial: int = 0
    hint: str = ""
    oracle: str = ""
    partial: float = 0  # the share that it earns although it does not pass

    @property
    def share(self) -> float:
        return 1 if self.status == "passed" else self.partial


def verdicts_on(key: Key, outcomes: list[Outcome], at_top_level: list[set[str]]) -> tuple[list[Verdict], str]:
    """With a signature, which is equal for students who gave the same outputs."""
    outputs = [
        (
            o.status,
            o.error,
            o.message,
            sorted({*o.calls, *more}),
            o.inputs_after,
            o.value == trial.expected or o.value,
        )
        for o, more, trial in zip(outcomes, at_top_level, key.trials, strict=True)
    ]
    signature = digest(msgpack.encode(outputs))
    verdicts = key.remembered.get(signature) or _judge_all(key, outcomes, at_top_level)
    if len(key.remembered) < _REMEMBERED:
        key.remembered[signature] = verdicts
    return verdicts, signature


def _judge_all(key: Key, outcomes: list[Outcome], at_top_level: list[set[str]]) -> list[Verdict]:
    called = [{*outcome.calls, *more} for outcome, more in zip(outcomes, at_top_level, strict=True)]
    # A visible case never depends on a hidden one, so a self-check gives the same verdicts.
    visible = [
        each for each, trial in zip(called, key.trials, strict=True) if not key.cases[trial.case].hidden
    ]
    used = {False: set[str]().union(*visible), True: set[str]().union(*called)}
    verdicts = [Verdict("unchecked", "checked only in the official run") for _ in key.cases]
    for position, (trial, outcome) in enumerate(zip(key.trials, outcomes, strict=True)):
        so_far = verdicts[trial.case]
        if so_far.status not in NOT_FAILURES and not so_far.partial:
            continue
        forbidden = form.forbidden_call(key, called[position])
        verdict = Verdict("wrong", forbidden) if forbidden else _judge_trial(key, trial, outcome)
        if verdict.share and (unmet := form.unmet_requirement(key, used[key.cases[trial.case].hidden])):
            verdict = Verdict("wrong", unmet)
        verdict.trial = position
        if verdict.status == "passed":
            verdict.oracle = verdict.oracle or so_far.oracle
        if not so_far.partial or verdict.share < so_far.partial:  # a case is as good as its worst repeat
            verdicts[trial.case] = verdict
    failed = {case for case, verdict in enumerate(verdicts) if verdict.status in ("wrong", "raised")}
    hint, explained = best_hint(key, outcomes, failed)
    described = beyond_chance(key, {case: verdicts[case].hint for case in failed})
    for case in failed:
        verdicts[case].hint = hint if case in explained else key.cases[case].hint or described.get(case, "")
    usual = [verdict for case, verdict in zip(key.cases, verdicts, strict=True) if not case.data]
    if usual and all(verdict.status == "passed" for verdict in usual):
        for case in failed:
            verdicts[case].hint = verdicts[case].hint or _ONLY_ON_THIS_DATA
    return verdicts


def is_right(key: Key, trial: Trial, outcome: Outcome) -> bool:
    """A quick answer for a hint's sake, with nothing worked out to show."""
    if raises := key.cases[trial.case].raises:
        return raises in outcome.error
    try:
        return outcome.status == "returned" and not (
            difference_of(key, trial, outcome.value, trial.expected, with_hint=False)
            or _changed_input(key, trial, outcome)
        )
    except (wire.WireError, BrokenComparison):
        return False


def _judge_trial(key: Key, trial: Trial, outcome: Outcome) -> Verdict:
    case = key.cases[trial.case]
    if outcome.status == "raised" and case.raises in outcome.error:
        return Verdict()
    if outcome.status == "raised":
        # The student's own class names could spell out a hidden input.
        known = next((name for name in outcome.error if _is_builtin_exception(name)), "an exception")
        wanted = f"expected {case.raises}, but " if case.raises else ""
        return Verdict("raised", f"{wanted}raised {known}", f"{wanted}raised {explaining.exception(outcome)}")
    if outcome.status != "returned":
        return Verdict(outcome.status, _SUMMARIES[outcome.status], shorten(outcome.message, 500))
    if case.raises:
        return Verdict("wrong", f"expected {case.raises}, but nothing was raised")
    try:
        difference = difference_of(key, trial, outcome.value, trial.expected)
        oracle = _second_opinion(key, trial, outcome.value, difference)
        difference = _changed_input(key, trial, outcome) if difference is None else difference
    except wire.WireError:
        return Verdict("output", "returned a value that cannot be read back")
    except BrokenComparison as error:
        return Verdict("fault", "the problem's own comparison failed, so staff will mark this", str(error))
    if difference is None:
        return Verdict(oracle=oracle)
    partial = difference.share if isinstance(difference, PartlyRight) else 0
    verdict = Verdict(
        "wrong", difference.kind, difference.blind, hint=difference.hint, oracle=oracle, partial=partial
    )
    # A picture cannot be typed in, but its numbers can, and they may be the answer to another question.
    if not case.keeps_value_back or case.rules.method == "plot":
        verdict.figures = figures(difference, given_to(trial))
        if not case.keeps_value_back or not any(map(str.isdigit, difference.message)):
            verdict.message = difference.message
    return verdict


def _is_builtin_exception(name: str) -> bool:
    return isinstance(kind := getattr(builtins, name, None), type) and issubclass(kind, BaseException)


def _second_opinion(key: Key, trial: Trial, value: bytes, difference: Difference | None) -> str:
    if not trial.second_opinion:
        return ""
    agrees = difference is None or agrees_with_oracle(key, trial, value, trial.second_opinion)
    what = "clustering" if key.cases[trial.case].rules.method in ("labels", "clustering") else "result"
    return f"Your {what} {'agrees' if agrees else 'does not agree'} with {key.oracle}."


def _changed_input(key: Key, trial: Trial, outcome: Outcome) -> Difference | None:
    if not outcome.inputs_after:
        return None
    before, after = wire.plain(given_to(trial)), wire.decode(outcome.inputs_after)
    for name in key.unchanged:
        found = after.get(name) if isinstance(after, dict) else None
        if name in before and (difference := compare(found, before[name], Criteria(Rules(rtol=0, atol=0)))):
            difference.kind = f"the call changed its input `{name}`"
            difference.hint = f"Work on a copy of `{name}`, so that the caller's stays as it was."
            return difference.within(difference.kind)
    return None
