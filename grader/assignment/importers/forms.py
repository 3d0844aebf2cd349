"""The forms that a run of a test's steps can take as one case, from the most preferred to the last resort."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from grader.assignment.importers.names import Names, mentions, needed_from
from grader.assignment.importers.splitting import Split, as_equality, asks_a_question
from grader.assignment.importers.steps import Role, TestStatement

ONE_VALUE_ARRAYS = {"ignore": "dimensions"}
_LONGEST_LINE = 90
_DIGITS_COMPARED, _DIGITS_TYPED = 6, 12


class How(Enum):
    """How a case is judged. The values head the columns of the closing table."""

    COMPARED = "compared"  # the value, the printed text or the exception is compared with the answer
    CONDITION = "by condition"  # the test's own condition is run on the value, in the grader's process
    BESIDE = "beside student"  # the student's process decides


@dataclass
class Case:
    how: How
    call: str
    expect: str = ""
    test: str = ""
    raises: str = ""
    compare: str | dict[str, str] = ""
    hidden: bool = False
    hint: str = ""
    weight: float = 1
    name: str = ""
    broadcasts: bool = False  # the original lets one number stand for an array of equal ones
    failure: str = ""  # why the solved notebook does not pass it


@dataclass
class Scope:
    names: Names  # as the test sees them
    own_imports: set[str]  # names that tests import, which the notebook may lack

    def code(self, nodes: list[ast.stmt], given: tuple[str, ...] = ("np", "pd")) -> str:
        """The statements, after the imports that they need. Every call has those that are `given`."""
        imports = self.names.imports_for(needed_from(nodes) & self.own_imports, given)
        return "\n".join([*imports, *map(_as_code, nodes)])


def split_forms(steps: list[TestStatement], scope: Scope) -> Iterator[Case]:
    """Those in which the grader's process judges."""
    checks = [step for step in steps if step.role is not Role.SETUP]
    if not checks or steps[-1].role is Role.SETUP:
        return
    if all(step.role is Role.CONDITION for step in checks):
        if len(hints_of(checks)) <= 1:  # several hints need a line each, to tell which one applies
            yield from _compared(steps, scope)
        yield _by_condition(steps, scope)
    match checks:
        case [TestStatement(Role.RAISES, ast.Try(body, [ast.ExceptHandler(ast.Name(exception))]))]:
            yield Case(How.COMPARED, scope.code([*(s.node for s in steps[:-1]), *body]), raises=exception)


def _compared(steps: list[TestStatement], scope: Scope) -> Iterator[Case]:
    values: list[ast.expr] = []
    answers, setups, takes_arrays = [], [], False
    for step in steps:
        if step.role is Role.SETUP:
            setups.append((len(values), step.node))
        elif (sides := as_equality(step.condition, scope.names)) and not _needs_every_digit(sides[1]):
            values.append(sides[0])
            answers.append(sides[1])
            takes_arrays |= not step.was_shown and _may_be_one_value_array(*sides, scope)
        else:
            return
    answer = ast.Expr(_together(answers))
    expect = "\n".join([*scope.names.imports_for(mentions(answer), given=("np", "pd")), _as_code(answer)])
    case = Case(_how(How.COMPARED, values, scope), _call(setups, values, scope), expect=expect)
    case.broadcasts = any(isinstance(step.node, ast.Expr) for step in steps if step.role is Role.CONDITION)
    if takes_arrays:
        case.compare = ONE_VALUE_ARRAYS
    yield case


def _needs_every_digit(answer: ast.expr) -> bool:
    """A comparison's tolerance would forgive a slip in the cents of 1795730.06.

    A longer number is a float as Python shows it, whose last digits are only rounding.
    """
    constants = [part.value for part in ast.walk(answer) if isinstance(part, ast.Constant)]
    floats = [Decimal(repr(each)).normalize() for each in constants if isinstance(each, float)]
    return any(_DIGITS_COMPARED < len(each.as_tuple().digits) <= _DIGITS_TYPED for each in floats)


def _may_be_one_value_array(value: ast.expr, answer: ast.expr, scope: Scope) -> bool:
    """`assert year == 2018` holds for np.array([2018]), which is what filtering an array gives."""
    is_a_scalar = not isinstance(answer, (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Call, ast.ListComp))
    is_no_array = re.fullmatch(
        r"(len|str|repr|int|float)\(.*\)|.*\.(size|ndim|shape\[\d\])", ast.unparse(value)
    )
    return is_a_scalar and not is_no_array and not asks_a_question(value, scope.names)


def _by_condition(steps: list[TestStatement], scope: Scope) -> Case:
    split, setups = Split(scope.names), []
    lines: list[ast.stmt] = []
    for step in steps:
        line = _with_message(step, steps)
        match line:
            case _ if step.role is Role.SETUP:
                setups.append((len(split.values), line))
                split.something_ran()
                continue
            case ast.Assert(condition):
                line.test = split.judgement(condition)
            case ast.Expr(assertion):
                line.value = split.judgement(assertion)
        lines.append(line)
    match lines:
        case [ast.Assert(condition)]:
            lines = [ast.Expr(condition)]
    imports = scope.names.imports_for({name for line in lines for name in mentions(line)})
    unpacking = split.name_the_values(lines)
    test = "\n".join([*imports, *unpacking, *map(ast.unparse, lines)])
    return Case(_how(How.CONDITION, split.values, scope), _call(setups, split.values, scope), test=test)


def hints_of(steps: list[TestStatement]) -> list[str]:
    return list(dict.fromkeys(step.hint for step in steps if step.role is not Role.SETUP))


def _with_message(step: TestStatement, steps: list[TestStatement]) -> ast.stmt:
    """A copy of its statement. A hint that is not the whole case's goes in the assert that it is for."""
    node = copy.copy(step.node)
    if isinstance(node, ast.Assert) and step.hint and len(hints_of(steps)) > 1:
        node.msg = ast.Constant(step.hint)
    return node


def _as_code(node: ast.stmt) -> str:
    code = ast.unparse(ast.fix_missing_locations(node))
    match node:
        case ast.Expr(ast.Tuple(items)) if len(code) > _LONGEST_LINE:
            return "\n".join(["(", *(f"    {ast.unparse(item)}," for item in items), ")"])
    return code


def _how(otherwise: How, values: list[ast.expr], scope: Scope) -> How:
    return How.BESIDE if any(asks_a_question(value, scope.names) for value in values) else otherwise


def _together(nodes: list[ast.expr]) -> ast.expr:
    return nodes[0] if len(nodes) == 1 else ast.Tuple(nodes, ast.Load())


def _call(setups: list[tuple[int, ast.stmt]], values: list[ast.expr], scope: Scope) -> str:
    """Each setup comes with the number of values that the test takes before it."""
    nodes: list[ast.stmt] = []
    values, taken = list(values), 0
    for before, setup in setups:
        for position in range(taken, before):
            nodes.append(ast.Assign([ast.Name(f"seen_{position}", ast.Store())], values[position]))
            values[position] = ast.Name(f"seen_{position}", ast.Load())
        nodes.append(setup)
        taken = before
    return scope.code([*nodes, ast.Expr(_together(values))])


def whole_form(steps: list[TestStatement], scope: Scope) -> Case:
    """The test as it was written."""
    code = scope.code([_with_message(step, steps) for step in steps])
    ending = "\nNone  # it passes if nothing above raises" if isinstance(steps[-1].node, ast.Expr) else ""
    return Case(How.BESIDE, code + ending)
