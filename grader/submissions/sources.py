"""Scripts and notebooks as top-level statements. A syntax error costs only the statement that has it."""

import ast
import json
import re
import threading
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

import msgspec

from grader.records import Line
from grader.submissions.facts import Facts, is_placeholder, study
from grader.text import decode, shorten

MAX_CODE = 500_000  # characters in one submission, saved outputs aside
MAX_STATEMENTS = 3_000  # at the top level of one file
MAX_SYNTAX_ERRORS = 40  # in one file

_CODE_FILE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LOOKS_LIKE_IPYTHON = re.compile(
    r"^[ \t]*+([%!?]|>>> )|\?[ \t]*+$|=[ \t]*+[%!]|\A\n*+[ \t]++\S", re.MULTILINE
)
_TIMED = re.compile(r"(^[ \t]*|=[ \t]*)%time[ \t]+", re.MULTILINE)
_RUNS_ITS_BODY = {"time", "capture", "prun"}
_PARSER = threading.Lock()  # neither `ast` nor `warnings` is safe across threads


class NotCode(Exception):
    """The file is not a script or a notebook. The message is for its student."""


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    place: str  # "hw.py" or "hw.ipynb, cell 3"; also the file name that its code is compiled with
    lines: list[str]  # of that place

    @property
    def where(self) -> str:
        return f"{self.place}, line {self.node.lineno}"

    @property
    def text(self) -> str:
        first = min(part.lineno for part in [self.node, *getattr(self.node, "decorator_list", [])])
        lines = self.lines[first - 1 : self.node.end_lineno]
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())] if lines else ""
        return "\n".join(line.removeprefix(indent) for line in lines)

    @cached_property
    def facts(self) -> Facts:
        return study(self.node)


@dataclass
class Broken:
    where: str
    text: str
    message: str


@dataclass(eq=False)
class Source:
    name: str
    statements: list[Statement] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    markdown: list[tuple[str, str]] = field(default_factory=list)
    places: dict[str, list[str]] = field(default_factory=dict)
    written: dict[str, bytes] = field(default_factory=dict)  # by %%writefile

    @cached_property
    def defined(self) -> set[str]:
        """The names that the file's own code gives a value, placeholders aside."""
        every = [statement.facts for statement in self.statements if not is_placeholder(statement.node)]
        return {name for facts in every for name in facts.binds - {*facts.imports.values()} | facts.rebinds}

    @cached_property
    def functions(self) -> set[str]:
        """Classes included."""
        return {s.node.name for s in self.statements if isinstance(s.node, (ast.FunctionDef, ast.ClassDef))}

    def line(self, place: str, number: int) -> Line | None:
        lines = self.places.get(place, [])
        if not 0 < number <= len(lines):
            return None
        return Line(shorten(f"{place}, line {number}"), shorten(lines[number - 1].strip()))


class _Cell(msgspec.Struct):
    cell_type: str = "code"
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def is_code(name: str) -> bool:
    return _CODE_FILE.search(name) is not None


def parse(text: str) -> ast.Module:
    with _PARSER, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (RecursionError, MemoryError, ValueError) as error:
            raise SyntaxError(str(error) or "the code is nested too deeply") from None


def compile_statement(statement: Statement) -> object:
    """Annotations are left unevaluated, so that a hint alone never breaks a definition."""
    import __future__

    module = ast.Module([statement.node], [])
    with _PARSER, warnings.catch_warnings(action="ignore"):
        return compile(module, statement.place, "exec", __future__.annotations.compiler_flag, True)


def read_source(name: str, data: bytes, room: int = MAX_CODE) -> Source:
    source = Source(name)
    start = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if start.startswith(b"<"):
        raise NotCode("is a web page, not code. Download the file itself (.ipynb or .py)")
    is_notebook = start.startswith(b"{") and (".ipynb" in name.lower() or b'"cells"' in data)
    cells = _cells(name, data) if is_notebook else [(name, "code", decode(data))]
    if sum(len(text) for _, kind, text in cells if kind == "code") > room:
        raise NotCode(f"takes the submission past {MAX_CODE:,} characters of code")
    for place, kind, text in cells:
        if kind != "code":
            source.markdown.append((place, text))
        elif "\0" in text:
            raise NotCode("is not UTF-8 text. Save it as UTF-8")
        else:
            source.places[place] = text.split("\n")
            _add_code(source, place, text, 0)
    if len(source.statements) > MAX_STATEMENTS:
        raise NotCode(f"has over {MAX_STATEMENTS:,} top-level statements")
    return source


