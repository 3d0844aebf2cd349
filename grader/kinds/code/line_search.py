"""Finding the faulty line of a wrong answer, by trying small edits to it. This never changes a mark.

One process stands where the answer is made. Each edit is tried there on one failing input, and only one
that gets it right is tried on the others. All that is taken from that process is which edit passed.
"""

import ast
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from types import CodeType
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from grader import wire
from grader.execution import purity
from grader.execution.program import Ask, Look, Runner
from grader.kinds.code import form
from grader.kinds.code.edits import Change, Edit, Editor
from grader.kinds.code.evidence import Evidence, Sight
from grader.kinds.code.explaining import failures_behind
from grader.kinds.code.key import Key
from grader.kinds.code.planning import plan
from grader.kinds.code.questions import parts_of, presence
from grader.kinds.code.verdicts import is_right
from grader.records import ProblemResult, Unexplained
from grader.sandbox.connection import Request
from grader.sandbox.protocol import Attempt, Call, Outcome, frame
from grader.submissions.sources import Statement, compile_node, line_in
from grader.submissions.work import Work
from grader.text import digest

_AT_ONCE = 4  # edits that are sent before their outcomes are judged
_FEWEST_EDITS = 10  # a smaller budget does not repay running the notebook again
_PLOT_COST = 4  # in attempts
_MOST_CONFIRMED = 3  # edits that are tried on every input
_MOST_REPLAYED = 6  # top-level statements
_MOST_CODE = 5_000  # characters in a statement
_SMALL_INPUT = 2_000_000  # bytes, with the expected value
_NOTEBOOK_SECONDS = 5  # what took longer while it was marked is not run again
_BRIEFLY, _IN_FULL = (0.2, 2_000), (2.0, 10**9)  # the seconds, and the laps of `while`, for one attempt
_MOST_TIMEOUTS = 2


class Budget(NamedTuple):
    """Quick code meets the counts first, so a busy machine gives it the same hints."""

    edits: int
    seconds: float  # of CPU time, for all of them
    bytes: int  # of inputs or data files, counted once for each edit


IN_A_CLASS = Budget(60, 0.15, 50_000_000)
ALONE = Budget(200, 10, 1_000_000_000)


class _Fix(NamedTuple):
    statement: int  # among the answer's makers
    line: int  # within that statement
    kind: Change


def unexplained(result: ProblemResult, evidence: Evidence) -> Unexplained | None:
    """Where to start a search, if a failure has no hint and is cheap to run again."""
    key, source, at = evidence.sight
    failed = [case for case in result.cases if case.status in ("wrong", "raised", "missing")]
    if not failed or any(case.hint for case in failed) or not _is_telling(key):
        return None
    failing = [n for n in _small_trials(key) if result.cases[key.trials[n].case] in failed]
    for n in sorted(failing, key=lambda n: (key.cases[key.trials[n].case].hidden, len(key.trials[n].inputs))):
        outcome, trace = evidence.outcomes[n], evidence.traces[n]
        steps = trace.statements.values()
        if sum(step.seconds for step in steps) > _NOTEBOOK_SECONDS:
            return None
        if any(step.status not in ("returned", "raised") for step in steps):
            return None
        if outcome.status == "missing" and not failures_behind(evidence.sight, trace, outcome, key.names):
            return None
        if not _is_plainly_right(key, n, outcome):
            start = Unexplained(source.name, at, n, _gist(outcome))
            own = [trace.statements.get(each) for each in _Search(evidence.sight, [], start).replayed]
            call = min(each.seconds for each in evidence.outcomes)  # a first call also pays for warming up
            return replace(start, seconds=call + sum(each.seconds for each in own if each))
    return None


def with_faulty_line(
    result: ProblemResult,
    keys: list[Key],
    work: Work,
    data: Mapping[str, bytes],
    runner: Runner,
    budget: Budget,
    unconfined: bool = False,
) -> ProblemResult:
    """`unconfined` says that the code runs in the student's own notebook, which it must leave as it is."""
    assert result.unexplained
    position = [key.id for key in keys].index(result.id)
    source = next(each for each in work.sources if each.name == result.unexplained.file)
    sight = Sight(keys[position], source, result.unexplained.at)
    if result.unexplained.seconds * _FEWEST_EDITS > budget.seconds:
        return result
    search = _Search(sight, keys[:position], result.unexplained)
    if unconfined and not search.is_harmless():
        return result
    code = digest(result.signature, repr(budget), *(each.text for each in search.makers))
    name = ("faulty line", code, tuple(map(search.makers.index, search.replayed)))
    remembered = {} if unconfined else sight.key.remembered
    if name not in remembered:
        remembered[name] = search.run(work, data, runner, budget)
    if not (fix := remembered[name]):
        return result
    statement = search.makers[fix.statement]
    if not (line := line_in(statement.cell, statement.first_line + fix.line)):
        return result
    hint = f"Look at {line.where}: `{line.code}`. {fix.kind.value} makes the failing case pass."
    tried = {sight.key.trials[n].case for n in _small_trials(sight.key)}
    cases = [
        replace(case, hint=f"{case.hint} {hint}".lstrip(), faulty_line=line)
        if n in tried and case.status != "passed"
        else case
        for n, case in enumerate(result.cases)
    ]
    return replace(result, cases=cases)


