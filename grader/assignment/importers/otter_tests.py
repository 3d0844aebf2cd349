"""Otter's three ways to write a test (a cell, a function, an OK dictionary), and its rule for points."""

import ast
import doctest
import re
import textwrap
from dataclasses import dataclass
from typing import Any

import yaml

from grader.assignment.importers.original import Line, OriginalQuestion, Test
from grader.submissions.sources import parse

_CONFIG = re.compile(
    r"\A.*#\s*BEGIN\s*TEST\s*CONFIG.*\n(?P<yaml>(?:.*\n)*?).*#\s*END\s*TEST\s*CONFIG.*\n?", re.IGNORECASE
)
_TEST_COMMENT = re.compile(r"\s*#+\s*(hidden\s*)?test\b", re.IGNORECASE)


@dataclass
class OtterTest:
    test: Test
    points: float | None
    success_message: str


def is_old_test_cell(text: str) -> bool:
    """Before `# BEGIN TESTS` existed, a test was known by its first line."""
    return bool(_TEST_COMMENT.match(text) or _CONFIG.match(text))


def from_cell(text: str, output: str, are_functions: bool) -> OtterTest:
    first_line = text.partition("\n")[0]
    config: dict[str, Any] = {"hidden": bool(re.match(r"\s*#.*\bhidden\b", first_line, re.IGNORECASE))}
    if block := _CONFIG.match(text):
        config |= yaml.safe_load(block["yaml"]) or {}
        text = text[block.end() :]
    elif config["hidden"] or _TEST_COMMENT.match(first_line):
        text = text.partition("\n")[2]
    config = {"failure_message": _opening_comment(text), **config}
    match parse(text).body:
        case [ast.FunctionDef() as function, *rest] if are_functions or _only_tries_it(function, rest, text):
            return _from_function(function, config)
        case nodes:
            lines = [Line(node) for node in nodes]
            for last in lines[-1:]:
                last.output = output
            return _configured(Test(lines, is_doctest=True), config)


def _only_tries_it(function: ast.FunctionDef, rest: list[ast.stmt], text: str) -> bool:
    """Otter's own examples write test functions without setting `ok_format: false`."""
    return function.name.startswith("test") and len(rest) == 1 and text.rstrip().endswith("# IGNORE")


def _opening_comment(text: str) -> str:
    """Students used to see a failing test's comments, so that is where many courses put their hints."""
    comment = re.match(r"(\s*#.*\n)*", text)
    return re.sub(r"(?m)^\s*#+ ?", "", comment[0] if comment else "").strip()


def _from_function(function: ast.FunctionDef, config: dict[str, Any]) -> OtterTest:
    """Otter fills each parameter with the student's variable of that name, so the body can stand alone."""
    parameters = [parameter.arg for parameter in function.args.args]
    function.decorator_list = []
    nodes = function.body
    if any(isinstance(node, ast.Return) for node in ast.walk(function)):
        nodes = [function, *parse(f"{function.name}({', '.join(parameters)})").body]
    if "env" in parameters:
        nodes = [_EnvironmentAsNames().visit(node) for node in nodes]
        if any(isinstance(part, ast.Name) and part.id == "env" for node in nodes for part in ast.walk(node)):
            nodes = [*parse("env = globals()").body, *nodes]
    return _configured(Test([Line(node) for node in nodes]), config)


class _EnvironmentAsNames(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Subscript(ast.Name("env"), ast.Constant(str(name)), ast.Load()) | ast.Call(
                ast.Attribute(ast.Name("env"), "get"), [ast.Constant(str(name))]
            ):
                return ast.Name(name, ast.Load())
            case ast.Compare(ast.Constant(str()) as name, [ast.In() | ast.NotIn()] as ops, [ast.Name("env")]):
                return ast.Compare(name, ops, [ast.Call(ast.Name("globals", ast.Load()), [], [])])
        return self.generic_visit(node)


def _configured(test: Test, config: dict[str, Any]) -> OtterTest:
    for line in test.lines:
        line.hidden = bool(config.get("hidden"))
    test.hint = re.sub(r"(?m)[ \t]+$", "", str(config.get("failure_message") or "")).strip()
    return OtterTest(test, config.get("points"), str(config.get("success_message") or ""))


def from_file(id: str, stored: str | dict[str, Any]) -> OriginalQuestion:
    """From a file in tests/, or the same in a notebook's metadata. The file is read, and never run."""
    if isinstance(stored, dict):
        return _from_ok_dictionary(id, stored)
    settings: dict[str, Any] = {}
    tests = []
    shared: list[ast.stmt] = []
    for node in parse(stored).body:
        match node:
            case ast.Assign([ast.Name("test" | "name" | "points" | "all_or_nothing" | "OK_FORMAT" as name)]):
                settings[name] = ast.literal_eval(node.value)
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("test_case"), _, keywords)]):
                config = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords}
                tests.append(_from_function(node, config))
            case ast.ImportFrom(module=str(module)) if module.startswith("otter"):
                pass
            case _:
                shared.append(node)
    if "test" in settings:
        return _from_ok_dictionary(id, settings["test"])
    for each in tests:
        each.test.lines[:0] = [Line(node, each.test.lines[0].hidden) for node in shared]
    return question_of(id, settings, tests)


def _from_ok_dictionary(id: str, stored: dict[str, Any]) -> OriginalQuestion:
    tests = []
    for suite in stored["suites"]:
        for case in suite["cases"]:
            code = "\n".join(textwrap.dedent(text) for text in (suite.get("setup") or "", case["code"]))
            examples = doctest.DocTestParser().get_examples(code)
            lines = [line for example in examples for line in _doctest_lines(example)]
            hint = _opening_comment(re.sub(r"(?m)^>>> ?", "", code.strip() + "\n"))
            config = {"hidden": True, "failure_message": hint, **case}
            tests.append(_configured(Test(lines, is_doctest=True), config))
    return question_of(id, stored, tests)


def _doctest_lines(example: doctest.Example) -> list[Line]:
    if example.exc_msg:
        exception = example.exc_msg.partition(":")[0].strip().rpartition(".")[2]
        body = textwrap.indent(example.source, "    ")
        code = f"try:\n{body}except {exception}:\n    pass\nelse:\n    raise AssertionError"
        return [Line(parse(code).body[0])]
    lines = [Line(node) for node in parse(example.source).body]
    for last in lines[-1:]:
        last.output = example.want.replace("<BLANKLINE>", "")
    return lines


def question_of(id: str, config: dict[str, Any], tests: list[OtterTest]) -> OriginalQuestion:
    weights = _points_of_each(config.get("points"), [each.points for each in tests])
    for each, weight in zip(tests, weights, strict=True):
        each.test.weight = weight
    question = OriginalQuestion(id, round(sum(weights), 5), [each.test for each in tests])
    question.all_or_nothing = bool(config.get("all_or_nothing"))
    if any(each.success_message for each in tests):
        question.notes.append("its success messages are left out, since a case that passes shows none")
    return question


def _points_of_each(total: Any, own: list[float | None]) -> list[float]:
    """Tests without points of their own share what is left of the question's."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise ValueError(f"`points` lists {len(total)} numbers for {len(own)} tests")
        own, total = total, None
    elif isinstance(total, dict):
        total = total.get("each", 1) * len(own)
    stated = sum(points or 0 for points in own)
    if total is None:
        total = stated or 1
    if stated > total + 1e-9:
        raise ValueError("its tests have more points than the question")
    return [(total - stated) / own.count(None) if points is None else points for points in own]
