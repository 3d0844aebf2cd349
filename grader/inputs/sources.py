"""Finding the text of a function, and whether it is part of what students must write."""

import ast
import io
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

GIVEN, SOLUTION = "<given>", "solution.py"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Refused(Exception):
    """The message ends a sentence that starts with the input's name."""


@dataclass(frozen=True)
class Sources:
    given: str
    solution: str
    graded: frozenset[str]

    def wrote(self, function: Any) -> bool:
        code = getattr(function, "__code__", None)
        return isinstance(code, CodeType) and code.co_filename in (GIVEN, SOLUTION)

    def from_solution(self, name: str) -> bool:
        """Whether `given` takes this name from the reference."""
        return name in _bound_in(self.solution) and name not in _bound_in(self.given)

    def refuse_if_graded(self, name: str) -> None:
        if name in self.graded and name not in _bound_in(self.given):
            raise _part_of_the_answer(name)

    def text_of(self, code: CodeType) -> tuple[str, str]:
        """The `def` or `lambda` as a module of its own, without comments, and the class that it stands in."""
        text, tree = _read(self.given if code.co_filename == GIVEN else self.solution)
        *around, node = _find(code, tree)
        if code.co_filename == SOLUTION:
            for name in sorted(self.graded.intersection(_binds([*around, node][0]))):
                raise _part_of_the_answer(name)
        source = ast.get_source_segment(text, node) or ""
        if isinstance(node, ast.Lambda):
            source = f"({source})"
        elif indent := text.split("\n")[node.lineno - 1][: node.col_offset]:
            source = f"if True:\n{indent}{source}"  # dedenting would change its strings
        # A class called `_` leaves every name as it is.
        return source, next((each.name for each in reversed(around) if isinstance(each, ast.ClassDef)), "_")

    def submodules(self, module: str) -> list[str]:
        """Those that the sources import by name, as in `import matplotlib.pyplot`."""
        trees = (_read(self.given)[1], _read(self.solution)[1])
        imports = (node for tree in trees for node in tree.body if isinstance(node, ast.Import))
        names = {alias.name for node in imports for alias in node.names if not alias.asname}
        return sorted(name for name in names if name.startswith(f"{module}."))


def _part_of_the_answer(name: str) -> Refused:
    return Refused(
        f"needs `{name}`, which students write, so it would hand them the reference's. "
        f"Use `{name}` in `call`, where it is the student's own"
    )


@lru_cache(maxsize=64)
def _read(source: str) -> tuple[str, ast.Module]:
    """The text without its comments, which are for staff, and its tree."""
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            line, column = token.start
            lines[line - 1] = lines[line - 1][:column].rstrip()
    text = "\n".join(lines)
    return text, ast.parse(text)


@lru_cache(maxsize=64)
def _bound_in(source: str) -> frozenset[str]:
    return frozenset(_binds(_read(source)[1]))


def _binds(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, (ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _binds(child)


def _find(code: CodeType, tree: ast.Module) -> list[Any]:
    """The nodes from a top-level statement down to the function."""
    paths = [path for statement in tree.body for path in _paths_to(code, [statement])]
    if len(paths) > 1:
        # Of several lambdas on one line, it is the innermost whose body holds one of its instructions.
        paths = sorted((path for path in paths if _holds(path[-1].body, code)), key=len)[-1:]
    if not paths:
        raise Refused(f"holds the function `{code.co_name}`, whose text was not found. Define it in `given`")
    return paths[0]


def _paths_to(code: CodeType, path: list[Any]) -> Iterator[list[Any]]:
    node = path[-1]
    if isinstance(node, (*_FUNCTIONS, ast.Lambda)):
        first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if (getattr(node, "name", "<lambda>"), first_line) == (code.co_name, code.co_firstlineno):
            yield path
    for child in ast.iter_child_nodes(node):
        yield from _paths_to(code, [*path, child])


def _holds(body: Any, code: CodeType) -> bool:
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    return any(
        start <= (line, column) < (last_line, last_column) <= end
        for line, last_line, column, last_column in code.co_positions()
        if column is not None
    )
