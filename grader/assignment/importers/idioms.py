"""Rewriting the many ways to say `assert` as `assert`, which also frees a test from nose and pytest."""

import ast
import copy
import re
from typing import Any

from grader.assignment.importers.names import Names
from grader.submissions.sources import parse

# A and B stand for the arguments. A further argument is the message.
_NOSE = {
    "assert_equal": "A == B",
    "assert_equals": "A == B",
    "eq_": "A == B",
    "assert_not_equal": "A != B",
    "assert_true": "A",
    "ok_": "A",
    "assert_false": "not A",
    "assert_in": "A in B",
    "assert_not_in": "A not in B",
    "assert_is": "A is B",
    "assert_is_none": "A is None",
    "assert_is_not_none": "A is not None",
    "assert_is_instance": "isinstance(A, B)",
    "assert_less": "A < B",
    "assert_less_equal": "A <= B",
    "assert_greater": "A > B",
    "assert_greater_equal": "A >= B",
}
_EXPECTS_AN_ERROR = {"nose.tools.assert_raises", "numpy.testing.assert_raises", "pytest.raises"}
_MUST_RAISE = "try:\n    pass\nexcept A:\n    pass\nelse:\n    raise AssertionError('nothing was raised')"


def plainly(node: ast.stmt, names: Names) -> ast.stmt:
    return ast.fix_missing_locations(_Rewriter(names).visit(copy.deepcopy(node)))


def substituted(node: Any, values: dict[str, ast.expr]) -> Any:
    """A copy of the node with these expressions in place of the names."""

    class Substitution(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return values.get(name.id, name) if isinstance(name.ctx, ast.Load) else name

    return Substitution().visit(copy.deepcopy(node))


def expression(code: str, **values: ast.expr) -> ast.expr:
    return substituted(ast.parse(code, mode="eval").body, values)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, names: Names) -> None:
        self.names = names

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Expr(ast.Call(function, [exception, called, *arguments], keywords)) if (
                self.names.dotted(function) in _EXPECTS_AN_ERROR
            ):
                return _must_raise(exception, [ast.Expr(ast.Call(called, arguments, keywords))])
            case ast.With([ast.withitem(ast.Call(function, [exception], []), None)], body) if (
                self.names.dotted(function) in _EXPECTS_AN_ERROR
            ):
                return _must_raise(exception, [self.visit(each) for each in body])
            case ast.Expr(ast.Call() as call) if condition := self._condition(call):
                return condition
            case ast.Name() | ast.Attribute() if self.names.dotted(node).startswith("nose.tools.assert_"):
                # The rest of nose's helpers are methods of unittest's under other names.
                method = re.sub(r"_(\w)", lambda m: m[1].upper(), self.names.dotted(node).rpartition(".")[2])
                return expression(f"__import__('unittest').TestCase().{method}")
            case ast.Compare(
                ast.Constant(str(name)),
                [ast.In() | ast.NotIn() as operator],
                [ast.Call(ast.Name("dir" | "locals" | "globals" | "vars"), [])],
            ) if name.isidentifier():
                return expression(f"{name} is not ..." if isinstance(operator, ast.In) else f"{name} is ...")
        return self.generic_visit(node)

    def _condition(self, call: ast.Call) -> ast.Assert | None:
        module, _, helper = self.names.dotted(call.func).rpartition(".")
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        message, arguments = keywords.get("msg"), list(call.args)
        form = _NOSE.get(helper)
        if helper in ("assert_almost_equal", "assert_almost_equals"):
            form = "abs(A - B) <= C" if "delta" in keywords else "round(abs(A - B), C) == 0"
            if len(arguments) == 2:
                arguments.append(keywords.pop("delta" if "delta" in keywords else "places", ast.Constant(7)))
        if module != "nose.tools" or form is None or keywords.keys() - {"msg"}:
            return None
        letters = [letter for letter in "ABC" if letter in form]
        if len(arguments) < len(letters):
            return None
        values = dict(zip(letters, map(self.visit, arguments), strict=False))
        return ast.Assert(expression(form, **values), next(iter(arguments[len(letters) :]), message))


def _must_raise(exception: ast.expr, body: list[ast.stmt]) -> ast.stmt:
    statement = substituted(parse(_MUST_RAISE).body[0], {"A": exception})
    statement.body = body
    return statement
