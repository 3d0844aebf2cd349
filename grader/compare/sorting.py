"""Reading the reference for the sort that gives its result its order."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

Role = Literal["sort", "keep", "first", "last", "reverse"]

# These leave the rows that remain in the order that they had.
_KEEPING = {
    *("reset_index", "set_index", "copy", "rename", "rename_axis", "round", "astype", "to_frame", "assign"),
    *("drop", "dropna", "drop_duplicates", "query", "filter", "get", "keys", "insert", "collect"),
    *("tolist", "to_list", "to_numpy", "to_dict", "to_df", "index", "values"),
    *("select", "column", "where", "relabeled", "with_column", "with_columns", "get_column"),
}
_CUTTING: dict[str, Role] = {"head": "first", "limit": "first", "tail": "last"}
_WRAPPING = {"list", "tuple", "dict", "array", "asarray"}
_SORTING = {
    "sort_values",
    "sort_index",
    "sort",
    "nlargest",
    "nsmallest",
    "value_counts",
    "most_common",
    "argsort",
}
_INDEXERS = {"iloc", "loc", "take"}
_MOST_STEPS = 100  # a function that calls itself would be followed for ever


@dataclass
class LaterOperation:
    """One thing that is done to the rows on their way to the result."""

    role: Role
    node: Any
    of: Any  # the expression that it is done to
    name: str = ""
    in_place: bool = False

    def argument(self, position: int | None, *names: str) -> Any:
        named = (each.value for each in self.node.keywords if each.arg in names)
        by_position = self.node.args[position : position + 1] if position is not None else []
        return next(named, None) or next(iter(by_position), None)

    @property
    def by(self) -> Any:
        """The expression that says what a sort goes by, if it has one."""
        if self.name in ("nlargest", "nsmallest"):
            return self.argument(1, "columns")
        if self.name == "sort" and len(self.node.args) > 1 and not _is_truth_value(self.node.args[1]):
            return ast.List(self.node.args)
        return self.argument(0 if self.name in ("sort", "sort_values") else None, "by", "key")


@dataclass
class Sorting:
    tree: ast.Module
    call: ast.expr
    sort: LaterOperation
    after: list[LaterOperation]  # in the order in which they run


def sorting_in(code: str, call: str) -> Sorting | None:
    """None if the result is not sorted, or if the reference breaks the ties itself."""
    tree = ast.parse(code)
    *before, last = ast.parse(call or _last_defined(tree)).body
    if not isinstance(last, ast.Expr):
        return None
    steps = list(_steps(last.value, [*tree.body, *before], tree))
    sorts = [step for step in steps if step.role == "sort"]
    if not sorts or _breaks_ties(*sorts):
        return None
    return Sorting(tree, last.value, sorts[0], steps[: steps.index(sorts[0])][::-1])


def _last_defined(tree: ast.Module) -> str:
    """Without a call, the result is taken to be what the code ends with."""
    match tree.body[-1:]:
        case [ast.FunctionDef(name)]:
            return f"{name}()"
        case [ast.Assign([ast.Name(name)])]:
            return name
    return "None"


def _breaks_ties(sort: LaterOperation, *earlier: LaterOperation) -> bool:
    def said(*names: str) -> str:
        return ast.unparse(sort.argument(None, *names) or ast.Name(""))

    def key(step: LaterOperation) -> str:
        return ast.unparse(step.by) if step.by else step.name if step.name in ("sort_index", "sorted") else ""

    asks_for_an_order = (
        said("kind") in ("'stable'", "'mergesort'")
        or said("keep") in ("'first'", "'last'")
        or said("stable", "maintain_order") == "True"
    )
    # With `axis`, `level` or pandas' `key`, it is not plain what the rows are sorted by.
    unclear = said("axis", "level") not in ("", "0") or (sort.name.startswith("sort_") and said("key"))
    sorted_before = any(step.name != "value_counts" and key(step) != key(sort) for step in earlier)
    return bool(asks_for_an_order or unclear or sorted_before or said("sort") == "False")


def _steps(node: Any, before: list[ast.stmt], tree: ast.Module) -> Iterator[LaterOperation]:
    """Backwards from the result, for as long as the order of the rows can be followed."""
    functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    for _ in range(_MOST_STEPS):
        match node:
            case ast.Name(name):
                while before and not _touches(before[-1], name):
                    before = before[:-1]
                match before[-1:]:
                    case [ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value)]:
                        node = value
                    case [ast.Expr(ast.Call(ast.Attribute(ast.Name())) as change)] if step := _step(change):
                        step.in_place = True
                        yield step
                    case [ast.Assign([ast.Attribute() | ast.Subscript(slice=ast.Constant(str()))])]:
                        pass  # a column is set, or the columns are renamed
                    case _:
                        return
                before = before[:-1]
            case ast.Call(ast.Name(name)) if name in functions:
                *before, last = functions[name].body
                node = last.value if isinstance(last, ast.Return) else None
            case _:
                if not (step := _step(node)):
                    return
                yield step
                node = step.of


def _touches(statement: ast.stmt, name: str) -> bool:
    """Whether it sets `name`, or changes it in place."""
    for node in ast.walk(statement) if not isinstance(statement, (ast.FunctionDef, ast.ClassDef)) else ():
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                if ast.unparse(node).replace("[", ".").partition(".")[0] == name:
                    return True
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), method), _, keywords)) if owner == name:
                changes = ("sort", "reverse", "append", "extend", "insert", "pop", "remove")
                if method in changes or any(each.arg == "inplace" for each in keywords):
                    return True
    return False


def _step(node: Any) -> LaterOperation | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np" | "numpy"), name), [of, *_]):
            if name in ("sorted", "argsort"):
                return LaterOperation("sort", node, of, name)
            return LaterOperation("keep", node, of) if name in _WRAPPING else None
        case ast.Call(ast.Attribute(of, name)) if name in _SORTING:
            return LaterOperation("sort", node, of, name)
        case ast.Call(ast.Attribute(of, name)) if name in _CUTTING:
            return LaterOperation(_CUTTING[name], node, of)
        case ast.Call(
            ast.Attribute(of, "take"), [ast.Call(ast.Name("range") | ast.Attribute(_, "arange"), [_])]
        ):
            return LaterOperation("first", node, of)
        case ast.Call(ast.Attribute(of, "item"), [ast.Constant(0)]):
            return LaterOperation("first", node, of)
        case ast.Call(ast.Attribute(of, name)) | ast.Attribute(of, name) if name in _KEEPING:
            return LaterOperation("keep", node, of)
        case ast.Attribute(of, name) if not hasattr(pd.DataFrame, name):  # a column
            return LaterOperation("keep", node, of)
        case ast.ListComp(_, [ast.comprehension(_, of, [])]):
            return LaterOperation("keep", node, of)
        case ast.Subscript(ast.Attribute(of, indexer), rows) if indexer in _INDEXERS:
            role = _role(rows.elts[0] if isinstance(rows, ast.Tuple) else rows)
            whole_rows = not isinstance(rows, ast.Tuple)
            return (
                LaterOperation(role if whole_rows or role == "reverse" else "keep", node, of)
                if role
                else None
            )
        case ast.Subscript(of, ast.Constant(str()) | ast.List([ast.Constant(str()), *_]) | ast.Name()):
            return LaterOperation("keep", node, of)
        case ast.Subscript(of, rows) if role := _role(rows):
            return LaterOperation(role, node, of)
    return None


def _role(rows: ast.expr) -> Role | None:
    match rows:
        case ast.Slice(None, None, ast.UnaryOp(ast.USub(), ast.Constant(1))):
            return "reverse"
        case ast.Slice(None | ast.Constant(0), ast.expr(), None) | ast.Constant(0):
            return "first"
        case ast.Slice(ast.UnaryOp(ast.USub()), None, None) | ast.UnaryOp(ast.USub(), ast.Constant(1)):
            return "last"
        case ast.Slice(step=None) | ast.Compare() | ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return "keep"
    return None


def _is_truth_value(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bool)
