"""Building the key: the outputs of the reference and of known mistakes, run as any submission is."""

import ast
import inspect
import pkgutil
import re
from functools import lru_cache

from msgspec.structs import replace

from grader import inputs, wire
from grader.compare import numbers
from grader.compare.reference import rules_for, tie_probe
from grader.execution.confined import ConfinedRunner
from grader.kinds.author_code import names_in
from grader.kinds.base import Context
from grader.kinds.code import explaining, form, hints, limits, typed_in
from grader.kinds.code.cases import Author
from grader.kinds.code.comparing import agrees_with_oracle, difference_of
from grader.kinds.code.evidence import Evidence, Sight
from grader.kinds.code.judging import judge
from grader.kinds.code.key import Key, Trial
from grader.kinds.code.planning import observe
from grader.kinds.code.solution import as_python, blank_definition
from grader.kinds.code.spec import Problem
from grader.plots import reference as plots
from grader.records import CaseResult, Detail
from grader.sandbox.protocol import Outcome
from grader.submissions.sources import Statement, parse
from grader.submissions.work import Work
from grader.text import decode

_MISTAKES_UP_TO = 300_000  # bytes of input and output on which mistakes are run


def build(spec: Problem, context: Context) -> Key:
    author = Author(spec, context)
    key = _unanswered_key(author)
    _add_reference(author, key)
    _add_second_opinions(author, key)
    _add_mistakes(author, key)
    return replace(key, warnings=list(dict.fromkeys(key.warnings)))  # a new key remembers nothing


def attempt(author: Author, key: Key, statements: list[Statement] | None = None) -> tuple[Work, Evidence]:
    """Run the solution, or other statements in its place, as a submission."""
    work, source = author.solution.as_work(statements)
    sight, runner = (
        Sight(key, source, len(source.statements)),
        ConfinedRunner(author.context.sandbox, by_staff=True),
    )
    (evidence,) = observe(work, [sight], author.context.data, runner, may_skip=True)
    return work, evidence


def _unanswered_key(author: Author) -> Key:
    spec, context, solution = author.spec, author.context, author.solution
    made = [author.case(position) for position in range(len(spec.cases))]
    cases = [case for case, _ in made]
    names = list(dict.fromkeys(name for case in cases for name in case.names))
    graded = {*names, *context.graded_names} & solution.defined
    trials = [
        trial
        for position, (_, given) in enumerate(made)
        for trial in sorted(author.trials(position, given, graded), key=lambda trial: len(trial.inputs))
    ]
    for name in set(spec.unchanged) - {name for case in spec.cases for name in names_in(case.given)[0]}:
        raise author.error(f"no case sets `{name}`. List the inputs by their names.", "unchanged")
    compare_file, config = context.folder / "compare.py", context.config
    generous = limits.REFERENCE_SECONDS, limits.REFERENCE_MEMORY_MB
    seconds, memory_mb = limits.cell_limits(
        spec, config.limits, any(case.is_variable for case in cases), generous
    )
    source = solution.source
    start = form.question_start(source, context.id, names, len(source.statements))
    key = Key(
        **spec.heading(context),
        cases=cases,
        trials=trials,
        cell_seconds=seconds,
        cell_memory_mb=memory_mb,
        require={_target(author, name, "require"): name for name in spec.require},
        forbid={_target(author, name, "forbid"): name for name in spec.forbid},
        form=spec.form,
        unchanged=spec.unchanged,
        all_or_nothing=spec.all_or_nothing,
        compare_source=decode(compare_file.read_bytes()) if compare_file.is_file() else "",
        oracle=spec.oracle.name if spec.oracle else "",
        before_each_cell=config.before_each_cell,
        not_allowed=config.not_allowed,
        imports=sorted(
            {dotted.partition(".")[0] for each in source.statements for dotted in each.facts.imports}
        ),
        starter={name: _starter(name, solution.definition_of(name)) for name in names},
        solution="\n\n".join(source.statements[n].text for n in source.flow.makers(names) if n >= start),
        reference=solution.reference,
        uses_earlier=config.follow_through if spec.follow_through is None else spec.follow_through,
        handed_out=_handed_out(tuple(context.handout.items())),
    )
    for name in filter(None, (case.rules.function for case in cases)):
        with author.blaming("compare"):
            if name not in key.comparisons:
                raise author.error(f"write `def {name}(actual, expected, inputs)` in compare.py.", "compare")
    return key


