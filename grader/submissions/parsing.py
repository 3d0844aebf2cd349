"""The text of one cell as statements. A syntax error costs only the statement that has it.

IPython's own transformer turns magics into Python. The magics that hold code are then opened up, so that
their statements are like any others.
"""

import ast
import re
import shlex
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.text import shorten

MAX_SYNTAX_ERRORS = 40  # in one cell or script
PARSER = threading.RLock()  # neither `ast` nor `warnings` is safe across threads

_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LOOKS_LIKE_IPYTHON = re.compile(
    r"^[ \t]*+([%!?]|>>> )|\?[ \t]*+$|=[ \t]*+[%!]|\A\n*+[ \t]++\S", re.MULTILINE
)
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+%%(\w+)(.*)")  # Colab allows comments above it
_TIMED = re.compile(r"(^[ \t]*|=[ \t]*)%time[ \t]+", re.MULTILINE)
_WITHOUT_ITS_SIGN = re.compile(
    r"\A(\s*)(?=(pip|conda|cd|ls|mkdir|matplotlib|pylab|run|time|load_ext) +[\w./~-].*\s*\Z)"
)
_RUNS_ITS_BODY = {"time", "capture", "prun"}
_PYLAB = "import numpy, matplotlib; import numpy as np, matplotlib.pyplot as plt; from pylab import *"


class Unparsed(NamedTuple):
    line: int
    text: str
    message: str


class EndOfQuestion(NamedTuple):
    id: str


class WritesFile(NamedTuple):
    name: str
    text: str
    appends: bool
    node: ast.stmt


class RunsScript(NamedTuple):
    name: str


class DrawsInline(NamedTuple):
    node: ast.stmt


class Unread(NamedTuple):
    """There were too many syntax errors to go on."""


Part = ast.stmt | Unparsed | EndOfQuestion | WritesFile | RunsScript | DrawsInline | Unread


def parse(text: str) -> ast.Module:
    with PARSER, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (RecursionError, MemoryError, ValueError) as error:
            raise SyntaxError(str(error) or "the code is nested too deeply") from None


@lru_cache(maxsize=512)
def parts_of(text: str, offset: int = 0) -> tuple[Part, ...]:
    """`text` starts `offset` lines into its place. Classmates share most cells, and so share these nodes."""
    if magic := _CELL_MAGIC.match(text):
        line = offset + text.count("\n", 0, magic.end()) + 1
        return tuple(_cell_magic(magic[1], magic[2], text[magic.end() + 1 :], line))
    try:
        found: list[Part] = list(parse("\n" * offset + text).body)
    except SyntaxError:
        found = list(_salvage([""] * offset + _without_magics(text).split("\n")))
    return tuple(part for each in found for part in (_opened(each) if isinstance(each, ast.stmt) else [each]))


def _cell_magic(name: str, arguments: str, body: str, line: int) -> Iterator[Part]:
    words = _words(arguments.partition("#")[0])
    if name in _RUNS_ITS_BODY:
        yield from parts_of(re.sub(r"\A(\s*%%(time|capture)\b.*)+", _as_blank_lines, body), line)
    elif name == "problem" and words:
        yield EndOfQuestion(words[0])
    elif name in ("writefile", "file") and words:
        appends, text = "-a" in words or "--append" in words, body.removesuffix("\n") + "\n"
        call = f"get_ipython().write_file({words[-1]!r}, {text!r}, {'a' if appends else 'w'!r})"
        yield WritesFile(words[-1], text, appends, parse("\n" * (line - 1) + call).body[0])


def _line_magic(name: str, arguments: str, line: int) -> Iterator[Part]:
    if name in _RUNS_ITS_BODY:
        yield from parts_of(arguments, line - 1)
    elif name == "pylab":
        yield from parts_of(_PYLAB, line - 1)
    elif name == "run":
        yield from (RunsScript(word) for word in [w for w in _words(arguments) if w[:1] != "-"][:1])
    elif name in ("env", "set_env", "mkdir", "matplotlib"):
        node = parse("\n" * (line - 1) + f"get_ipython().run_line_magic({name!r}, {arguments!r})").body[0]
        yield DrawsInline(node) if name == "matplotlib" else node


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError:  # a quote is not closed
        return arguments.split()


