"""Splitting a condition into the values that the student's process gives and the judgement of them.

In `abs(area(2) - 12.57) < 0.01`, only `area(2)` runs beside the student's code. The rest becomes
`abs(value - 12.57) < 0.01`, which runs in the grader's process.
"""

import ast
import copy
import keyword
import re
from dataclasses import dataclass, field
from typing import Any

from grader.assignment.importers.names import Names, unused_name
from grader.assignment.importers.steps import is_library_assertion

_JUDGING_FUNCTIONS = {
    *("bool", "all", "any", "abs", "math.isclose", "math.fabs", "numpy.all", "numpy.any", "numpy.abs"),
    *("numpy.isclose", "numpy.allclose", "numpy.array_equal", "numpy.array_equiv", "numpy.absolute"),
}
_JUDGING_METHODS = {
    *("all", "any", "equals", "isin", "between", "issubset", "issuperset", "isdisjoint"),
    *("startswith", "endswith", "hexdigest", "digest", "encode"),
}
# These judge only when they sum up a comparison or a difference, as in `(a == b).sum()`.
_SUMMARIES = {"sum", "mean", "max", "min", "round", "norm", "count_nonzero"}
_CHANGES_NOTHING = {
    *("len", "abs", "round", "type", "set", "list", "sorted", "str", "int", "float", "isinstance", "dir"),
    *("unique", "tolist", "to_numpy", "get", "column", "keys", "lower", "sum", "mean", "min", "max"),
}
_EQUALITIES = {"numpy.array_equal", "numpy.testing.assert_array_equal", "numpy.testing.assert_equal"}
# A value of any other type may come back as one of these, as a range does as a list.
_TYPES_THAT_COME_BACK = {
    *("int", "float", "complex", "str", "bool", "tuple", "set", "numpy.ndarray", "pandas.Series"),
    *("pandas.DataFrame", "numbers.Number", "numbers.Real", "numbers.Integral"),
}


