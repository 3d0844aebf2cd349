"""A script or a notebook as top-level statements, with the place where each question ends."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from types import CodeType

from grader.records import Line
from grader.submissions import parsing
from grader.submissions.cells import Cell, NotCode, read_cells
from grader.submissions.facts import Facts, is_placeholder, study
from grader.submissions.flow import Flow
from grader.submissions.parsing import parse
from grader.text import digest, shorten

__all__ = [
    "Broken",
    "Cell",
    "NotCode",
    "Source",
    "Statement",
    "compile_statement",
    "is_code",
    "parse",
    "read_source",
]

MAX_CODE = 500_000  # characters in one submission, saved outputs aside
MAX_STATEMENTS = 3_000  # at the top level of one file

_CODE_FILE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)
_OTTER_QUESTION = re.compile(r"BEGIN QUESTION\b.*?^[# ]*name: *[\"']?([\w.-]+)", re.DOTALL | re.MULTILINE)
_OTTER_TESTS = re.compile(
    r"\s*(```\w*\s*)?(#+ *BEGIN TESTS|#+ *(HIDDEN )?TEST *#*$)", re.IGNORECASE | re.MULTILINE
)
# Annotations are left unevaluated, so that a hint alone never breaks a definition.
_FLAGS = __import__("__future__").annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    cell: Cell
    ends_cell: bool = False

    @property
    def place(self) -> str:
        return self.cell.place

    @property
    def where(self) -> str:
        return f"{self.place}, line {self.node.lineno}"

    @property
    def first_line(self) -> int:
        return min(part.lineno for part in [self.node, *getattr(self.node, "decorator_list", [])])

    @property
    def text(self) -> str:
        lines = self.cell.lines[self.first_line - 1 : self.node.end_lineno]
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())] if lines else ""
        return "\n".join(line.removeprefix(indent) for line in lines)

    @cached_property
    def facts(self) -> Facts:
        return study(self.node)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for the same code, whatever its spacing and comments."""
        return digest(ast.dump(self.node))[:12]


@dataclass
class Broken:
    where: str
    text: str
    message: str

    @property
    def explanation(self) -> str:
        return f"{shorten(self.where)} has a syntax error, and was left out: {self.message}."


@dataclass(eq=False)
class Source:
    name: str
    cells: list[Cell] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)  # by problem: how many statements come before
    written: dict[str, bytes] = field(default_factory=dict)  # by %%writefile
    made_of: set[str] = field(default_factory=set)  # its own name, and those of the scripts that it runs
    is_whole: bool = True  # false if there were too many syntax errors to read it all

    @property
    def markdown(self) -> list[tuple[str, str]]:
        return [(cell.place, cell.text) for cell in self.cells if cell.kind != "code"]

    @cached_property
    def defined(self) -> set[str]:
        """The names that the file's own code gives a value, placeholders aside."""
        every = [statement.facts for statement in self.statements if not is_placeholder(statement.node)]
        return {name for facts in every for name in facts.binds - {*facts.imports.values()} | facts.rebinds}

    @cached_property
    def functions(self) -> set[str]:
        """Classes included."""
        return {s.node.name for s in self.statements if isinstance(s.node, (ast.FunctionDef, ast.ClassDef))}

    @cached_property
    def flow(self) -> Flow:
        return Flow([statement.facts for statement in self.statements])

    def place_of(self, problem: str) -> int:
        return self.places.get(problem, len(self.statements))

    def makers(self, names: Iterable[str], end: int | None = None) -> list[Statement]:
        """The statements that plainly make `names`, among the first `end`."""
        return [self.statements[position] for position in self.flow.makers(names, end)]


def line_in(cell: Cell, number: int) -> Line | None:
    if not 0 < number <= len(cell.lines):
        return None
    return Line(shorten(f"{cell.place}, line {number}"), shorten(cell.lines[number - 1].strip()))


def is_code(name: str) -> bool:
    return _CODE_FILE.search(name) is not None


def compile_statement(statement: Statement) -> CodeType:
    return compile_node(statement.node, statement.place)


