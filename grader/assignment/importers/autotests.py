"""nbgrader's `### AUTOTEST` lines, which stand for the asserts that the course's templates make."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from grader.assignment.importers.forms import Scope
from grader.assignment.importers.kernel import Kernel
from grader.assignment.importers.names import needed_from
from grader.assignment.importers.original import Line
from grader.assignment.importers.steps import steps_of
from grader.submissions.sources import parse
from grader.text import digest

DIRECTIVE = re.compile(r"^([ \t]*)#(.*?)AUTOTEST(.*)", re.MULTILINE)
_CALL = "__autotest__"


def checked(templates: dict[str, Any]) -> dict[str, Any]:
    """Raises KeyError if something is missing."""
    for name in {"dispatch", "normalize", "check"} - templates.keys():
        raise KeyError(name)
    for test in templates["templates"]["default"]:
        for name in {"test", "fail"} - test.keys():
            raise KeyError(name)
    return templates


def as_calls(code: str) -> str:
    """Each directive is a comment. As a call, it keeps its place among the statements."""

    def call(match: re.Match[str]) -> str:
        snippets = [snippet.strip() for snippet in match[3].split(";") if snippet.strip()]
        return f"{match[1]}{_CALL}({snippets!r}, {'HASHED' in match[2]})"

    return DIRECTIVE.sub(call, code)


def snippets_in(node: ast.stmt) -> str:
    """The code that a directive tests. Empty for any other statement."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [snippets, _])) if name == _CALL:
            return "\n".join(ast.literal_eval(snippets))
    return ""


def expanded(lines: list[Line], templates: dict[str, Any], kernel: Kernel, scope: Scope) -> list[Line]:
    """As nbgrader does, this takes the expected values from the solved notebook."""
    done: list[Line] = []
    setup = templates.get("setup") or ""
    for line in lines:
        match line.node:
            case ast.Expr(ast.Call(ast.Name(name), [snippets, hashed])) if name == _CALL:
                written = [each for each in lines[: lines.index(line)] if not snippets_in(each.node)]
                before = [step.node for step in steps_of(written, scope.names)]
                asserts = [setup]
                for snippet in ast.literal_eval(snippets):
                    salt = digest(snippet)[:6] if ast.literal_eval(hashed) else None
                    imports = scope.names.imports_for(needed_from(parse(snippet).body), given=())
                    first = "\n".join([setup, *imports, scope.code(before)])
                    asserts += _asserts(snippet, salt, templates, kernel, first)
                done += [Line(node, line.hidden) for node in parse("\n".join(asserts)).body]
            case _:
                done.append(line)
    return done


def _asserts(
    snippet: str, salt: str | None, templates: dict[str, Any], kernel: Kernel, before: str
) -> Iterator[str]:
    def shown(template: str, snippet: str) -> str:
        return kernel.ask(f"{before}\n{_filled(template, snippet=snippet)}").shown

    kind = re.sub(r"<class '(.*)'>", r"\1", shown(templates["dispatch"], snippet))
    for test in templates["templates"].get(kind, templates["templates"]["default"]):
        code = _filled(templates["normalize"], snippet=_filled(test["test"], snippet=snippet))
        if salt:
            code = _filled(templates["hash"], snippet=code, salt=salt)
        message = _filled(test["fail"], snippet=snippet).replace('"', '\\"')
        value = shown("{{snippet}}", code)[1:-1].replace('"', '\\"')
        yield _filled(templates["check"], snippet=code, value=value, message=message)


def _filled(template: str, **values: str) -> str:
    from jinja2.sandbox import SandboxedEnvironment

    return SandboxedEnvironment().from_string(template).render(values)