@dataclass
class Split:
    """Collects the values that some conditions need."""

    names: Names
    values: list[ast.expr] = field(default_factory=list)
    _shareable_from: int = 0  # values before this one may have changed since they were taken
    _uses: list[tuple[ast.Name, int]] = field(default_factory=list)

    def judgement(self, node: Any, holds: bool = True) -> Any:
        """The node with a stand-in for each value. `holds` is false under a `not`."""
        if self.names.is_fixed(node):
            return node
        if not self._judges(node, holds):
            return self.take(node)
        node = copy.copy(node)
        match node:
            case ast.UnaryOp(operator, operand):
                node.operand = self.judgement(operand, holds and not isinstance(operator, ast.Not))
            case ast.Compare(ast.Call(function, [subject]) as asked) if self.names.dotted(function) == "type":
                node.left = ast.Call(asked.func, [self.take(subject)], [])
            case ast.Call(ast.Attribute(subject, method)) if not self.names.is_fixed(subject):
                node.func = ast.Attribute(self.judgement(subject), method, ast.Load())
                self._judge_parts(node, holds, "args", "keywords")
            case ast.GeneratorExp(_, [loop]) | ast.ListComp(_, [loop]):
                node.generators = [ast.comprehension(loop.target, self.take(loop.iter), loop.ifs, 0)]
            case _:
                self._judge_parts(
                    node, holds, "left", "comparators", "right", "values", "elts", "args", "keywords"
                )
        return node

    def _judge_parts(self, node: ast.AST, holds: bool, *fields: str) -> None:
        for name in fields:
            part = getattr(node, name, None)
            if name == "keywords" and part:
                part = [ast.keyword(each.arg, self.judgement(each.value)) for each in part]
            elif isinstance(part, list):
                part = [self.judgement(each, holds) for each in part]
            elif part is not None:
                part = self.judgement(part, holds)
            if part is not None:
                setattr(node, name, part)

    def take(self, node: ast.expr) -> ast.Name:
        """Asks for the value, and gives its stand-in."""
        known = [ast.dump(value) for value in self.values]
        if not self.changes_nothing(node):
            self._shareable_from = len(known) + 1
        if ast.dump(node) in known[self._shareable_from :]:
            position = known.index(ast.dump(node), self._shareable_from)
        else:
            position = len(self.values)
            self.values.append(node)
        stand_in = ast.Name("value", ast.Load())
        self._uses.append((stand_in, position))
        return stand_in

    def name_the_values(self, judgements: list[ast.stmt]) -> list[str]:
        """With several values, each stand-in is named after its own. Gives the line that sets them."""
        if len(self.values) < 2:
            return []
        parts = [part for judgement in judgements for part in ast.walk(judgement)]
        taken = {part.id for part in parts if isinstance(part, ast.Name)} | set(keyword.kwlist)
        chosen: list[str] = []
        for value in self.values:
            stem = "_".join(re.findall(r"\w+", ast.unparse(value))[:2])
            chosen.append(unused_name(stem if stem.isidentifier() else "value", {*taken, *chosen}))
        for stand_in, position in self._uses:
            stand_in.id = chosen[position]
        return [f"{', '.join(chosen)} = value"]

    def something_ran(self) -> None:
        self._shareable_from = len(self.values)

    def changes_nothing(self, node: ast.AST) -> bool:
        called = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
        return all(getattr(each, "attr", self.names.dotted(each)) in _CHANGES_NOTHING for each in called)

    def _judges(self, node: ast.expr, holds: bool) -> bool:
        """Whether the grader's process can do this step on copies, and find what the student's would."""
        if any(isinstance(part, (ast.Starred, ast.NamedExpr)) for part in ast.iter_child_nodes(node)):
            return False
        match node:
            case ast.Call(function, [_, classes]) if self.names.dotted(function) == "isinstance":
                return holds and self._come_back(classes)
            case ast.Compare(ast.Call(function, [_]), operators, [classes]) if (
                self.names.dotted(function) == "type"
            ):
                return (
                    holds and isinstance(operators[0], (ast.Eq, ast.Is, ast.In)) and self._come_back(classes)
                )
            case ast.Compare(left, operators, right):
                return all(map(_survives_copying, operators, [left, *right], right))
            case ast.BoolOp(operator, [first, *rest]):
                # All values are taken at once, so none may rely on the condition stopping early.
                stops_on_success = isinstance(operator, ast.Or) == holds
                return not stops_on_success or self._needs(rest) <= self._needs([first])
            case ast.UnaryOp(operator):  # `~` negates numpy's booleans, but they come back as Python's
                return not isinstance(operator, ast.Invert)
            case ast.BinOp() | ast.Tuple() | ast.List():
                return True
            case ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]):
                alone = ast.comprehension(loop.target, ast.List([], ast.Load()), loop.ifs, 0)
                shadows = any(getattr(part, "id", "") == "value" for part in ast.walk(loop.target))
                return self.names.is_fixed(ast.ListComp(item, [alone])) and not shadows
            case ast.Call():
                return self._is_judging_call(node)
        return False

    def _is_judging_call(self, call: ast.Call) -> bool:
        function = self.names.dotted(call.func)
        if function in _JUDGING_FUNCTIONS or function.startswith("hashlib."):
            return True
        name = function.rpartition(".")[2] if function else getattr(call.func, "attr", "")
        subjects = call.args[:1] if function else [getattr(call.func, "value", call)]
        if name in _SUMMARIES and subjects:
            summed = subjects[0]
            is_a_size = isinstance(summed, ast.Call) and self._is_judging_call(summed)
            return is_a_size or isinstance(summed, (ast.Compare, ast.BinOp))
        return is_library_assertion(call.func, self.names) or (not function and name in _JUDGING_METHODS)

    def _come_back(self, classes: ast.expr) -> bool:
        listed = classes.elts if isinstance(classes, (ast.Tuple, ast.List)) else [classes]
        return all(self.names.dotted(each) in _TYPES_THAT_COME_BACK for each in listed)

    def _needs(self, nodes: list[ast.expr]) -> set[str]:
        split = Split(self.names)
        for node in nodes:
            split.judgement(node)
        return {ast.dump(value) for value in split.values}


def _survives_copying(operator: ast.cmpop, left: ast.expr, right: ast.expr) -> bool:
    constants = [side.value for side in (left, right) if isinstance(side, ast.Constant)]
    if any(constant is ... for constant in constants):
        return False
    return not isinstance(operator, (ast.Is, ast.IsNot)) or bool(constants)


def asks_a_question(value: ast.expr, names: Names) -> bool:
    """Whether the student's process decides the matter, and only a yes or no comes back."""
    if isinstance(value, ast.Call):
        return names.dotted(value.func) in ("isinstance", "issubclass", "hasattr", "callable")
    return isinstance(value, (ast.Compare, ast.BoolOp, ast.UnaryOp))


def as_equality(condition: ast.expr, names: Names) -> tuple[ast.expr, ast.expr] | None:
    """The student's value and the answer, if the condition says no more than that they are equal."""
    split = Split(names)
    judgement = split.judgement(condition)
    if isinstance(judgement, ast.Name) and split.values and asks_a_question(condition, names):
        return condition, ast.Constant(True)
    match condition:
        case ast.Compare(left, [ast.Eq()], [right]):
            pass
        case ast.Call(function, [left, right], []) if names.dotted(function) in _EQUALITIES:
            pass
        case _:
            return None
    if names.is_fixed(left):
        left, right = right, left
    is_a_type = isinstance(left, ast.Call) and names.dotted(left.func) == "type"
    is_just_a_value = isinstance(left, ast.Tuple) or isinstance(Split(names).judgement(left), ast.Name)
    return (left, right) if names.is_fixed(right) and is_just_a_value and not is_a_type else None
