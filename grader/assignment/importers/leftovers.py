"""What nbgrader's test cells leave behind. They are ordinary cells, so later code may use what they set.

A case leaves no trace. So a later case repeats the imports, functions and hidden lines that it needs,
and the visible lines that later code relies on stay in the notebook as a cell of their own.
"""

import ast
import re
from dataclasses import dataclass, field

from grader.assignment.importers import autotests
from grader.assignment.importers.forms import Scope
from grader.assignment.importers.names import mentions, needed_from
from grader.assignment.importers.original import Line
from grader.assignment.importers.steps import TestStatement
from grader.submissions.facts import study


@dataclass
class Leftovers:
    imports: set[str] = field(default_factory=set)  # the names that tests have imported
    steps: list[TestStatement] = field(default_factory=list)  # their functions and hidden lines

    def add(self, setup: list[TestStatement]) -> None:
        self.forget(bound_by([step.node for step in setup]))
        self.steps += [step for step in setup if step.hidden or isinstance(step.node, ast.FunctionDef)]

    def forget(self, names: set[str]) -> None:
        """For names that have been set again."""
        self.steps = [step for step in self.steps if not study(step.node).binds & names]

    def needed_by(self, lines: list[Line]) -> list[Line]:
        nodes = [line.node for line in lines]
        in_directives = set(re.findall(r"\w+", "\n".join(map(autotests.snippets_in, nodes))))
        is_hidden = all(line.hidden for line in lines)
        needed: list[Line] = []
        for step in reversed(self.steps):
            if study(step.node).binds & (needed_from([*(n.node for n in needed), *nodes]) | in_directives):
                needed.insert(0, Line(step.node, step.hidden or is_hidden))
        return needed


@dataclass
class Later:
    """The names that the rest of the notebook reads before it sets them."""

    anywhere: set[str]
    in_cells: set[str]  # as opposed to tests


def bound_by(nodes: list[ast.stmt]) -> set[str]:
    return {name for node in nodes for name in study(node).binds}


def code_to_keep(visible: list[ast.stmt], later: Later, scope: Scope, notebook: dict[str, object]) -> str:
    """The test's visible setup, if it sets or may change something that is used later."""
    touched = bound_by(visible) | {name for node in visible for name in mentions(node)}
    # Calling a function does not change it, and later tests bring along the functions that they need.
    functions = {name for name, value in notebook.items() if callable(value)}
    functions |= {node.name for node in visible if isinstance(node, ast.FunctionDef)} - later.in_cells
    matters = (touched - functions) & scope.names.bound & later.anywhere
    imports = scope.names.imports_for((scope.own_imports & later.in_cells) - notebook.keys(), given=())
    return "\n".join([*imports, scope.code(visible, given=())] if matters else imports)
