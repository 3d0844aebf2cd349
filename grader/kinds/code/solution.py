"""The author's solution as a submission, as it stands or with something changed."""

import ast
import copy
from dataclasses import replace
from functools import cached_property

from grader.kinds.base import Reference
from grader.submissions.sources import Source, Statement, is_code, read_source
from grader.submissions.work import Work
from grader.text import decode


class Solution:
    """Down to the place where one problem ends."""

    def __init__(self, reference: Reference, problem: str) -> None:
        self.reference, self.problem = reference, problem
        name = reference.name if is_code(reference.name) else f"{reference.name}.ipynb"  # not yet saved
        self._work = Work("", {name: reference.content, **reference.modules}, [problem])
        self.unreadable = self._work.unreadable
        whole = next((each for each in self._work.sources if each.name == name), Source(name))
        self.source = replace(whole, statements=whole.statements[: whole.place_of(problem)])
        self._modules = [each for each in self._work.sources if each.name in reference.modules]

    @cached_property
    def defined(self) -> set[str]:
        """The names that students must give a value too. Those from the course's shared modules count."""
        names = set(self.source.defined)
        for statement in self.source.statements:
            for dotted, name in statement.facts.imports.items():
                found = self._work.helper(dotted)
                if found and isinstance(statement.node, ast.ImportFrom):
                    names |= found[1].defined if name == "*" else {name}
        return names

    @cached_property
    def read_by_functions(self) -> set[str]:
        """A call may set such a global name for them, though nothing else does."""
        every = [statement.facts for statement in self.source.statements]
        return {name for facts in every if facts.defines for name in facts.mentions}

    @cached_property
    def script(self) -> str:
        if self.reference.name.endswith(".py"):
            return decode(self.reference.content)
        return as_python(self.source.statements)

    def definition_of(self, name: str) -> Statement | None:
        every = [each for source in [*self._modules, self.source] for each in source.statements]
        return next(
            (each for each in reversed(every) if name in each.facts.binds and not each.facts.imports), None
        )

    def as_work(self, statements: list[Statement] | None = None) -> tuple[Work, Source]:
        """With other statements, if they are given. The problem then ends after the last of them."""
        statements = self.source.statements if statements is None else statements
        source = replace(
            self.source, statements=statements, places=self.source.places | {self.problem: len(statements)}
        )
        return self._work.with_sources([source, *self._modules]), source

    def followed_by(self, code: str) -> list[Statement]:
        return self.source.statements + read_source("the added code", code.encode()).statements


def as_python(statements: list[Statement]) -> str:
    return "\n".join(ast.unparse(statement.node) for statement in statements)


def blank_definition(node: ast.FunctionDef | ast.ClassDef) -> str:
    """A default argument may be part of the answer, so only the fact that there is one is shown."""
    if isinstance(node, ast.ClassDef):
        return f"class {node.name}:\n    ..."
    blank = copy.copy(node.args)
    blank.defaults = [ast.Constant(...) for _ in blank.defaults]
    blank.kw_defaults = [each and ast.Constant(...) for each in blank.kw_defaults]
    return f"def {node.name}({ast.unparse(blank)}):\n    ..."
