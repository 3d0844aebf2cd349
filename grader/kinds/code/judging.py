"""From the evidence on one problem to its result. Nothing is run here."""

from typing import NamedTuple

from grader.kinds.code import explaining, form, shortcomings, typed_in
from grader.kinds.code.evidence import Evidence
from grader.kinds.code.key import Key
from grader.kinds.code.shortcomings import Shortcoming
from grader.kinds.code.verdicts import Verdict, verdicts_on
from grader.records import NOT_FAILURES, CaseResult, Detail, Flag, ProblemResult
from grader.sandbox.protocol import Outcome
from grader.submissions.facts import is_placeholder
from grader.submissions.work import Work
from grader.text import shorten

_LIMITS = ("time", "memory", "output")
_TYPED_IN = "the result is typed into your code, and not worked out"


class Judged(NamedTuple):
    result: ProblemResult
    share: float | None  # of the cases that could be checked; None is no mark
    evidence: Evidence

    @property
    def lost_marks(self) -> bool:
        return self.share is not None and self.share < 1


def judge(work: Work, evidence: Evidence) -> Judged:
    sight, key = evidence.sight, evidence.sight.key
    if not evidence.is_whole:
        return _without_a_mark(evidence, shortcomings.OUT_OF_TIME)
    _drop_placeholders(evidence)
    # If every case is hidden, a kit can say only whether the answer is there.
    if evidence.presence and evidence.presence[0].status == "missing":
        why = explaining.why_missing(work, sight, evidence.presence[1], evidence.presence[0], key.names)
        cases = [CaseResult("the answer", "missing", summary=why.kind)]
        return Judged(key.result(0, cases, cause=why), 0, evidence)
    by_trace = {id(trace): trace for trace in evidence.traces}
    called = {number: form.calls_at_top_level(work, sight, trace) for number, trace in by_trace.items()}
    verdicts, signature = verdicts_on(
        key, evidence.outcomes, [called[id(trace)] for trace in evidence.traces]
    )
    for case, verdict in zip(key.cases, verdicts, strict=True):
        if verdict.status not in NOT_FAILURES:
            outcome, trace = evidence.outcomes[verdict.trial], evidence.traces[verdict.trial]
            if shortcoming := shortcomings.behind(work, evidence, outcome, trace, case.names):
                return _without_a_mark(evidence, shortcoming)
    why_not = form.wrong_form(work, sight)
    flags = []
    if not why_not and _only_repeats_what_was_shown(evidence, verdicts):
        flags = [Flag("typed in", f"{key.id}: the code spells out every result. Add a hidden case.")]
        if any(verdict.status != "passed" for verdict in verdicts):
            why_not = _TYPED_IN
            flags = [
                Flag(
                    "typed in", f"{key.id}: the only results that are right are spelt out, and earn nothing."
                )
            ]
        elif not key.has_one_input:  # only staff can tell a lookup table from copying
            summary = "Your code spells out the results that were shown."
            return _without_a_mark(evidence, Shortcoming(flags[0], summary))
    if why_not:
        verdicts = [Verdict("wrong", why_not, trial=each.trial) if each.share else each for each in verdicts]
    judged = _scored(work, evidence, verdicts, signature)
    judged.result.flags = [*judged.result.flags, *flags]
    return judged


