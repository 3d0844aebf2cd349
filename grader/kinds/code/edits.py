"""Small edits to a student's statement, each of which undoes a common slip."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeVar

from grader.kinds.code.mutants import OPERATORS, OPPOSITES
from grader.sandbox.protocol import NEXT_LAP

_Node = TypeVar("_Node", bound=ast.AST)
_Found = Iterator[tuple[float, Any]]  # a rank, and what takes the node's place
_LOOPS = (ast.For, ast.While)
_NEGATED: dict[type, type] = {
    one: other
    for pair in ((ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.In, ast.NotIn), (ast.Is, ast.IsNot))
    for one, other in (pair, pair[::-1])
}
_CONFUSED = {
    "min": "argmin idxmin",
    "max": "argmax idxmax",
    "argmin": "min",
    "argmax": "max",
    "idxmin": "min",
    "idxmax": "max",
    "sum": "mean count",
    "mean": "sum",
    "count": "sum nunique size",
    "len": "sum",
    "loc": "iloc",
    "iloc": "loc",
    "std": "var",
    "var": "std",
    "append": "extend",
    "extend": "append",
    "keys": "values",
    "lower": "upper",
    "upper": "lower",
}
_ALONG_AN_AXIS = "apply sum mean average median min max argmin argmax idxmin idxmax std var norm any all drop"
_FORGOTTEN: dict[str, list[tuple[str, Any]]] = {
    **{name: [("axis", 1), ("axis", 0)] for name in _ALONG_AN_AXIS.split()},
    **{name: [("dtype", "float")] for name in ("zeros_like", "empty_like")},
    **{name: [("reverse", True)] for name in ("sorted", "sort")},
    "sort_values": [("ascending", False)],
    "value_counts": [("normalize", True)],
    "merge": [("how", "left"), ("how", "outer")],
}
_OFTEN_UNWANTED = {
    "round",
    "int",
    "abs",
    "astype",
    "sorted",
    "set",
    "head",
    "unique",
    "dropna",
    "reset_index",
}
_RETURN_NONE = {"append", "extend", "sort", "reverse", "update", "insert", "add", "remove"}


class Change(Enum):
    """What a student is told of an edit that worked."""

    WITHIN = "One small change there"
    MOVE = "Moving this line, or changing its indentation,"
    ADDITION = "One more line in this loop"


class Edit(NamedTuple):
    rank: float  # the likeliest fixes have the lowest
    line: int
    changes: dict[ast.AST, Any]  # what takes the place of each node
    kind: Change = Change.WITHIN


class Editor:
    """`names` and `texts` are the variables and strings of nearby statements, which may have been meant."""

    def __init__(self, root: ast.stmt, names: list[str], texts: list[str]) -> None:
        self.root, self.texts = root, texts
        self.parents: dict[ast.AST, Any] = {
            child: node for node in ast.walk(root) for child in ast.iter_child_nodes(node)
        }
        every = [node for node in self.parents if isinstance(node, ast.Name)]
        parameters = [node.arg for node in self.parents if isinstance(node, ast.arg)]
        stored = [node.id for node in every if isinstance(node.ctx, ast.Store)]
        self.has_while = any(isinstance(node, ast.While) for node in [root, *self.parents])
        self.is_definition = isinstance(root, (ast.FunctionDef, ast.ClassDef))
        self.variables = list(dict.fromkeys(parameters + stored if self.is_definition else names))
        read = {"_", "self", *(node.id for node in every if isinstance(node.ctx, ast.Load))}
        self.unused = [name for name in self.variables if name not in read and self.is_definition]

    def edits(self) -> Iterator[Edit]:
        repeated = defaultdict(list)
        for node in [self.root, *self.parents]:
            if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                for rank, new in self._of_expression(node):
                    yield Edit(rank, _line_of(node), {node: new})
                for rank, new in _of_brackets(node):
                    yield Edit(rank, _line_of(node), {node: new})
                    repeated[rank, _line_of(node)].append((node, new))
            elif isinstance(node, ast.stmt):
                yield from (Edit(rank, node.lineno, {node: new}) for rank, new in self._of_statement(node))
                yield from _moves(node)
                yield from self._forgotten_updates(node) if isinstance(node, _LOOPS) else ()
        texts = [node for node in self.parents if isinstance(node, ast.Constant) and type(node.value) is str]
        for one, other in pairwise(sorted(texts, key=lambda node: (node.lineno, node.col_offset))):
            if one.lineno == other.lineno and one.value != other.value:
                yield Edit(2, one.lineno, {one: other, other: one})
        # One misunderstanding is often written twice in a line, as in `row[0] + row[-1]`.
        yield from (Edit(rank, line, dict(each)) for (rank, line), each in repeated.items() if each[1:])

    def applied(self, edit: Edit) -> ast.stmt:
        """Classmates share the original, so the nodes above a change are copied."""
        above = set()
        for node in edit.changes:
            while node := self.parents.get(node):  # type: ignore[assignment]
                above.add(node)

        def rebuilt(node: Any) -> Any:
            if isinstance(node, list):
                return list(map(rebuilt, node))
            if node in edit.changes:
                return ast.fix_missing_locations(ast.copy_location(_with(edit.changes[node]), node))
            if node in above:
                return _with(node, **{name: rebuilt(value) for name, value in ast.iter_fields(node)})
            return node

        return _counting_laps(rebuilt(self.root)) if self.has_while else rebuilt(self.root)

    def _forgotten_updates(self, loop: ast.For | ast.While) -> Iterator[Edit]:
        """Each lap works out a new value, and the next one still reads the old."""
        new = [name for each in loop.body if isinstance(each, ast.Assign) for name in _names(each, ast.Store)]
        read = dict.fromkeys(name for each in loop.body for name in _names(each, ast.Load))
        stale = [name for name in read if name in self.variables and name not in _names(loop, ast.Store)]
        for old, fresh in product(stale, new):
            update = ast.Assign([ast.Name(old, ast.Store())], _name(fresh))
            yield Edit(2, loop.lineno, {loop: _with(loop, body=[*loop.body, update])}, Change.ADDITION)

    def _of_expression(self, node: ast.expr) -> _Found:
        parent = self.parents[node]
        match node:
            case ast.Compare(ops=[operator]):
                for other in OPERATORS.get(type(operator), []):
                    yield 1, _with(node, ops=[other()])
                if not isinstance(operator, (ast.Eq, ast.NotEq)):
                    yield 2.5, _with(node, ops=[_NEGATED[type(operator)]()])
                    yield 3, _with(node, ops=[ast.Eq()])
            case ast.BoolOp(op=operator):
                yield 1, _with(node, op=OPERATORS[type(operator)][0]())
            case ast.BinOp():
                yield from _of_arithmetic(node)
            case ast.UnaryOp(operand=operand):
                yield 2.5, operand
            case ast.Call():
                yield from self._of_call(node)
            case ast.Attribute(value, "T"):
                yield 1.5, value
            case ast.Attribute(attr=name):
                yield from ((rank, _with(node, attr=other)) for rank, other in _other_names(name))
            case ast.Tuple(items) if not isinstance(parent, ast.Subscript):
                yield from ((2, _with(node, elts=each)) for each in _swaps(items))
            case ast.Constant():
                yield from self._of_constant(node)
            case ast.Name(name) if name in self.variables:
                yield from self._of_variable(node)
            case ast.Name(name):
                yield from ((rank, _name(other)) for rank, other in _other_names(name))

    def _of_call(self, call: ast.Call) -> _Found:
        name, arguments, keywords = _called(call), call.args, call.keywords
        if name == "print":
            return
        for keyword, value in _FORGOTTEN.get(name, []):
            is_given = keyword in (each.arg for each in keywords) or any(map(_is_number, arguments))
            if not is_given:
                yield 1, _with(call, keywords=[*keywords, ast.keyword(keyword, ast.Constant(value))])
        if name == "range" and arguments and not arguments[2:]:
            yield 1.5, _with(call, args=[*arguments[:-1], _plus(arguments[-1], 1)])
            yield 2.5, _with(call, args=[*arguments[:-1], _plus(arguments[-1], -1)])
            if not arguments[1:]:
                yield 2, _with(call, args=[ast.Constant(1), _plus(arguments[0], 1)])
            return
        yield from ((1.5, _with(call, args=[*arguments, _name(each)])) for each in self.unused)
        yield from ((3, _with(call, args=each)) for each in _swaps(arguments))
        for unwanted in keywords:
            rank = 3.5 if unwanted.arg == "axis" else 2
            yield rank, _with(call, keywords=[each for each in keywords if each is not unwanted])
        rank = 1.5 if name in _OFTEN_UNWANTED else 4
        if isinstance(call.func, ast.Attribute) and self._is_value(call.func.value):
            yield rank, call.func.value
            if name == "copy":
                yield 1.5, _method(call.func.value, "astype", ast.Constant("float"))
        if arguments and not isinstance(arguments[0], ast.Constant):
            yield rank, arguments[0]

    def _is_value(self, node: ast.expr) -> bool:
        """As opposed to a module, such as `np.linalg`."""
        while isinstance(node, ast.Attribute):
            node = node.value
        return not isinstance(node, ast.Name) or node.id in self.variables

    def _of_constant(self, node: ast.Constant) -> _Found:
        parent = self.parents[node]
        match node.value:
            case bool(truth):
                yield 1, ast.Constant(not truth)
            case int(number):
                is_axis = isinstance(parent, ast.keyword) and parent.arg == "axis"
                rank = 0.5 if is_axis else 1.5 if isinstance(parent, (ast.Subscript, ast.Slice)) else 2.5
                yield rank + (number == 0), ast.Constant(number - 1)
                yield rank + (number != 0), ast.Constant(number + 1)
                yield from ((0.5, _name(each)) for each in self.unused)
            case str(text) if not isinstance(parent, (ast.Expr, ast.JoinedStr)):
                cased = dict.fromkeys([text.lower(), text[:1].upper() + text[1:]])
                yield from ((3, ast.Constant(other)) for other in cased if other != text)
                yield from ((3.5, ast.Constant(other)) for other in self.texts if other != text)

    def _of_variable(self, node: ast.Name) -> _Found:
        parent = self.parents[node]
        is_returned = isinstance(
            self.parents[parent] if isinstance(parent, ast.Tuple) else parent, ast.Return
        )
        for other in self.variables:
            if other != node.id:
                yield (1.5 if other in self.unused else 4.5) - is_returned, _name(other)
        if is_returned or isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node:
            yield from ((3, _plus(node, step)) for step in (1, -1))
        if isinstance(parent, ast.Assign):
            yield 2, _method(node, "copy")
        if not self.is_definition and isinstance(parent, (ast.Attribute, ast.Subscript, ast.Call)):
            yield from ((3, _method(node, cleaning)) for cleaning in ("dropna", "drop_duplicates"))

    def _of_statement(self, node: ast.stmt) -> _Found:
        parent = self.parents.get(node)
        ends_function = isinstance(parent, ast.FunctionDef) and parent.body[-1] is node
        match node:
            case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) | ast.Expr(value) if ends_function:
                yield 0, ast.Return(value)
            case ast.Assign([ast.Name()], value) if ends_function:
                yield 0, ast.Return(value)
            case ast.Assign(value=ast.Call() as call) if _called(call) in _RETURN_NONE:
                yield 0.5, ast.Expr(call)
            case ast.Assign([ast.Name() as target], value) if isinstance(parent, _LOOPS):
                yield 3.5, ast.AugAssign(target, ast.Add(), value)
            case ast.AugAssign(op=operator):
                yield from ((2.5, _with(node, op=other())) for other in OPERATORS.get(type(operator), []))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method)) as call):
                if name in self.variables and method not in _RETURN_NONE:
                    yield 0.5, ast.Assign([ast.Name(name, ast.Store())], call)
            case ast.Break() | ast.Continue():
                yield 3, ast.Continue() if isinstance(node, ast.Break) else ast.Break()


def _of_arithmetic(node: ast.BinOp) -> _Found:
    left, operator, right = node.left, type(node.op), node.right
    if operator is ast.BitXor or (operator is ast.Mult and 2 in (_number(left), _number(right))):
        yield 0 if operator is ast.BitXor else 1.5, _with(node, op=ast.Pow())
    rank = 1 if operator in (ast.BitAnd, ast.BitOr, ast.FloorDiv) else 2.5
    yield from ((rank, _with(node, op=other())) for other in OPERATORS.get(operator, []))
    if operator in (ast.Mult, ast.Div):
        yield 3, _with(node, op=ast.Div() if operator is ast.Mult else ast.Mult())
    if operator in (ast.Sub, ast.Div, ast.Pow):
        yield 2.5, _with(node, left=right, right=left)
    yield 1.5 if _is_number(right) and operator is not ast.Pow else 4, left
    yield 1.5 if _is_number(left) else 4, right
    # Brackets in the wrong place: `a + b / 2` for `(a + b) / 2`, and `sum(d) ** 2` for `sum(d ** 2)`.
    if isinstance(right, ast.BinOp):
        yield 2.5, _with(right, left=_with(node, right=right.left))
    if isinstance(left, ast.BinOp):
        yield 3, _with(left, right=_with(node, left=left.right))
    if operator is ast.Pow and isinstance(left, ast.Call) and left.args:
        yield 2, _with(left, args=[_with(node, left=left.args[0]), *left.args[1:]])


def _of_brackets(node: ast.expr) -> _Found:
    match node:
        case ast.Subscript(ast.Name() as value, index) if _is_number(index):
            yield 2, ast.Subscript(ast.Attribute(value, "iloc", ast.Load()), index, ast.Load())
        case ast.Subscript(_, ast.Tuple([ast.Constant(str()), *_] as columns)):
            yield 0.5, _with(node, slice=ast.List(columns, ast.Load()))
        case ast.Call(ast.Attribute(attr="loc" | "iloc") as indexer, [index]):
            yield 0, ast.Subscript(indexer, index, ast.Load())


def _moves(parent: ast.stmt) -> Iterator[Edit]:
    """A line that is indented too far or not far enough, or that stands too early or too late."""
    body: list[Any] = getattr(parent, "body", [])

    def moved(rank: float, line: ast.stmt, start: int, end: int, *new: ast.stmt) -> Edit:
        return Edit(
            rank, line.lineno, {parent: _with(parent, body=[*body[:start], *new, *body[end:]])}, Change.MOVE
        )

    for n, node in enumerate(body):
        if body[n + 1 :] and not isinstance(body[n + 1], ast.Return):
            line = body[n + 1] if hasattr(node, "body") else node
            yield moved(3.5, line, n, n + 2, body[n + 1], node)
        if not isinstance(node, (*_LOOPS, ast.If)):
            continue
        first, last = node.body[0], node.body[-1]
        if node.body[1:]:
            rank: float = 0 if isinstance(last, ast.Return) and isinstance(node, _LOOPS) else 3
            yield moved(rank, last, n, n + 1, _with(node, body=node.body[:-1]), last)
        if body[n + 1 :] and not isinstance(body[n + 1], ast.Return):
            yield moved(2.5, body[n + 1], n, n + 2, _with(node, body=[*node.body, body[n + 1]]))
        if isinstance(node, _LOOPS):
            if node.body[1:] and isinstance(first, ast.Assign):
                yield moved(3, first, n, n + 1, first, _with(node, body=node.body[1:]))
            # A total, or a best so far, that should start afresh on each lap.
            starts = [each for each in body[max(n - 3, 0) : n] if isinstance(each, ast.Assign)]
            changed = set(_names(node, ast.Store))
            totals = [each for each in starts if changed.intersection(_names(each, ast.Store))]
            for group in [*([each] for each in starts), *([totals] if totals[1:] else [])]:
                rank = 1.5 if group[0] in totals else 2.5
                yield moved(rank, group[0], n, n + 1, _with(node, body=[*group, *node.body]))


def _counting_laps(node: Any) -> Any:
    """Many edits make a `while` loop endless. Counting its laps ends it sooner than a timer would."""
    blocks = {name: getattr(node, name) for name in ("body", "orelse") if hasattr(node, name)}
    node = _with(node, **{name: list(map(_counting_laps, block)) for name, block in blocks.items()})
    if isinstance(node, ast.While):
        test = ast.BoolOp(ast.And(), [ast.Call(_name(NEXT_LAP), [], []), node.test])
        node.test = ast.fix_missing_locations(ast.copy_location(test, node.test))
    return node


def _names(root: ast.AST, use: type[ast.expr_context]) -> list[str]:
    return [node.id for node in ast.walk(root) if isinstance(node, ast.Name) and isinstance(node.ctx, use)]


def _other_names(name: str) -> Iterator[tuple[float, str]]:
    if name in OPPOSITES:
        yield 1, OPPOSITES[name]
    yield from ((2, other) for other in _CONFUSED.get(name, "").split())


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for n in range(min(len(items), 4) - 1):
        yield [*items[:n], items[n + 1], items[n], *items[n + 2 :]]


def _line_of(node: ast.expr) -> int:
    """In a chain of methods over several lines, the line that names this one."""
    named = node.func if isinstance(node, ast.Call) else node
    return (isinstance(named, ast.Attribute) and named.end_lineno) or node.lineno


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", "") or getattr(call.func, "id", "")


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int(size) | float(size)):
            return size
        case ast.UnaryOp(ast.USub(), ast.Constant(int(size) | float(size))):
            return -size
    return None


def _is_number(node: ast.expr) -> bool:
    return _number(node) is not None


def _with(node: _Node, **fields: Any) -> _Node:
    changed = ast.AST.__new__(type(node))  # several times as fast as copy.copy
    vars(changed).update(vars(node), **fields)
    return changed


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _plus(node: ast.expr, step: int) -> ast.expr:
    return ast.BinOp(node, ast.Add(), ast.Constant(step))


def _method(node: ast.expr, name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(node, name, ast.Load()), list(arguments), [])
