"""From one test to its cases: the best form of it that the solved notebook passes."""

import ast
import itertools
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from grader import wire
from grader.assignment.importers import forms
from grader.assignment.importers.forms import Case, How, Scope
from grader.assignment.importers.idioms import substituted
from grader.assignment.importers.kernel import Answer, Kernel, described, evaluate
from grader.assignment.importers.names import mentions, needed_from
from grader.assignment.importers.splitting import Split
from grader.assignment.importers.steps import Role, TestStatement
from grader.compare.rules import Criteria, Rules, compare
from grader.kinds.code.comparing import by_test
from grader.submissions.facts import study

_LONGEST_EXPECT = 300  # characters; a longer answer is left to the solved notebook to give


@dataclass
class CaseWriter:
    kernel: Kernel
    scope: Scope

    def one_case(self, steps: list[TestStatement]) -> Case:
        """For a test that shares its question's points with others."""
        return self._best(self._with_answers_in_place(steps), steps)

    def several_cases(self, steps: list[TestStatement]) -> list[Case]:
        """For a test whose cases must all pass. Small cases tell a student more than one large one."""
        groups = self._groups(self._with_answers_in_place(steps))
        cases = [case for group in groups for case in self._cases_of(group)]
        if not any(case.failure for case in cases):
            return cases
        # The parts depend on each other in some way that is not in their names.
        visible = [step for step in steps if not step.hidden]
        has_both = len(visible) < len(steps) and any(step.role is not Role.SETUP for step in visible)
        whole = [self.one_case(part) for part in ([visible, steps] if has_both else [steps])]
        return whole if not any(case.failure for case in whole) else cases

    def _cases_of(self, group: list[TestStatement]) -> list[Case]:
        """One check that cannot be split does not take the others with it."""
        together = self._best(group, group)
        start = max((n + 1 for n, step in enumerate(group) if step.role is not Role.CONDITION), default=0)
        parts = [[*group[:start], check] for check in group[start:]]
        if together.how is not How.BESIDE or len(parts) < 2:
            return [together]
        apart = [self._best(part, part) for part in parts]
        is_better = any(case.how is not How.BESIDE for case in apart) and not any(c.failure for c in apart)
        return apart if is_better else [together]

    def _best(self, steps: list[TestStatement], as_written: list[TestStatement]) -> Case:
        case = next((each for each in forms.split_forms(steps, self.scope) if not self._failure(each)), None)
        if case is None:
            case = forms.whole_form(as_written, self.scope)
            case.failure = self._failure(case)
        if len(case.expect) > _LONGEST_EXPECT or re.search(r"^(import|from) |\\n", case.expect):
            case.expect = ""
        hints = forms.hints_of(steps)
        return replace(
            case, hidden=any(step.hidden for step in steps), hint=hints[0] if len(hints) == 1 else ""
        )

    def _failure(self, case: Case) -> str:
        answer = self.kernel.ask(case.call)
        if case.raises:
            return "" if case.raises in answer.error_classes else f"it does not raise {case.raises}"
        if answer.error or not (case.expect or case.test):
            return answer.error
        try:
            return "" if _passes(case, answer) else "its value is not the one expected"
        except Exception as error:
            return described(error)

    def _with_answers_in_place(self, steps: list[TestStatement]) -> list[TestStatement]:
        """After `expected = [1, 4]`, the list stands where the name did, and stays with the grader."""
        steps = list(steps)
        for position in reversed(range(len(steps))):
            match steps[position].node:
                case ast.Assign([ast.Name(name)], answer) if self.scope.names.is_fixed(answer):
                    rest = steps[position + 1 :]
                    end = next(
                        (n for n, step in enumerate(rest) if name in study(step.node).binds), len(rest)
                    )
                    users = [step for step in rest[: end + 1] if name in mentions(step.node)]
                    if users and all(self._only_judges_with(name, step) for step in users):
                        rest[:end] = [
                            replace(s, node=substituted(s.node, {name: answer})) for s in rest[:end]
                        ]
                        is_hidden = steps[position].hidden
                        steps[position:] = [replace(s, hidden=s.hidden or is_hidden) for s in rest[:end]]
                        steps += rest[end:]
        return steps

    def _only_judges_with(self, name: str, step: TestStatement) -> bool:
        if step.role is not Role.CONDITION:
            return False
        names = replace(self.scope.names, imported=self.scope.names.imported | {name: "math"})  # as if fixed
        split = Split(names)
        split.judgement(step.condition)
        # With no value at all, the name is an input that the student's code may have changed.
        return bool(split.values) and not any(name in mentions(value) for value in split.values)

    def _groups(self, steps: list[TestStatement]) -> list[list[TestStatement]]:
        """Runs of checks, each after the setup that it needs."""
        groups: list[list[TestStatement]] = []
        earlier: list[TestStatement] = []
        setup: list[TestStatement] = []
        is_fresh = False  # whether no check has used `setup` yet
        for (role, hidden), run in itertools.groupby(steps, lambda step: (step.role, step.hidden)):
            checks = list(run)
            if role is Role.SETUP:
                if not is_fresh:
                    earlier, setup = earlier + setup, []
                setup, is_fresh = setup + checks, True
                continue
            usable = [step for step in setup if hidden or not step.hidden]
            is_one_by_one = role is Role.RAISES or (role is Role.CONDITION and not usable)
            for part in [[check] for check in checks] if is_one_by_one else [checks]:
                before = [step for step in earlier if hidden or not step.hidden]
                groups.append(_with_needed(before, [*usable, *part]))
            if role is Role.TANGLED:
                earlier, setup = earlier + setup + checks, []
            is_fresh = False
        if is_fresh and not all(self._cannot_fail(step) for step in setup):
            groups.append(_with_needed(earlier, setup))
        return groups or [steps]

    def _cannot_fail(self, step: TestStatement) -> bool:
        calls = [part for part in ast.walk(step.node) if isinstance(part, ast.Call)]
        used = {name for call in calls for name in mentions(call)}
        return isinstance(step.node, ast.FunctionDef) or used.isdisjoint(self.scope.names.bound)


def _with_needed(earlier: list[TestStatement], steps: list[TestStatement]) -> list[TestStatement]:
    """Puts in front the earlier steps that set, or may change, what these use."""
    for step in reversed(earlier):
        needed, binds = needed_from(each.node for each in steps), study(step.node).binds
        touched = binds or (mentions(step.node) if step.role is Role.SETUP else set())
        if touched & needed:
            steps = [step, *steps]
    return steps


def _is_one_number_repeated(answer: Any) -> bool:
    cells = np.array(answer, dtype=object).ravel()
    return not np.isscalar(answer) and len({repr(cell) for cell in cells}) <= 1


def _passes(case: Case, answer: Answer) -> bool:
    if not answer.data:
        return False
    value = wire.decode(answer.data)
    if case.test:
        return by_test(case.test, {"value": value}) is None
    expected = evaluate(case.expect, {"np": np, "pd": pd})
    parts = [expected, *expected] if isinstance(expected, tuple) else [expected]
    if case.broadcasts and any(map(_is_one_number_repeated, parts)):
        return False
    # `==` on arrays broadcasts, so it is no plain comparison unless both sides have one shape.
    both_ways = [(value, expected), (expected, value)]
    return all(compare(a, b, Criteria(Rules())) is None for a, b in both_ways)
