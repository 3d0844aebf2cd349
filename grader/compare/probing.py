"""A second run of the reference that shows its ties: the keys of its sort, and the rows that it cut off."""

import ast
from typing import Any, Literal

from grader.compare.sorting import LaterOperation, Sorting, sorting_in

_NOTING = """
import numpy as _np
_tie_keys = []
def _noted(rows, keys_of):
    _tie_keys.append(keys_of(rows))
    return rows
"""
_FOR_A_FUNCTION = """
_uncut = {name}
def {name}(*arguments, **keywords):
    _tie_keys.clear()
    return _uncut(*arguments, **keywords), _tie_keys[-1]
"""


def tie_probe(code: str, call: str) -> str:
    """Code to run after the reference, so that `call` gives (every row, their keys). "" if there is none."""
    sorting = sorting_in(code, call)
    if sorting is None or not (keys := _keys(sorting.sort)):
        return ""
    match sorting.call:
        case ast.Name(name):
            ending = f"{name} = {name}, _tie_keys[-1]"
        case ast.Call(ast.Name(name)) if name in (getattr(each, "name", "") for each in sorting.tree.body):
            ending = _FOR_A_FUNCTION.format(name=name)
        case _:
            return ""
    return f"{_NOTING}\n{ast.unparse(_Uncut(sorting, keys).visit(sorting.tree))}\n{ending}\n"


def kept_end(sorting: Sorting) -> Literal["first", "last"] | None:
    """The end of the uncut rows that the result is taken from, or None if it is from the middle."""
    ends = ["first"] if _cuts(sorting.sort) else []
    for step in sorting.after:
        if step.role == "reverse":
            ends = ["last" if end == "first" else "first" for end in ends]
        elif step.role != "keep":
            ends.append(step.role)
    return "first" if "last" not in ends else "last" if "first" not in ends else None


def _cuts(sort: LaterOperation) -> bool:
    return sort.name in ("nlargest", "nsmallest") or (
        sort.name == "most_common" and bool(sort.argument(0, "n"))
    )


def _keys(sort: LaterOperation) -> str:
    """An expression for what the sorted `_rows` were sorted by."""
    by = ast.unparse(sort.by) if sort.by else ""
    if sort.name == "sorted" or (sort.name == "sort" and sort.argument(None, "key")):
        return by and f"list(map({by}, _rows))"
    if sort.name == "sort":  # datascience and polars
        return by and f"_rows.select({by})"
    if by:
        return f"_rows.get({by})"
    return {
        "sort_index": "_rows.index",
        "most_common": "[count for _, count in _rows]",
        "argsort": f"_np.asarray({ast.unparse(sort.of)})[_np.asarray(_rows)]",
    }.get(sort.name, "_np.array(_rows)")


class _Uncut(ast.NodeTransformer):
    def __init__(self, sorting: Sorting, keys: str) -> None:
        self.sort, self.keys = sorting.sort, keys
        self.cuts = {id(step.node): step.of for step in sorting.after if step.role in ("first", "last")}

    def visit(self, node: Any) -> Any:
        if id(node) in self.cuts:
            return self.visit(self.cuts[id(node)])
        if node is not self.sort.node:
            return self.generic_visit(node)
        if _cuts(self.sort):
            node.args[:1] = [ast.Constant(10**9)]
            node.keywords = [each for each in node.keywords if each.arg != "n"]
        rows = ast.unparse(node)
        rows = f"({rows}, {ast.unparse(self.sort.of)})[1]" if self.sort.in_place else rows
        return ast.parse(f"_noted({rows}, lambda _rows: {self.keys})", mode="eval").body