def _scored(work: Work, evidence: Evidence, verdicts: list[Verdict], signature: str) -> Judged:
    key = evidence.sight.key
    failed = [verdict for verdict in verdicts if verdict.status not in NOT_FAILURES]
    cause = explaining.cause_of(work, evidence, failed[0].trial) if failed else None
    cases = []
    for case, verdict in zip(key.cases, verdicts, strict=True):
        result = CaseResult(
            case.name, verdict.status, case.hidden, verdict.summary, verdict.hint, verdict.oracle
        )
        if verdict.status not in NOT_FAILURES:
            typed = f"# typed in: {case.stdin!r}" if case.stdin else ""
            other_data = f"# with other data in {', '.join(case.data)}" if case.data else ""
            call = "\n".join(filter(None, [other_data, typed, key.trials[verdict.trial].given, case.call]))
            result.detail = Detail(verdict.message, call, figures=verdict.figures)
            explaining.explain(result, work, evidence, verdict.trial, cause)
        cases.append(result)
    weights = [case.weight for case in key.cases]
    weights = weights if any(weights) else [1] * len(weights)
    are_unequal = any(verdict.partial for verdict in verdicts) or len(set(weights) - {0}) > 1
    for result, verdict, weight in zip(cases, verdicts, weights, strict=True):
        if not weight or (are_unequal and not key.all_or_nothing):
            result.points = round(key.points * weight / sum(weights), 4)
            result.earned = round(result.points * verdict.share, 4)
    faults = [verdict for verdict in failed if verdict.status == "fault"]
    share = _share(key, weights, [verdict.share for verdict in verdicts])
    at_fault = key.cases[key.trials[failed[0].trial].case].names if failed else None
    text, code, defined_at = explaining.code_of(evidence.sight, at_fault)
    problem = key.result(
        None if faults else share,
        cases,
        cause=cause,
        work=text,
        code=code,
        defined_at=defined_at,
        solution=Detail(call=key.solution) if key.solution else None,
        signature=signature,
        flags=[
            *explaining.ambiguity(work, evidence.sight),
            *(Flag("fault", f"{key.id}: {verdict.message}") for verdict in faults[:1]),
            *_limit_flags(evidence, failed),
        ],
    )
    problem.status = (faults or failed)[0].status if failed else problem.status
    checked = _share(key, weights, [1 if each.status == "unchecked" else each.share for each in verdicts])
    return Judged(problem, None if faults else checked, evidence)


def _share(key: Key, weights: list[float], shares: list[float]) -> float:
    if all(share == 1 for share, weight in zip(shares, weights, strict=True) if weight):
        return 1
    if key.all_or_nothing:
        return 0
    return sum(weight * share for weight, share in zip(weights, shares, strict=True)) / sum(weights)


def _without_a_mark(evidence: Evidence, shortcoming: Shortcoming) -> Judged:
    case = CaseResult("not marked", "ungraded", summary=f"{shortcoming.summary} This is not a zero.")
    text, code, defined_at = explaining.code_of(evidence.sight)
    flags = [shortcoming.flag]
    return Judged(
        evidence.sight.key.result(None, [case], work=text, code=code, defined_at=defined_at, flags=flags),
        None,
        evidence,
    )


def _drop_placeholders(evidence: Evidence) -> None:
    """A function whose body is still `...` is not there, whatever it happens to return."""
    key, source, at = evidence.sight
    for name in (name for name in key.names if name not in evidence.replaced):
        binders = [each for each in source.statements[:at] if name in each.facts.binds]
        if binders and binders[-1].facts.defines and is_placeholder(binders[-1].node):
            missing = Outcome("missing", name=name)
            evidence.presence = evidence.presence and (missing, evidence.presence[1])
            for position, trial in enumerate(key.trials):
                if name in key.cases[trial.case].names:
                    evidence.outcomes[position] = missing


def _only_repeats_what_was_shown(evidence: Evidence, verdicts: list[Verdict]) -> bool:
    """Whether only visible cases pass, and the code spells out each of their results."""
    key, source, at = evidence.sight
    passed = [trial for trial in key.trials if verdicts[trial.case].share and key.cases[trial.case].weight]
    telling = [trial for trial in passed if trial.spelt]
    if not telling or any(key.cases[trial.case].hidden for trial in passed):
        return False
    if any(verdict.status == "unchecked" for verdict in verdicts):  # the official run will tell
        return False
    makers = source.makers(key.names, at)
    return all(typed_in.is_written_in(trial.spelt, makers) for trial in telling)


def _limit_flags(evidence: Evidence, failed: list[Verdict]) -> list[Flag]:
    """Any statement that was stopped may have cost the mark, in ways that the syntax does not show."""
    key, source, at = evidence.sight
    causes: list[tuple[str, str]] = [
        (each.status, each.message or each.summary) for each in failed if each.status in _LIMITS
    ]
    later = set(source.statements[at:]) if failed else set()
    for trace in {id(evidence.traces[each.trial]): evidence.traces[each.trial] for each in failed}.values():
        stopped = [(each, outcome) for each, outcome in trace.statements.items() if outcome.status in _LIMITS]
        causes += [
            (outcome.status, explaining.failure_text(each, outcome))
            for each, outcome in stopped
            if each not in later
        ]
    return [
        Flag("timed out" if status == "time" else "limit", shorten(f"{key.id}: {why}", 400))
        for status, why in causes[:1]
    ]
