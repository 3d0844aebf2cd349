"""From a child's outcomes to the verdict on each case. Equal outcomes are judged once."""

import builtins

from msgspec import Struct, msgpack

from grader import wire
from grader.compare.figures import figures
from grader.compare.rules import Criteria, Difference, Rules, compare
from grader.figures import Figure
from grader.inputs import unpack
from grader.kinds.code import explaining, library_calls
from grader.kinds.code.comparing import BrokenComparison, agrees_with_oracle, difference_of
from grader.kinds.code.hints import best_hint
from grader.kinds.code.key import Key, Trial
from grader.kinds.code.running import run_of
from grader.records import NOT_FAILURES, CaseResult, Detail, Flag, ProblemResult, Status
from grader.sandbox.protocol import Outcome
from grader.submissions.work import Work
from grader.text import digest, shorten

_REMEMBERED = 1000  # distinct answers for each problem
_SUMMARIES = {
    "missing": "not written yet",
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


def judge(key: Key, work: Work) -> ProblemResult:
    run = run_of(work)
    outcomes = run.outcomes[key.id]
    at_top_level = library_calls.calls_at_top_level(key, run)
    essence = [
        (o.status, o.error, o.message, o.calls, o.inputs_after, o.value == trial.expected or o.value)
        for o, trial in zip(outcomes, key.trials, strict=True)
    ]
    signature = digest(msgpack.encode([at_top_level, essence]))
    verdicts = key.verdicts.get(signature) or judge_outcomes(key, outcomes, at_top_level)
    if len(key.verdicts) < _REMEMBERED:
        key.verdicts[signature] = verdicts
    if not key.trials and (undefined := run.undefined[key.id]):  # all that a kit can say of a hidden answer
        return key.result(0, [CaseResult("the answer", "missing", summary=work.why_missing(undefined[0]))])
    cases = []
    for case, verdict in zip(key.cases, verdicts, strict=True):
        result = CaseResult(
            case.name, verdict.status, case.hidden, verdict.summary, verdict.hint, verdict.oracle
        )
        if verdict.status not in NOT_FAILURES:
            call = f"{key.trials[verdict.trial].given}\n{case.call}".strip()
            result.detail = Detail(verdict.message, call, figures=verdict.figures)
            explaining.explain(result, outcomes[verdict.trial], case.names, key, work)
        cases.append(result)
    statuses = [case.status for case in cases]
    passed = sum(case.weight for case, status in zip(key.cases, statuses, strict=True) if status == "passed")
    flags = explaining.ambiguity(key, run)
    for status in ("time", "fault"):
        if status in statuses:
            verdict = verdicts[statuses.index(status)]
            flags.append(
                Flag(
                    "fault" if status == "fault" else "timed out",
                    f"{key.id}: {verdict.message or verdict.summary}",
                )
            )
    problem = key.result(
        None if "fault" in statuses else passed / sum(case.weight for case in key.cases),
        cases,
        **explaining.code_of(key, run),
        solution=Detail(call=key.solution) if key.solution else None,
        signature=signature,
        flags=flags,
    )
    failed = [status for status in statuses if status not in NOT_FAILURES]
    problem.status = "fault" if "fault" in failed else failed[0] if failed else problem.status
    return problem


def judge_outcomes(key: Key, outcomes: list[Outcome], at_top_level: list[str]) -> list[Verdict]:
    # A visible case never depends on a hidden one, so a self-check gives the same verdicts.
    used = {False: set(at_top_level), True: set(at_top_level)}
    for trial, outcome in zip(key.trials, outcomes, strict=True):
        for hidden in {True, key.cases[trial.case].hidden}:
            used[hidden].update(outcome.calls)
    verdicts = [Verdict("unchecked", "checked only in the official run") for _ in key.cases]
    for position, (trial, outcome) in enumerate(zip(key.trials, outcomes, strict=True)):
        if verdicts[trial.case].status not in NOT_FAILURES:
            continue
        forbidden = library_calls.broken_rule(key, {*outcome.calls, *at_top_level})
        verdict = Verdict("wrong", forbidden) if forbidden else _judge_trial(key, trial, outcome)
        if verdict.status == "passed":
            if unmet := library_calls.unmet_requirement(key, used[key.cases[trial.case].hidden]):
                verdict = Verdict("wrong", unmet)
            verdict.oracle = verdict.oracle or verdicts[trial.case].oracle
        verdict.trial = position
        verdicts[trial.case] = verdict
    failed = {case for case, verdict in enumerate(verdicts) if verdict.status in ("wrong", "raised")}
    hint, explained = best_hint(key, outcomes, failed)
    for case in explained:
        verdicts[case].hint = hint
    return verdicts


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
        difference = difference or _changed_input(key, trial, outcome)
    except wire.WireError:
        return Verdict("output", "returned a value that cannot be read back")
    except BrokenComparison as error:
        return Verdict("fault", "the problem's own comparison failed, so staff will mark this", str(error))
    if difference is None:
        return Verdict(oracle=oracle)
    shown = figures(difference, unpack(trial.inputs))
    return Verdict("wrong", difference.kind, difference.message, shown, oracle=oracle)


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
    before, after = unpack(trial.inputs), wire.decode(outcome.inputs_after)
    for name in key.unchanged:
        found = after.get(name) if isinstance(after, dict) else None
        if name in before and (difference := compare(found, before[name], Criteria(Rules(rtol=0, atol=0)))):
            difference.kind = f"the call changed its input `{name}`"
            return difference.within(difference.kind)
    return None
