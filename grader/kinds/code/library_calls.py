"""Required and forbidden library calls. At top level they count only where they make a graded variable."""

import ast
from collections.abc import Iterator

from grader.kinds.code.key import Key
from grader.kinds.code.running import Run
from grader.submissions.sources import Statement


def broken_rule(key: Key, called: set[str]) -> str:
    names = [name for target, name in key.forbid.items() if target in called]
    return f"calls {names[0]}, which this problem forbids" if names else ""


def unmet_requirement(key: Key, called: set[str]) -> str:
    names = [name for target, name in key.require.items() if target not in called]
    return f"the result is right, but this problem asks you to use {names[0]}" if names else ""


def calls_at_top_level(key: Key, run: Run) -> list[str]:
    """A statement that only may have changed the variable counts for the student, and never against."""
    if not (key.require or key.forbid) or not run.sources[key.id]:
        return []
    source = run.sources[key.id][0]
    return sorted(
        {
            call
            for rules, in_doubt in ((key.require, True), (key.forbid, False))
            for statement in _makers(source.statements, set(key.names) - source.functions, in_doubt)
            if statement in run.statements
            for call in rules.keys() & run.statements[statement].calls
        }
    )


def _makers(statements: list[Statement], wanted: set[str], in_doubt: bool) -> Iterator[Statement]:
    for statement in reversed(statements):
        facts = statement.facts
        in_place = any(
            isinstance(node, ast.keyword) and node.arg == "inplace" for node in ast.walk(statement.node)
        )
        edits = facts.mentions if in_doubt or in_place else facts.stored_into
        if wanted & facts.binds or (wanted & edits and not facts.inert):
            yield statement
            replaced = facts.binds if isinstance(statement.node, ast.Assign) or facts.imports else set()
            wanted = wanted - replaced | facts.mentions
