"""Rules on how an answer is written: required and forbidden library calls, recursion and loops."""

import ast
from collections.abc import Iterable
from itertools import takewhile

from grader.kinds.code.evidence import Sight, Trace
from grader.kinds.code.key import Key
from grader.submissions.sources import Source, Statement
from grader.submissions.work import Work

_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def question_start(source: Source, problem: str, names: Iterable[str], at: int) -> int:
    """Where the previous question ends. Checks that stand together after the answer do not count."""
    answered = max((position for position in source.flow.changers(names) if position < at), default=at)
    return max((end for id, end in source.places.items() if id != problem and end <= answered), default=0)


def _answers_to_earlier_questions(work: Work, sight: Sight) -> set[Statement]:
    """With no checks to tell the questions apart, a rule must still not reach an earlier one's variable."""
    key, source, at = sight
    if question_start(source, key.id, key.names, at):
        return set()
    earlier = takewhile(lambda id: id != key.id, work.graded_names)
    names = {name for id in earlier for name in work.graded_names[id]} - {*key.names, *source.functions}
    own = {source.statements[n] for n in source.flow.changers(key.names)}
    return {each for each in source.makers(names, at) if not each.facts.defines} - own


def forbidden_call(key: Key, called: set[str]) -> str:
    names = [name for target, name in key.forbid.items() if target in called]
    return f"calls {names[0]}, which this problem forbids" if names else ""


def unmet_requirement(key: Key, called: set[str]) -> str:
    names = [name for target, name in key.require.items() if target not in called]
    return f"the result is right, but this problem asks you to use {names[0]}" if names else ""


def calls_at_top_level(work: Work, sight: Sight, trace: Trace) -> set[str]:
    """The watched calls that made a graded variable, within its own question.

    A statement that only may have changed the variable counts for the student, and never against.
    """
    key, source, at = sight
    if not (key.require or key.forbid) or not (variables := set(key.names) - source.functions):
        return set()
    start = question_start(source, key.id, variables, at)
    plainly = [
        source.statements[position] for position in source.flow.makers(variables, at) if position >= start
    ]
    involved = variables.union(*(statement.facts.mentions for statement in plainly))
    involved -= {name for statement in source.statements for name in statement.facts.imports.values()}
    perhaps = [
        each
        for each in source.statements[start:at]
        if involved & each.facts.mentions and not each.facts.binds
    ]
    own = set(plainly) - _answers_to_earlier_questions(work, sight)
    return {
        call
        for rules, statements in ((key.require, {*plainly, *perhaps}), (key.forbid, own))
        for statement in statements
        if statement in trace.statements
        for call in rules.keys() & trace.statements[statement].calls
    }


def wrong_form(work: Work, sight: Sight) -> str:
    key, source, at = sight
    if not key.form:
        return ""
    start = question_start(source, key.id, key.names, at)
    others = _answers_to_earlier_questions(work, sight)
    statements = [
        source.statements[n]
        for n in source.flow.makers(key.names, at)
        if (n >= start and source.statements[n] not in others) or source.statements[n].facts.defines
    ]
    imported = {
        name for each in statements for name in (*each.facts.imports.values(), *each.facts.attributes)
    }
    statements += [
        each for helper in work.sources if helper is not source for each in helper.makers(imported)
    ]
    if "no_loops" in key.form and any(
        isinstance(n, _LOOPS) for each in statements for n in ast.walk(each.node)
    ):
        return "uses a loop or a comprehension, and this problem asks for neither"
    if "recursive" in key.form and not _is_recursive(statements):
        return "this problem asks for a recursive function: one that calls itself"
    return ""


def _is_recursive(statements: list[Statement]) -> bool:
    """Whether a function can come to call itself. It may be a helper, an inner function or a method."""
    uses: dict[str, set[str]] = {}
    for node in (node for statement in statements for node in ast.walk(statement.node)):
        match node:
            case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                uses.setdefault(name, set()).update(_functions_used_in(node))
    for name, reached in uses.items():
        for _ in uses:
            reached = reached.union(*(uses.get(other, ()) for other in reached))
        if name in reached:
            return True
    return False


def _functions_used_in(definition: ast.AST) -> set[str]:
    """Those that it calls, or hands to another call as `map` takes one."""
    calls = [node for node in ast.walk(definition) if isinstance(node, ast.Call)]
    inner = {node.name for node in ast.walk(definition) if isinstance(node, ast.FunctionDef)}
    is_method = isinstance(definition, ast.FunctionDef) and [a.arg for a in definition.args.args[:1]] == [
        "self"
    ]
    names = {node.id for call in calls for node in [call.func, *call.args] if isinstance(node, ast.Name)}
    methods = {call.func.attr for call in calls if isinstance(call.func, ast.Attribute) and is_method}
    local = {
        node.id
        for node in ast.walk(definition)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    return (names - (local - inner if isinstance(definition, ast.FunctionDef) else set())) | methods
