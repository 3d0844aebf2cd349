"""Sorting a test's statements into those that prepare something and those that check something."""

import ast
import builtins
import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from grader.assignment.importers.idioms import expression, plainly, substituted
from grader.assignment.importers.names import Names
from grader.assignment.importers.original import Line

_LONGEST_LOOP = 12  # that is still readable when it is written out
_NAMED_AS_A_CHECK = re.compile(r"_*(test|check|assert|verify)", re.IGNORECASE)


class Role(Enum):
    SETUP = auto()
    CONDITION = auto()  # an assert, or a call such as np.testing.assert_allclose(...)
    RAISES = auto()  # `try` something, and fail unless it raises
    TANGLED = auto()  # checks inside loops, branches or helper functions


@dataclass
class TestStatement:
    role: Role
    node: ast.stmt
    hidden: bool
    hint: str = ""
    was_shown: bool = False  # as for a Line

    @property
    def condition(self) -> ast.expr:
        """Of a step whose role is CONDITION."""
        assert isinstance(self.node, (ast.Assert, ast.Expr))
        return self.node.test if isinstance(self.node, ast.Assert) else self.node.value


def steps_of(lines: list[Line], names: Names) -> list[TestStatement]:
    """Imports are left out: `names` has them, and each case writes those that it needs."""
    steps: list[TestStatement] = []
    listings: dict[str, ast.expr] = {}  # `known = dir()` is only ever there to ask `"x" in known`
    for line in lines:
        match line.node:
            case ast.Assign(
                [ast.Name(name)], ast.Call(ast.Name("dir" | "locals" | "globals"), []) as listing
            ):
                listings[name] = listing
            case _:
                found = _steps(plainly(substituted(line.node, listings), names), line.hidden, names)
                steps += [replace(step, was_shown=line.was_shown) for step in found]
    return steps


def _steps(node: ast.stmt, hidden: bool, names: Names, hint: str = "") -> list[TestStatement]:
    def each_of(nodes: list[ast.stmt], hint: str = hint) -> list[TestStatement]:
        return [step for node in nodes for step in _steps(node, hidden, names, hint)]

    if _only_talks([node]) or _is_replaceable_import(node):
        return []
    match node:
        case ast.Assert(condition, message):
            return [
                TestStatement(Role.CONDITION, ast.Assert(part, None), hidden, _words(message) or hint)
                for part in _conjuncts(condition, names)
            ]
        case ast.Expr(ast.Call(function)) if is_library_assertion(function, names):
            return [TestStatement(Role.CONDITION, node, hidden, hint)]
        case ast.If(failed, [ast.Assign([ast.Name(name)], words), ast.Raise(ast.expr() as error)], otherwise):
            return each_of([ast.If(failed, [ast.Raise(substituted(error, {name: words}))], otherwise)])
        case ast.If(failed, [*talk, ast.Raise(error)], otherwise) if _only_talks(talk):
            return each_of(
                [ast.Assert(expression("not A", A=failed), error), *otherwise], _said(talk) or hint
            )
        case ast.If(passed, talk, [*more, ast.Raise(error)]) if _only_talks([*talk, *more]):
            return each_of([ast.Assert(passed, error)], _said(more) or hint)
        case ast.Try(body, handlers, otherwise, []) if all(_fails(handler.body) for handler in handlers):
            return each_of(body, _said(handlers[0].body) or hint) + each_of(otherwise)
        case ast.Try([*_, ast.Expr()], [ast.ExceptHandler(ast.Name(name), body=talk)], otherwise, []) if (
            _only_talks(talk) and _fails(otherwise) and hasattr(builtins, name)
        ):
            return [TestStatement(Role.RAISES, node, hidden, hint)]
        case ast.For(ast.Name(name), ast.List(items) | ast.Tuple(items), body, []) if (
            0 < len(items) <= _LONGEST_LOOP
            and all(isinstance(item, ast.Constant) for item in items)
            and all(isinstance(statement, ast.Assert) for statement in body)
        ):
            return each_of([substituted(statement, {name: item}) for item in items for statement in body])
    return [TestStatement(Role.TANGLED if _holds_a_check(node) else Role.SETUP, node, hidden, hint)]


def is_library_assertion(function: ast.expr, names: Names) -> bool:
    return names.dotted(function).startswith(("numpy.testing.assert_", "pandas.testing.assert_"))


def _conjuncts(condition: ast.expr, names: Names) -> list[ast.expr]:
    """The conditions that must all hold, each in its simplest form."""
    match condition:
        case ast.BoolOp(ast.And(), parts):
            return [each for part in parts for each in _conjuncts(part, names)]
        case ast.Call(function, [inner], []) if names.dotted(function) == "bool":
            return _conjuncts(inner, names)
        case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), inner)):
            return _conjuncts(inner, names)
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [operator], right)) if type(operator) in _OPPOSITES:
            return [ast.Compare(left, [_OPPOSITES[type(operator)]()], right)]
    return [condition]


# `not a < b` is not `a >= b`, since NaN fails both.
_OPPOSITES = {ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.In: ast.NotIn, ast.Is: ast.IsNot, ast.IsNot: ast.Is}


def _is_replaceable_import(node: ast.stmt) -> bool:
    """A star import stays, since nothing says which names it brings. So does `import a.b`."""
    match node:
        case ast.ImportFrom(module, aliases):
            return aliases[0].name != "*" or module in ("nose.tools", "numpy.testing")
        case ast.Import(aliases):
            return all(a.asname or "." not in a.name or a.name.startswith(("nose", "numpy")) for a in aliases)
    return False


def _only_talks(nodes: list[ast.stmt]) -> bool:
    """Comments, and prints that call nothing of the student's."""
    for node in nodes:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                continue
            case ast.Expr(ast.Call(ast.Name("print" | "display"), arguments)):
                calls = [part for each in arguments for part in ast.walk(each) if isinstance(part, ast.Call)]
                if all(re.fullmatch(r"type|str|repr|.*\.format", ast.unparse(call.func)) for call in calls):
                    continue
        return False
    return True


def _fails(nodes: list[ast.stmt]) -> bool:
    match nodes:
        case [*talk, ast.Raise() | ast.Assert(ast.Constant(False | 0))]:
            return _only_talks(talk)
    return False


def _said(nodes: list[ast.stmt]) -> str:
    said = [node.value if isinstance(node, ast.Expr) else getattr(node, "exc", None) for node in nodes]
    return next(filter(None, map(_words, said)), "")


def _words(message: ast.expr | None) -> str:
    """The text of "words", print("words") or ValueError("words"). One that is put together has none."""
    match message:
        case ast.Constant(str(text)) | ast.Call(_, [ast.Constant(str(text))]):
            return text.strip()
    return ""


def _holds_a_check(node: ast.stmt) -> bool:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return False
    for part in ast.walk(node):
        match part:
            case ast.Assert() | ast.Raise():
                return True
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))) if _NAMED_AS_A_CHECK.match(
                name
            ):
                return True
    return False