def _as_blank_lines(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _without_magics(text: str) -> str:
    text = _WITHOUT_ITS_SIGN.sub(r"\1%", text)
    # IPython takes time that grows with the square of the number of magics.
    if not 0 < len(_LOOKS_LIKE_IPYTHON.findall(text)) <= 200:
        return text
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with PARSER, warnings.catch_warnings(action="ignore"):
            return "\n" * blank_lines + TransformerManager().transform_cell(_TIMED.sub(r"\1", text))
    except Exception:  # what it cannot tokenize is reported as a syntax error next
        return text


def _salvage(lines: list[str]) -> Iterator[Part]:
    """Parse around the broken statements."""
    starts = [
        number
        for number, line in enumerate(lines)
        if _STARTS_STATEMENT.match(line) and not (number and lines[number - 1].startswith("@"))
    ]
    start, stop, error = 0, len(lines), None
    for _ in range(3 * MAX_SYNTAX_ERRORS):
        try:
            yield from parse("\n" * start + "\n".join(lines[start:stop])).body
        except SyntaxError as found:  # try again without the statement that the error is in
            error, limit = found, min(found.lineno or stop, stop)
            stop = max([start, *(number for number in starts if number < limit)])
            continue
        if error is None:
            return
        start = next((number for number in starts if number > stop), len(lines))
        line = min(error.lineno or 0, start) or stop + 1
        yield Unparsed(line, "\n".join(lines[stop:start]), _syntax_message(error))
        stop, error = len(lines), None
    yield Unread()


def _syntax_message(error: SyntaxError) -> str:
    if "Missing parentheses in call" in error.msg or re.match(r"\s*except \w+, \w+:", error.text or ""):
        return "this is Python 2, and the course uses Python 3: " + error.msg
    return shorten(error.msg)


def _opened(node: ast.stmt) -> Iterator[Part]:
    """One statement as the parts that can each fail alone."""
    match node:
        case ast.Import(names=[_, _, *_]) | ast.ImportFrom(names=[_, _, *_]):
            for alias in node.names:
                yield from _opened(type(node)(**{**vars(node), "names": [alias]}))
        case ast.ImportFrom(module, names, level) if level:  # the student's modules are found by name
            yield ast.copy_location(ast.ImportFrom(module, names, 0) if module else ast.Import(names), node)
        case ast.ImportFrom(module="__future__"):
            pass
        case ast.ImportFrom("google.colab", names):  # only here: inside `try`, it fails as it does in Jupyter
            yield ast.copy_location(ast.ImportFrom("grader.sandbox.child.colab", names, 0), node)
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments)):
            match method, [each.value if isinstance(each, ast.Constant) else None for each in arguments]:
                case "run_cell_magic", [str(name), str(line), str(body)]:
                    yield from _cell_magic(name, line, body, max(node.lineno - 1, 1))
                case "run_line_magic", [str(name), str(line)]:
                    yield from _line_magic(name, line, node.lineno)
                case "system", [str(line)] if line.startswith("mkdir "):
                    yield node
                case "magic", [str(line)]:
                    yield from _line_magic(*line.partition(" ")[::2], node.lineno)
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), body, []):
            for part in (part for inner in body for part in _opened(inner)):  # each under the same guard
                yield (
                    ast.copy_location(ast.If(node.test, [part], []), part)
                    if isinstance(part, ast.stmt)
                    else part
                )
        case ast.Expr(value) | ast.Assign(value=value) | ast.Assert(value) if ids := _checked_in(value):
            yield from map(EndOfQuestion, ids)
            match node:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name("grader")))):
                    pass
                case _:  # it may be the student's own object that has a `check` method
                    yield node
        case _:
            yield node


def _checked_in(value: ast.expr) -> list[str]:
    """The ids in `grader.check("ID")`, whatever `grader` is called, and even inside `print(...)`."""
    match value:
        case ast.Call(
            ast.Attribute(attr="check") | ast.Name("check"), [ast.Constant(str(id)) | ast.Name(id), *_]
        ):
            return [id.removeprefix("tests/").removesuffix(".py")]
        case ast.Call(ast.Name("print" | "display"), arguments):
            return [id for argument in arguments for id in _checked_in(argument)]
    return []