@lru_cache(maxsize=2)
def _handed_out(files: tuple[tuple[str, bytes], ...]) -> frozenset[str]:
    return frozenset(
        each.fingerprint for source in Work("", dict(files), []).sources for each in source.statements
    )


def _target(author: Author, dotted: str, field: str) -> str:
    """`pandas.DataFrame.apply` as "pandas:DataFrame.apply"."""
    root, *rest = dotted.split(".")
    parts = [{"np": "numpy", "pd": "pandas"}.get(root, root), *rest]
    try:
        found = [pkgutil.resolve_name(".".join(parts[: n + 1])) for n in range(len(parts))]
    except (ImportError, AttributeError, ValueError):
        message = f"cannot find `{dotted}`. Write the full name, such as pandas.DataFrame.apply."
        raise author.error(message, field) from None
    modules = sum(map(inspect.ismodule, found))
    return f"{'.'.join(parts[:modules])}:{'.'.join(parts[modules:])}"


def _starter(name: str, definition: Statement | None) -> str:
    if definition and isinstance(definition.node, ast.FunctionDef | ast.ClassDef):
        return blank_definition(definition.node)
    return f"{name} = ..."


def _add_reference(author: Author, key: Key) -> None:
    work, evidence = attempt(author, key)
    if not evidence.is_whole:
        raise author.error("the reference takes too long to run.", "call")
    probes: dict[str, list[Outcome]] = {}
    for position, (trial, outcome) in enumerate(zip(key.trials, evidence.outcomes, strict=True)):
        case, at = key.cases[trial.case], ("cases", trial.case)
        trial.expected_size = len(outcome.value) or 1
        if outcome.status == "raised" and case.raises in outcome.error:
            continue
        if outcome.status != "returned" or case.raises:
            raise author.error(f"on `{case.name}`, the reference {_trouble(work, evidence, position)}", *at)
        trial.expected = outcome.value
        if not case.test:
            with author.blaming(*at, "call"):
                _study_result(author, key, position, probes)
        with author.blaming(*at, "expect"):
            expectation = author.expectations.get(id(trial))
            if expectation and (difference := difference_of(key, trial, trial.expected, expectation)):
                found = difference.message or difference.kind
                raise author.error(
                    f"the reference disagrees with `expect` ({found}). Fix one.", *at, "expect"
                )
    for result in judge(work, evidence).result.cases:  # it must keep its own rules
        if result.status != "passed":
            why = result.detail.message if result.detail and result.detail.message else result.summary
            raise author.error(f"the reference fails `{result.name}`: {why}.", "cases")
    typed_in.forget_common_results(key.trials)
    key.has_scalar = any(outcome.has_scalar for outcome in evidence.outcomes)
    key.is_typed = typed_in.is_a_typed_list(author.solution.source.makers(key.names))
    limits.fit_to_reference(author.spec, author.context.config.limits, evidence)
    key.remembered.clear()
    _refuse_what_anything_passes(author, key)


def _study_result(author: Author, key: Key, position: int, probes: dict[str, list[Outcome]]) -> None:
    """Settle what must be drawn, which rows are tied, and how the value would look if it were typed in."""
    trial, source = key.trials[position], author.solution.source
    case, value = key.cases[trial.case], wire.decode(trial.expected)
    makers = source.flow.makers(case.names)
    if plots.is_drawing(value):  # a title on a line of its own makes no name, so the whole question counts
        start = form.question_start(source, key.id, case.names, len(source.statements))
        statements = [each for n, each in enumerate(source.statements) if n >= start or n in makers]
        trial.expected = wire.encode(plots.required(value, f"{as_python(statements)}\n{case.call}"))
        return
    code, probed = as_python([source.statements[n] for n in makers]), None
    if probe := tie_probe(code, case.call):
        if probe not in probes:
            probes[probe] = attempt(author, key, author.solution.followed_by(probe))[1].outcomes
        probed = wire.decode(found) if (found := probes[probe][position].value) else None
    rules = rules_for(value, case.rules, code, case.call, probed)
    trial.rules = rules if rules != case.rules else None
    if not (case.hidden or case.is_variable or case.rules.function):
        trial.spelt = typed_in.spelling(value, [source.statements[n] for n in makers])
    if case.rules.atol is None and numbers.may_be_noise(value, trial.scale):
        fix = "Say which: `compare: {atol: 0}` if it is real, `{atol: 1e-9}` if not"
        key.warnings.append(f"on `{case.name}` the result is so small that 0 passes too. {fix}")