def _cells(name: str, data: bytes) -> list[tuple[str, str, str]]:
    try:
        try:
            notebook = msgspec.json.decode(data, type=_Notebook)  # skips saved outputs unparsed
        except ValueError:  # Jupyter also opens what strict JSON forbids, such as NaN
            notebook = msgspec.convert(json.loads(decode(data)), _Notebook)
    except (ValueError, RecursionError):
        raise NotCode("is not a whole notebook: it is cut short or damaged. Save it again") from None
    return [
        (
            f"{name}, cell {number}",
            cell.cell_type,
            decode("".join(cell.source or "").encode(errors="replace")),
        )
        for number, cell in enumerate(notebook.cells, 1)
    ]


def _add_code(source: Source, place: str, text: str, offset: int) -> None:
    """Add the statements of `text`, which starts `offset` lines into its place."""
    if magic := re.match(r"(\s*)%%(\w+)(.*)", text):
        body = text[magic.end() :]
        if magic[2] in _RUNS_ITS_BODY:
            _add_code(source, place, re.sub(r"\A(\s*%%.*)+", _blank, text), offset)
        elif magic[2] == "writefile" and magic[3].split():
            source.written[PurePosixPath(magic[3].split()[-1]).name] = body[1:].encode()
        return
    try:
        nodes = parse("\n" * offset + text).body
    except SyntaxError:
        nodes = _salvage(source, place, [""] * offset + _without_magics(text).split("\n"))
    for node in nodes:
        _add_statement(source, place, node)


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _without_magics(text: str) -> str:
    # IPython takes time that grows with the square of the number of magics.
    if not 0 < len(_LOOKS_LIKE_IPYTHON.findall(text)) <= 200:
        return text
    from IPython.core.inputtransformer2 import TransformerManager

    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
    try:
        with _PARSER, warnings.catch_warnings(action="ignore"):
            return "\n" * blank_lines + TransformerManager().transform_cell(_TIMED.sub(r"\1", text))
    except Exception:  # what it cannot tokenize is reported as a syntax error next
        return text


def _salvage(source: Source, place: str, lines: list[str]) -> list[ast.stmt]:
    """Parse around the broken statements, recording each."""
    starts = [
        number
        for number, line in enumerate(lines)
        if _STARTS_STATEMENT.match(line) and not (number and lines[number - 1].startswith("@"))
    ]
    nodes: list[ast.stmt] = []
    start, stop, error = 0, len(lines), None
    for _ in range(3 * (MAX_SYNTAX_ERRORS - len(source.broken))):
        try:
            nodes += parse("\n" * start + "\n".join(lines[start:stop])).body
        except SyntaxError as found:  # try again without the statement that the error is in
            error, limit = found, min(found.lineno or stop, stop)
            stop = max([start, *(number for number in starts if number < limit)])
            continue
        if error is None:
            break
        start = next((number for number in starts if number > stop), len(lines))
        where = f"{place}, line {min(error.lineno or 0, start) or stop + 1}"
        source.broken.append(Broken(where, "\n".join(lines[stop:start]), _syntax_message(error)))
        stop, error = len(lines), None
    return nodes


def _syntax_message(error: SyntaxError) -> str:
    if "Missing parentheses in call" in error.msg or re.match(r"\s*except \w+, \w+:", error.text or ""):
        return "this is Python 2, and the course uses Python 3: " + error.msg
    return shorten(error.msg)


def _add_statement(source: Source, place: str, node: ast.stmt) -> None:
    match node:
        case ast.Import(names=[_, _, *_]) | ast.ImportFrom(names=[_, _, *_]):  # each may fail alone
            for alias in node.names:
                _add_statement(source, place, type(node)(**{**vars(node), "names": [alias]}))
        case ast.ImportFrom(module, names, level) if level:  # the student's modules are found by name
            absolute = ast.ImportFrom(module, names, 0) if module else ast.Import(names)
            _add_statement(source, place, ast.copy_location(absolute, node))
        case ast.ImportFrom(module="__future__" | "grader") | ast.Import(names=[ast.alias("grader")]):
            pass
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("grader"), "check"))):
            pass
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))), arguments)):
            _add_code(source, place, _code_in_magic(arguments), node.lineno - 1)
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), body, []):
            for inner in body:  # one by one, each under the same guard
                guarded = ast.copy_location(ast.If(node.test, [inner], []), inner)
                source.statements.append(Statement(guarded, place, source.places[place]))
        case _:
            source.statements.append(Statement(node, place, source.places[place]))


def _code_in_magic(arguments: list[ast.expr]) -> str:
    match [argument.value if isinstance(argument, ast.Constant) else None for argument in arguments]:
        case [str(magic), *_, str(code)] if magic in _RUNS_ITS_BODY:
            return code
        case ["run", str(path)] if (stem := PurePosixPath(path.strip("'\" ")).stem).isidentifier():
            return f"from {stem} import *"
    return ""
