"""Follow-through credit: an answer that is right once an earlier one is fixed keeps its marks.

The student's code is run again with the reference's answers in place of their wrong ones. That run has
seen the key, so all that is taken from it is which cases passed.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.execution.program import Runner
from grader.kinds.code.dependence import earlier_used, has_own_work
from grader.kinds.code.evidence import Sight
from grader.kinds.code.judging import Judged, judge
from grader.kinds.code.planning import Substitution, observe
from grader.kinds.code.substitutions import substitutions
from grader.records import CaseResult, Flag, ProblemResult, failures
from grader.submissions.work import Work


class _Retry(NamedTuple):
    own: Judged
    wrong: list[Judged]  # every earlier problem that is wrong or blank
    used: list[str]  # those of them that its code uses


def follow_through(
    work: Work,
    judged: list[Judged],
    wanted: list[str],
    data: Mapping[str, bytes],
    runner: Runner,
    reference_runner: Callable[[], Runner],
) -> dict[str, ProblemResult]:
    """The results that change, by problem. `judged` is in the assignment's order."""
    retries = [each for n in range(len(judged)) if (each := _retry(work, judged[n], judged[:n], wanted))]
    changed = {}
    while retries:
        # Problems are tried in one run if the answers that only later ones need come after their own looks.
        last = retries[-1]
        every = [
            each
            for wrong in last.wrong
            for each in substitutions(wrong, last.own.evidence.sight, data, reference_runner)
        ]
        together = [retry for retry in retries if retry is last or _fits(retry, last, every)]
        retries = [retry for retry in retries if not any(retry is other for other in together)]
        sights = [retry.own.evidence.sight for retry in together]
        controls = [_control(retry, every) for retry in together]
        looks = sights + [control for control in controls if control]
        found = iter(judge(work, each) for each in observe(work, looks, data, runner, every, may_skip=False))
        again = [next(found) for _ in together]
        for retry, result, control in zip(together, again, controls, strict=True):
            free = (next(found).share or 0) if control else 0
            if (result.share or 0) > max(retry.own.share or 0, free):
                changed[result.result.id] = _credited(retry, result.result)
            elif not (result.evidence.is_whole or retry.own.share):  # running out of time is not a zero
                changed[result.result.id] = result.result
    return changed


def _retry(work: Work, own: Judged, earlier: list[Judged], wanted: list[str]) -> _Retry | None:
    sight = own.evidence.sight
    if not (sight.key.uses_earlier and own.lost_marks and sight.key.id in wanted):
        return None
    wrong = list(filter(None, (_if_wrong_for(each, sight) for each in earlier)))
    used = earlier_used(work, sight, [each.evidence.sight.key for each in wrong])
    if not used or not has_own_work(sight, earlier):
        return None
    return _Retry(own, wrong, [key.id for key in used])


def _if_wrong_for(earlier: Judged, sight: Sight) -> Judged | None:
    """An answer that is put right only further down is still the one at its check when `sight` uses it."""
    key, source, at = earlier.evidence.sight
    place = source.place_of(key.id)
    counted_later = source is sight.source and place <= sight.at < at
    if counted_later and not any(place <= n < sight.at for n in source.flow.changers(key.names)):
        at_its_check = dataclasses.replace(earlier.evidence, sight=Sight(key, source, place))
        return earlier._replace(evidence=at_its_check)
    return earlier if earlier.share is not None and failures(earlier.result) else None


def _fits(retry: _Retry, last: _Retry, every: list[Substitution]) -> bool:
    sight = retry.own.evidence.sight
    own, lasts = ({each.result.id: each.evidence.sight.at for each in r.wrong} for r in (retry, last))
    return (
        sight.source is last.own.evidence.sight.source
        and own.items() <= lasts.items()
        and all(each.key.id in own or each.after >= sight.at for each in every)
    )


def _control(retry: _Retry, every: list[Substitution]) -> Sight | None:
    """An answer that is put in may already hold this one, as a table holds its later columns.

    What passes right after it is put in was not earned, unless each case also needs a function that is
    still the student's, as `predict(fit(X))` does.
    """
    key, source, at = retry.own.evidence.sight
    replaced = {name for each in retry.wrong for name in each.evidence.sight.key.names}
    counted = [case for case in key.cases if case.weight] or key.cases
    if all(source.functions.intersection(case.names) - replaced for case in counted):
        return None
    overlapping = {each.result.id for each in retry.wrong if {*each.evidence.sight.key.names} & {*key.names}}
    points = [each.after for each in every if each.key.id in overlapping and each.after <= at]
    return Sight(key, source, max(points)) if points else None


def _credited(retry: _Retry, again: ProblemResult) -> ProblemResult:
    own, earlier = retry.own.result, " and ".join(f"`{id}`" for id in retry.used)
    verb = "is" if len(retry.used) == 1 else "are"
    cases = []
    for before, after in zip(own.cases, again.cases, strict=True):
        if after.status == "passed" and before.status != "passed":
            before = CaseResult(before.name, "passed", before.hidden, f"right once {earlier} {verb} fixed")
        elif after.status != "passed" and before.status == "passed":
            before = CaseResult(before.name, "wrong", before.hidden, f"wrong once {earlier} {verb} fixed")
        cases.append(replace(before, points=after.points, earned=after.earned))
    flag = Flag("follow-through", f"{own.id}: marked with the reference's answer to {', '.join(retry.used)}.")
    result = retry.own.evidence.sight.key.result(None, cases)
    return replace(
        again,
        cause=own.cause if failures(result) else None,
        code=own.code,
        status=result.status,
        cases=cases,
        signature=own.signature,
        follows=retry.used,
        flags=[*own.flags, flag],
    )
