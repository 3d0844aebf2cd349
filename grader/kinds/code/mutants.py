"""Small wrong changes to a reference solution. One that no case catches shows where the cases are weak."""

import ast
import copy
from collections.abc import Iterator
from itertools import islice
from typing import Any

from grader.submissions.sources import Statement

OPERATORS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_PAIRS = "min:max argmin:argmax idxmin:idxmax any:all mean:median head:tail isna:notna nsmallest:nlargest"
OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])} | {
    "sum": "max"
}


def mutants(
    statements: list[Statement], changeable: list[Statement]
) -> Iterator[tuple[Statement, str, list[Statement]]]:
    """Each with the statement that was changed, a description of the change, and all the statements."""
    for statement in changeable:
        for index, node in enumerate(ast.walk(statement.node)):
            for field, value in _changes(node):
                root = copy.deepcopy(statement.node)  # the original is shared with other readers of that cell
                changed = next(islice(ast.walk(root), index, None))
                setattr(changed, field, value)
                change = f"line {node.lineno}: `{_show(node, statement.node)}` → `{_show(changed, root)}`"  # type: ignore[attr-defined]
                mutant = Statement(root, statement.cell, statement.ends_cell)
                yield statement, change, [mutant if each is statement else each for each in statements]


def _changes(node: ast.AST) -> list[tuple[str, Any]]:
    match node:
        case ast.Compare(ops=[operator]):
            return [("ops", [other()]) for other in OPERATORS.get(type(operator), [])]
        case ast.BinOp(op=operator) | ast.BoolOp(op=operator) | ast.AugAssign(op=operator):
            return [("op", other()) for other in OPERATORS.get(type(operator), [])]
        case ast.Attribute(attr=name) if name in OPPOSITES:
            return [("attr", OPPOSITES[name])]
        case ast.Name(id=name) if name in ("min", "max", "any", "all"):
            return [("id", OPPOSITES[name])]
        case ast.Constant(bool(value)):
            return [("value", not value)]
        case ast.Constant(int(value) | float(value)):  # this also swaps axis=0 and axis=1
            return [("value", value - 1 if value == 1 else value + 1)]
    return []


def _show(node: ast.AST, root: ast.AST) -> str:
    """A lone constant or name is shown with what surrounds it."""
    if isinstance(node, (ast.Constant, ast.Name)):
        node = next(parent for parent in ast.walk(root) if node in ast.iter_child_nodes(parent))
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 60 else "…" + text[-59:]