@lru_cache(maxsize=2048)
def compile_node(node: ast.stmt, file: str, for_its_value: bool = False) -> CodeType:
    tree = (
        ast.Expression(node.value) if for_its_value and isinstance(node, ast.Expr) else ast.Module([node], [])
    )
    with parsing.PARSER, warnings.catch_warnings(action="ignore"):
        return compile(tree, file, "exec" if isinstance(tree, ast.Module) else "eval", _FLAGS, True)


def read_source(
    name: str, data: bytes, room: int = MAX_CODE, beside: Mapping[str, bytes] | None = None
) -> Source:
    """`beside` holds the files that `%run` may name."""
    reader = _Reader(Source(name, read_cells(name, data), made_of={name}), room, beside or {})
    reader.add(reader.source.cells)
    return reader.source


class _Reader:
    def __init__(self, source: Source, room: int, beside: Mapping[str, bytes]) -> None:
        self.source, self.room, self.beside = source, room, beside
        self.running = [source.name]

    def add(self, cells: list[Cell]) -> None:
        self.room -= sum(len(cell.text) for cell in cells if cell.kind == "code")
        if self.room < 0:
            raise NotCode(f"takes the submission past {MAX_CODE:,} characters of code")
        statements, places, question = self.source.statements, self.source.places, ""
        for cell in cells:
            if cell.in_notebook:
                question = self.note_other_tools(cell, question)
            if cell.kind != "code" or "otter_ignore" in str(cell.setting("tags")):
                continue
            before = len(statements)
            for part in parsing.parts_of(cell.text, cell.offset):
                self.add_part(part, cell)
            if len(statements) > MAX_STATEMENTS:
                raise NotCode(f"has over {MAX_STATEMENTS:,} top-level statements")
            if statements[before:] and len(self.running) == 1 and (cell.in_notebook or cell is not cells[-1]):
                statements[-1].ends_cell = True
            if isinstance(tests := cell.setting("otter", "tests"), list):
                places.update({str(id): len(statements) for id in tests})

    def note_other_tools(self, cell: Cell, question: str) -> str:
        """In nbgrader's notebooks and Otter's sources, a question ends where its tests begin.

        Gives the Otter question whose tests are still to come.
        """
        here = len(self.source.statements)
        if isinstance(id := cell.setting("nbgrader", "grade_id"), str) and not cell.setting(
            "nbgrader", "solution"
        ):
            self.source.places[id] = here
        if cell.kind != "code" and "BEGIN QUESTION" in cell.text:
            return found[1] if (found := _OTTER_QUESTION.search(cell.text[:5000])) else ""
        if question and _OTTER_TESTS.match(cell.text[:200]):
            self.source.places[question] = here
            return ""
        return question

    def add_part(self, part: parsing.Part, cell: Cell) -> None:
        source = self.source
        match part:
            case ast.stmt():
                source.statements.append(Statement(part, cell))
            case parsing.EndOfQuestion(id):
                source.places[id] = len(source.statements)
            case parsing.Unparsed(line, text, message):
                source.broken.append(Broken(f"{cell.place}, line {line}", text, message))
            case parsing.WritesFile(name, text, appends, node):
                name = posixpath.normpath(name)
                before = source.written.get(name, self.beside.get(name, b"")) if appends else b""
                source.written[name] = before + text.encode()
                source.statements.append(Statement(node, cell))
            case parsing.DrawsInline(node):  # which is how it starts, unless the notebook chose otherwise
                if any(each.facts.attributes & {"use", "switch_backend"} for each in source.statements):
                    source.statements.append(Statement(node, cell))
            case parsing.RunsScript(name):
                self.add_script(name)
            case parsing.Unread():
                source.is_whole = False

    def add_script(self, typed: str) -> None:
        files = {**self.beside, **self.source.written}
        wanted = posixpath.basename(typed)
        names = [
            name for name in files if posixpath.basename(name) in (wanted, f"{wanted}.py") and is_code(name)
        ]
        if names and names[0] not in self.running:
            self.running.append(names[0])
            self.source.made_of.add(names[0])
            self.add(read_cells(names[0], files[names[0]]))
            self.running.pop()
