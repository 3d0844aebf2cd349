"""Seeing from the syntax that a file's functions leave no trace, so that problems can share a process.

Only what is known to keep no state is accepted. Any other file gets a process for each problem.
"""

import ast
import re
from collections.abc import Iterable

from grader.submissions.facts import Facts
from grader.submissions.sources import Statement

_MODULES = re.compile(
    r"(numpy|pandas|math|itertools|collections|operator|statistics|fractions|string|re|typing|copy|random"
    r"|scipy\.(spatial|linalg|stats|special)|sklearn\.(cluster|metrics|linear_model|preprocessing))\b"
)
# The ways in which those modules change a setting, write a file or draw. Random generators are seeded afresh.
_TRACES = re.compile(
    r"_|set(?!diff|xor|_index|_axis|default$)|reset_option|options?$|api$|core$|lib$|ctypes|testing|memmap|io$"
    r"|save|dump|tofile|read_|load|plot|hist$|boxplot|style$|eval$|register|Excel|HDF|.*printoptions|errstate"
    r"|to_(?!numpy|list|dict|frame|datetime|numeric|timedelta|period|series|records)|\*"
)
_REACH_OUTSIDE = {
    *("open", "exec", "eval", "compile", "globals", "locals", "vars", "getattr", "setattr", "delattr"),
    *("input", "help", "breakpoint", "__import__", "__builtins__"),
}


def is_stateless(statements: list[Statement]) -> bool:
    if not all(s.facts.inert and not isinstance(s.node, (ast.ClassDef, ast.Try, ast.If)) for s in statements):
        return False
    every = [statement.facts for statement in statements]
    if any(facts.defines and facts.imports for facts in every):
        return False
    imported = [(name, dotted) for facts in every for dotted, name in facts.imports.items()]
    unsafe = {
        name for name, dotted in imported if not _MODULES.match(dotted) or _any_trace(dotted.split(".")[1:])
    }
    return "*" not in unsafe and all(
        unsafe.isdisjoint(each.mentions) and leaves_no_trace(each) for each in every
    )


def imports_nothing_stateful(facts: Facts) -> bool:
    return all(map(_MODULES.match, facts.imports))


def leaves_no_trace(facts: Facts) -> bool:
    """Provided that the modules that it mentions keep no state."""
    if facts.rebinds or facts.stored_into or facts.sets_attributes:
        return False
    return _REACH_OUTSIDE.isdisjoint(facts.mentions) and not _any_trace(facts.attributes)


def _any_trace(attributes: Iterable[str]) -> bool:
    return any(map(_TRACES.match, attributes))
