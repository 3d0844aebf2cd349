"""Building the key: the outputs of the reference and of known mistakes, run as any submission is."""

import re

from msgspec.structs import replace

from grader import wire
from grader.compare import numbers
from grader.compare.reference import rules_for
from grader.inputs import unpack
from grader.kinds.base import Context
from grader.kinds.code import explaining, hints
from grader.kinds.code.comparing import agrees_with_oracle, difference_of
from grader.kinds.code.drafting import Draft
from grader.kinds.code.key import Case, Key, Trial
from grader.kinds.code.running import run_code, run_of
from grader.kinds.code.spec import Spec
from grader.plots import reference as plots
from grader.records import CaseResult, Detail
from grader.sandbox.protocol import Outcome
from grader.submissions.sources import parse
from grader.submissions.work import Work

_MISTAKES_UP_TO = 300_000  # bytes of input and output on which mistakes are run


def build(spec: Spec, context: Context) -> Key:
    draft = Draft(spec, context)
    key = draft.key()
    _add_reference(draft, key)
    _add_second_opinions(draft, key)
    _add_mistakes(draft, key)
    key.warnings = list(dict.fromkeys(key.warnings))
    return key


def attempt(key: Key, code: str, context: Context) -> Work:
    """Run `code` as a submission."""
    work = Work("", {"solution.py": code.encode()}, [key.id])
    run_code(work, [key], context.data, context.sandbox)
    return work


def _add_reference(draft: Draft, key: Key) -> None:
    work = attempt(key, draft.solution, draft.context)
    for trial, outcome in zip(key.trials, run_of(work).outcomes[key.id], strict=True):
        case, at = key.cases[trial.case], ("cases", trial.case)
        if outcome.status == "raised" and case.raises in outcome.error:
            continue
        if outcome.status != "returned" or case.raises:
            raise draft.error(f"on `{case.name}`, the reference {_trouble(outcome, case, key, work)}", *at)
        with draft.blaming(*at, "call"):
            if plots.is_drawing(value := wire.decode(outcome.value)):
                outcome.value = wire.encode(plots.required(value, key.solution))
            case.rules = rules_for(value, case.rules, key.solution)
        trial.expected = outcome.value
        if case.rules.atol is None and numbers.may_be_noise(wire.decode(outcome.value), trial.scale):
            fix = "Say which: `compare: {atol: 0}` if it is real, `{atol: 1e-9}` if not"
            key.warnings.append(f"on `{case.name}` the result is so small that 0 passes too. {fix}")
        with draft.blaming(*at, "expect"):
            expectation = draft.expectations.get(id(trial))
            if expectation and (difference := difference_of(key, trial, trial.expected, expectation)):
                found = difference.message or difference.kind
                raise draft.error(f"the reference disagrees with `expect` ({found}). Fix one.", *at, "expect")
    for result in key.judge(work).cases:  # it must keep its own rules
        if result.status != "passed":
            raise draft.error(f"the reference fails `{result.name}`: {result.summary}.", "cases")
    key.verdicts.clear()
    meant = key.unchanged or draft.expectations
    if not meant and {trial.expected for trial in key.trials} == {wire.encode(None)}:
        fix = "Add a `return`, or if it draws, `compare: plot`."
        raise draft.error(
            f"the reference gives None on every case, as an empty function would. {fix}", "call"
        )


def _add_second_opinions(draft: Draft, key: Key) -> None:
    for trial in key.trials if draft.spec.oracle else []:
        case = draft.spec.cases[trial.case]
        if case.call or case.raises or draft.spec.oracle is None:
            continue
        with draft.blaming("oracle"):
            opinion = draft.evaluate(f"_ = ({draft.spec.oracle.call}\n)", 0, unpack(trial.inputs))["_"]
            if opinion is None:
                continue
            if agrees_with_oracle(key, trial, trial.expected, encoded := wire.encode(opinion, strict=True)):
                trial.second_opinion = encoded
            else:
                key.warnings.append(f"{key.oracle} disagrees with the reference on `{case.name}`")


def _add_mistakes(draft: Draft, key: Key) -> None:
    small = [trial for trial in key.trials if len(trial.inputs) + len(trial.expected) < _MISTAKES_UP_TO]
    for trial in small:
        trial.slips = {}
    for position, mistake in enumerate(draft.spec.mistakes):
        for code in mistake.code:
            with draft.blaming("mistakes", position, "code"):
                parse(code)
            work = attempt(replace(key, trials=small), f"{draft.solution}\n{code}", draft.context)
            for trial, outcome in zip(small, run_of(work).outcomes[key.id], strict=True):
                _add_slip(draft, key, trial, outcome)
            key.hints.append(mistake.hint.strip())
    for position, code in enumerate(draft.spec.alternatives):
        with draft.blaming("alternatives", position):
            parse(code)


def _add_slip(draft: Draft, key: Key, trial: Trial, outcome: Outcome) -> None:
    slip = hints.slip_of(key, outcome)
    if key.cases[trial.case].raises in outcome.error:
        return
    with draft.blaming("compare"):
        if slip.value and trial.expected and not difference_of(key, trial, slip.value, trial.expected):
            if not slip.broken_rules:
                return
            slip.value = trial.expected
    trial.slips = {**(trial.slips or {}), len(key.hints): slip}


def _trouble(outcome: Outcome, case: Case, key: Key, work: Work) -> str:
    if outcome.status == "returned":
        return f"did not raise {case.raises}."
    what = (
        f"raised {explaining.exception(outcome)}"
        if outcome.status == "raised"
        else f"failed ({outcome.status})"
    )
    detail = Detail(outcome.message if outcome.status != "raised" else "")
    explaining.explain(CaseResult("", "fault", detail=detail), outcome, case.names, key, work)
    text = " ".join([what, *(f"at {line.where}" for line in detail.traceback[-1:]), detail.message.strip()])
    unlisted = re.search("FileNotFoundError|PermissionError", text)
    return text.strip() + (" (list the files that it reads under `data:`)" if unlisted else "")