def _refuse_what_anything_passes(author: Author, key: Key) -> None:
    asserts = any(case.test or re.search(r"\b(assert|raise)|\n", case.call) for case in key.cases)
    if not (key.unchanged or author.expectations or asserts) and {t.expected for t in key.trials} == {
        wire.encode(None)
    }:
        fix = "Add a `return`. If it draws or prints, add `compare: plot` or `compare: printed`."
        raise author.error(
            f"the reference gives None on every case, as an empty function would. {fix}", "call"
        )
    if not key.names and key.points and judge(*attempt(author, key, [])).share == 1:
        name = author.solution.reference.name
        raise author.error(f"the call uses nothing that {name} defines, so an empty file passes.", "call")


def _add_second_opinions(author: Author, key: Key) -> None:
    oracle = author.spec.oracle
    for trial in key.trials if oracle else []:
        case = author.spec.cases[trial.case]
        if case.call or case.raises or case.data or oracle is None:
            continue
        with author.blaming("oracle"):
            opinion = author.evaluate(
                f"_ = ({oracle.call}\n)", 0, inputs.unpack(trial.inputs) if trial.inputs else {}
            )["_"]
            if opinion is None:
                continue
            if agrees_with_oracle(key, trial, trial.expected, encoded := wire.encode(opinion, strict=True)):
                trial.second_opinion = encoded
            else:
                key.warnings.append(f"{key.oracle} disagrees with the reference on `{case.name}`")


def _add_mistakes(author: Author, key: Key) -> None:
    small = [trial for trial in key.trials if len(trial.inputs) + len(trial.expected) < _MISTAKES_UP_TO]
    on_small = replace(key, trials=small)
    for trial in small:
        trial.mistakes = {}
    for position, mistake in enumerate(author.spec.mistakes):
        for code in mistake.code:
            with author.blaming("mistakes", position, "code"):
                parse(code)
            outcomes = attempt(author, on_small, author.solution.followed_by(code))[1].outcomes
            for trial, outcome in zip(small, outcomes, strict=True):
                with author.blaming("compare"):
                    _note_mistake(key, trial, outcome)
            key.hints.append(mistake.hint.strip())
    for position, code in enumerate(author.spec.alternatives):
        with author.blaming("alternatives", position):
            parse(code)


def _note_mistake(key: Key, trial: Trial, outcome: Outcome) -> None:
    result = hints.as_mistake(key, outcome)
    if key.cases[trial.case].raises in outcome.error:
        return
    if result.value and trial.expected and not difference_of(key, trial, result.value, trial.expected):
        if not result.broken_rules:
            return
        result.value = trial.expected
    trial.mistakes = {**(trial.mistakes or {}), len(key.hints): result}


def _trouble(work: Work, evidence: Evidence, trial: int) -> str:
    key, outcome = evidence.sight.key, evidence.outcomes[trial]
    if outcome.status == "returned":
        return f"did not raise {key.cases[key.trials[trial].case].raises}."
    raised = outcome.status == "raised"
    what = f"raised {explaining.exception(outcome)}" if raised else f"failed ({outcome.status})"
    detail = Detail("" if raised else outcome.message)
    explaining.explain(CaseResult("", "fault", detail=detail), work, evidence, trial)
    text = " ".join([what, *(f"at {line.where}" for line in detail.traceback[-1:]), detail.message.strip()])
    unlisted = re.search("FileNotFoundError|PermissionError", text)
    return text.strip() + (" (list the files that it reads under `data:`)" if unlisted else "")