@dataclass
class _Search:
    sight: Sight
    earlier: list[Key]
    start: Unexplained

    def __post_init__(self) -> None:
        key, source, at = self.sight
        self.makers = source.makers(key.names, at)
        self.definitions = [each for each in self.makers if each.facts.defines]
        self.replayed = self._own_statements()
        self.questions = {
            n: question
            for part in parts_of(key)
            for n, question in zip(part.trials, part.questions, strict=True)
        }
        computed = [each for each in self.makers if not each.facts.inert]
        self.reads = tuple(sorted({name for each in computed for name in each.facts.binds}))
        self.files: dict[object, str] = {}
        self.fix: _Fix | None = None

    def _own_statements(self) -> list[Statement]:
        """What has to run again to make a graded variable, within its own question."""
        key, source, at = self.sight
        if set(key.names) <= source.functions:
            return []
        start = form.question_start(source, key.id, key.names, at)
        others = {name for other in self.earlier for name in other.names} - set(key.names)
        own: list[Statement] = []
        for each in reversed([each for each in source.statements[start:at] if each in self.makers]):
            loads = any(name.startswith(("read_", "load")) for name in each.facts.attributes)
            if own and (loads or len(own) == _MOST_REPLAYED or (each.facts.binds & others and not start)):
                break
            own += [] if each.facts.imports and each.facts.inert else [each]
        return own[::-1]

    def is_harmless(self) -> bool:
        """Whether edits can touch no file or setting, and an endless loop can be interrupted."""
        rerun = self.replayed + self.definitions
        stars = [each for each in self.sight.source.statements if "*" in each.facts.binds]
        return (
            sys.platform != "win32"
            and all(purity.imports_nothing_stateful(each.facts) for each in self.makers + stars)
            and all(purity.leaves_no_trace(each.facts) for each in rerun)
            and not any(isinstance(node, ast.Try) for each in rerun for node in ast.walk(each.node))
        )

    def run(self, work: Work, data: Mapping[str, bytes], runner: Runner, budget: Budget) -> _Fix | None:
        key, source, at = self.sight
        trial = key.trials[self.start.trial]
        size = len(trial.inputs) + trial.expected_size + (sum(map(len, data.values())) if self.reads else 0)
        count = min(budget.edits // self._cost(self.start.trial), budget.bytes // max(size, 1))
        waits = any("sleep" in each.facts.attributes | each.facts.mentions for each in self.makers)
        if count < _FEWEST_EDITS or waits or not self._editable():
            return None
        before = source.statements.index(self.replayed[0]) if self.replayed else at
        plans = plan(work, [Sight(key, source, before)], data, (), may_skip=True)
        program = next(each.program for each in plans if not each.program.altered)
        self.files = {cell: file for file, cell in program.cells.items()}
        after = program.looks[0].after
        program.looks = [
            Look(after, presence(key).questions, lambda ask: self._try_edits(ask, count, budget.seconds))
        ]
        runner.run(program)
        return self.fix

    def _editable(self) -> list[Statement]:
        """The answer's own code, then its helpers. A hint on a typed value would help to guess it."""
        worked_out = any(each.facts.mentions or each.facts.defines for each in self.replayed)
        every = dict.fromkeys([*(self.replayed[::-1] if worked_out else []), *self.definitions[::-1]])
        return [each for each in every if len(each.text) < _MOST_CODE]

    def _try_edits(self, ask: Ask, count: int, seconds: float) -> None:
        key, number = self.sight.key, self.start.trial
        (unedited,) = ask([self._question(number, self._code(), _IN_FULL)])
        # Unless it fails here as it did when it was marked, a pass could be down to something else.
        if _gist(unedited) != self.start.gist or is_right(key, key.trials[number], unedited):
            return
        if self.replayed and unedited.seconds > seconds / 2:  # its tables are slow to copy for each edit
            return
        wrong, timeouts, confirmed = {unedited.value}, 0, 0
        candidates = islice(self._candidates(unedited), count)
        while batch := list(islice(candidates, _AT_ONCE)):
            outcomes = ask([self._question(number, code, _BRIEFLY) for _, code in batch])
            for (fix, code), outcome in zip(batch, outcomes, strict=True):
                timeouts += outcome.status == "time"
                seconds -= outcome.seconds
                if outcome.value in wrong and outcome.value and not key.unchanged:
                    continue
                if not self._passes(number, outcome, unedited):
                    wrong.add(outcome.value)
                elif self._passes_the_rest(ask, code):
                    self.fix = fix
                    return
                else:
                    confirmed += 1
            if timeouts >= _MOST_TIMEOUTS or confirmed >= _MOST_CONFIRMED or seconds < 0:
                return

    def _passes(self, number: int, outcome: Outcome, unedited: Outcome) -> bool:
        """An edit must not get there by dropping a required call, or making a forbidden one."""
        key = self.sight.key
        dropped = key.require.keys() & {*unedited.calls} - {*outcome.calls}
        breaks_a_rule = dropped or form.forbidden_call(key, {*outcome.calls})
        return not breaks_a_rule and is_right(key, key.trials[number], outcome)

    def _passes_the_rest(self, ask: Ask, code: tuple[CodeType, ...]) -> bool:
        key = self.sight.key
        rest = (n for n in _small_trials(key) if n != self.start.trial)
        while batch := list(islice(rest, _AT_ONCE)):
            outcomes = ask([self._question(n, code, _IN_FULL) for n in batch])
            if not all(is_right(key, key.trials[n], each) for n, each in zip(batch, outcomes, strict=True)):
                return False
        return True

    def _candidates(self, unedited: Outcome) -> Iterator[tuple[_Fix, tuple[CodeType, ...]]]:
        """The likeliest first. Edits to a line that raised are likelier than any other."""
        computed = [each.facts for each in self.makers if not (each.facts.defines or each.facts.imports)]
        names = list(dict.fromkeys(name for facts in computed[::-1] for name in sorted(facts.binds)))
        constants = {value for each in self.makers for value in each.facts.constants}
        texts = sorted(value for value in constants if isinstance(value, str) and value.isidentifier())
        ranked: list[tuple[float, Statement, Editor, Edit]] = []
        for position, statement in enumerate(self._editable()):
            editor, file = Editor(statement.node, names, texts), self.files[statement.cell]
            for edit in editor.edits():
                rank = edit.rank + 0.3 * bool(position) - 2 * ((file, edit.line) in unedited.frames)
                ranked.append((rank, statement, editor, edit))
        for _, statement, editor, edit in sorted(ranked, key=lambda each: each[0]):
            try:
                code = self._code(statement, editor.applied(edit))
            except (SyntaxError, ValueError):  # such as a `break` that was moved out of its loop
                continue
            yield _Fix(self.makers.index(statement), edit.line - statement.first_line, edit.kind), code

    def _code(self, edited: Statement | None = None, node: ast.stmt | None = None) -> tuple[CodeType, ...]:
        first = [edited] if edited and edited not in self.replayed else []
        return tuple(
            # An edited statement is used once, so it stays out of the cache.
            compile_node.__wrapped__(node, self.files[each.cell])
            if node and each is edited
            else compile_node(each.node, self.files[each.cell])
            for each in first + self.replayed
        )

    def _question(
        self, number: int, code: tuple[CodeType, ...], room: tuple[float, int]
    ) -> tuple[Attempt, Request]:
        call, request = self.questions[number][:2]
        assert isinstance(call, Call)
        seconds, laps = room[0] * self._cost(number), room[1]
        attempt = Attempt(code, self.reads, tuple(call), seconds, laps)
        return attempt, request._replace(message=frame(attempt), cpu_seconds=2 * seconds)

    def _cost(self, number: int) -> int:
        key = self.sight.key
        return _PLOT_COST if key.rules_of(key.trials[number]).method == "plot" else 1


def _is_plainly_right(key: Key, number: int, outcome: Outcome) -> bool:
    """A case may fail on only some of its repeats. Telling which takes a comparison."""
    trial = key.trials[number]
    if outcome.value and outcome.value == trial.expected and not outcome.inputs_after:
        return True
    return sum(each.case == trial.case for each in key.trials) > 1 and is_right(key, trial, outcome)


def _small_trials(key: Key) -> list[int]:
    return [
        n
        for n, trial in enumerate(key.trials)
        if len(trial.inputs) + trial.expected_size < _SMALL_INPUT and not key.cases[trial.case].data
    ]


def _is_telling(key: Key) -> bool:
    """Among many edits, one will hit a truth value, a small count or a loose test by chance."""
    if "is telling" not in key.remembered:
        trials = [key.trials[n] for n in _small_trials(key)]
        exact = (
            wire.decode(each.expected) for each in trials if not key.cases[each.case].test and each.expected
        )
        key.remembered["is telling"] = sum(bool(each.inputs) for each in trials) >= 3 or not all(
            map(_is_guessable, exact)
        )
    return key.remembered["is telling"]


def _is_guessable(value: object) -> bool:
    return value is None or (isinstance(value, (int, float, np.number, np.bool_)) and value in range(-10, 11))


def _gist(outcome: Outcome) -> str:
    """A variable is missing if the statement that makes it raises."""
    return digest(outcome.value) if outcome.status == "returned" else "no value"
