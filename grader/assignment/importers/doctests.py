"""Otter's test cells are doctests: what a line shows must be what it showed when the source was saved."""

import ast
import re

from grader.assignment.importers.forms import Case, How, Scope
from grader.assignment.importers.idioms import expression
from grader.assignment.importers.kernel import Kernel
from grader.assignment.importers.original import Line
from grader.assignment.importers.splitting import Split

_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|\w+\(([^()]*)\))")


def printed_case(lines: list[Line], kernel: Kernel, scope: Scope) -> Case | None:
    """The test as one case, if it is about what is printed."""
    saved = "".join(line.output for line in lines)
    if not saved.strip() or not kernel.ask(scope.code([line.node for line in lines])).printed.strip():
        return None
    nodes = []
    for position, line in enumerate(lines):
        node = line.node
        if isinstance(node, ast.Expr) and _shown(lines[: position + 1], kernel, scope) != "None":
            node = ast.Expr(expression("print(repr(A))", A=node.value))
        nodes.append(node)
    has_asserts = any(isinstance(part, ast.Assert) for node in nodes for part in ast.walk(node))
    ending = "" if isinstance(nodes[-1], ast.Expr) else "\nNone"
    case = Case(How.BESIDE if has_asserts else How.COMPARED, scope.code(nodes) + ending, compare="printed")
    case.hidden, answer = lines[0].hidden, kernel.ask(case.call)
    if answer.printed.split() != saved.split():
        case.failure = answer.error or "it prints something other than the output that was saved"
    return case


def as_asserts(lines: list[Line], kernel: Kernel, scope: Scope, notes: list[str]) -> list[Line]:
    """Each line that shows a value becomes an assert about that value."""
    done = []
    for position, line in enumerate(lines):
        if not isinstance(line.node, ast.Expr):
            done.append(line)
            continue
        value, saved = line.node.value, _NUMPY_SCALAR.sub(lambda m: m[1] or m[2], line.output.strip())
        if not saved and position == len(lines) - 1:
            now = _shown(lines, kernel, scope)
            saved = {"None": "", "False": "True"}.get(now, now)
            if saved:
                notes.append("a test had no saved output, so it expects what the solved notebook gives")
        if not saved:
            done.append(line)
            continue
        condition = _as_condition(value, saved, scope)
        if condition is None:  # it is a table, an array or an object, and Otter compares the text
            now = _shown([*lines[:position], Line(ast.Expr(expression("repr(A)", A=value)))], kernel, scope)
            text = ast.literal_eval(now) if now else saved
            if _NUMPY_SCALAR.sub(lambda m: m[1] or m[2], text).split() != saved.split():
                notes.append("a test's saved output is not what the solved notebook shows now, which is used")
            condition = expression("repr(A) == B", A=value, B=ast.Constant(text))
        is_wrapped = isinstance(value, ast.Call) and scope.names.dotted(value.func) == "bool"
        done.append(Line(ast.Assert(condition, None), line.hidden, was_shown=not is_wrapped))
    return done


def _shown(lines: list[Line], kernel: Kernel, scope: Scope) -> str:
    """Empty if the lines raise."""
    return kernel.ask(scope.code([line.node for line in lines])).shown


def _as_condition(value: ast.expr, saved: str, scope: Scope) -> ast.expr | None:
    try:
        literal = ast.literal_eval(saved)
    except (ValueError, SyntaxError):
        return None
    judges = not isinstance(Split(scope.names).judgement(value), ast.Name)
    if isinstance(literal, bool) and (judges or isinstance(value, (ast.Compare, ast.BoolOp))):
        return value if literal else expression("not A", A=value)
    return expression("A == B", A=value, B=ast.parse(saved, mode="eval").body)
