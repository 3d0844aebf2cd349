"""Laying out a file's statements as steps, with those of a helper module just before its first import."""

import ast
from functools import cached_property

from grader.execution import purity
from grader.execution.program import Step
from grader.execution.slicing import needed
from grader.sandbox.connection import Request
from grader.sandbox.protocol import CELL, LIBRARIES, Execute, frame
from grader.submissions.facts import is_placeholder
from grader.submissions.sources import Broken, Cell, Source, Statement, compile_node
from grader.submissions.work import Work

_IMPORT_SECONDS = 60  # a library's import is not the student's work, whatever limit the author set
_DRAWS = {"plot", "hist", "boxplot", "scatter", "barh"}  # methods through which a table imports matplotlib
_BRINGS = {"pylab": "matplotlib", "seaborn": "matplotlib", "datascience": "matplotlib"}


def libraries_of(statements: list[Statement]) -> set[str]:
    """Those that are worth importing before the student's code starts."""
    every = [statement.facts for statement in statements]
    used = {dotted.partition(".")[0] for facts in every for dotted in facts.imports}
    if any(not _DRAWS.isdisjoint(facts.attributes) for facts in every):
        used.add("matplotlib")
    return (used | {_BRINGS[name] for name in used & _BRINGS.keys()}) & LIBRARIES.keys()


def _unused_imports(work: Work, source: Source, graded: set[str]) -> set[Statement]:
    """Those of slow libraries that nothing names, in a lone file that only defines things."""
    imports = {each: each.facts.imports for each in source.statements if each.facts.imports}
    named = graded.union(*(each.facts.mentions for each in source.statements))
    used = {dotted.partition(".")[0] for each in imports.values() for dotted in each if each[dotted] in named}
    slow = LIBRARIES.keys() - used
    unused = {each for each in imports if all(dotted.partition(".")[0] in slow for dotted in imports[each])}
    return unused if unused and not work.sources[1:] and purity.is_stateless(source.statements) else set()


class Layout:
    def __init__(
        self,
        work: Work,
        source: Source,
        graded: set[str],
        cpu_seconds: float,
        memory: int,
        before_each_cell: str,
    ) -> None:
        self.steps: list[Step] = []
        self.cells: dict[str, Cell] = {}  # by the file name that their code has in a child
        self.boundaries = [0]  # the number of steps that the file's first n statements make
        self._work, self._source = work, source
        self._cpu_seconds, self.memory = cpu_seconds, memory
        self._names: dict[Cell, str] = {}
        self._helpers: dict[str, Source] = {}
        starts_cell, unused = True, _unused_imports(work, source, graded)
        for statement in source.statements:
            if starts_cell and before_each_cell:
                code = compile(before_each_cell, "<before_each_cell>", "exec")
                self.steps.append(Step(Request(frame(Execute("__main__", code)), _IMPORT_SECONDS, memory)))
            if statement not in unused:
                self._add("__main__", source, statement)
            self.boundaries.append(len(self.steps))
            starts_cell = statement.ends_cell
        for other in work.sources:  # modules that are imported in the ordinary way
            self.cells.setdefault(other.name, Cell(other.name, "\n".join(cell.text for cell in other.cells)))

    @cached_property
    def statements(self) -> list[Statement]:
        return [step.statement for step in self.steps if step.statement]

    @cached_property
    def libraries(self) -> set[str]:
        return libraries_of(self.statements)

    @cached_property
    def is_stateless(self) -> bool:
        return purity.is_stateless(self.statements)

    def handed_out(self, fingerprints: frozenset[str]) -> int:
        """How many steps the file opens with that are the handout's, and so most likely a classmate's too."""
        count = 0
        for position, (_, statement, _) in enumerate(self.steps, 1):
            if statement and (is_placeholder(statement.node) or statement.fingerprint not in fingerprints):
                break
            if statement and not statement.facts.inert:  # imports and definitions alone are not worth sharing
                count = position
        return count

    def spare(self, names: set[str]) -> set[Statement]:
        """The statements that do something, and that `names` do not seem to need."""
        wanted = [
            (self._source, names),
            *((each, names | self._asked_of(each)) for each in self._helpers.values()),
        ]
        kept = {
            statement
            for source, asked in wanted
            for statement in needed(source.statements, asked, lambda dotted: bool(self._work.helper(dotted)))
        }
        return {each for each in self.statements if each not in kept and not each.facts.inert}

    def _add(self, module: str, source: Source, statement: Statement) -> None:
        node, facts, cell = statement.node, statement.facts, statement.cell
        for dotted in facts.imports if self._work.sources[1:] else ():
            name, helper = self._work.helper(dotted) or ("", source)
            if helper not in (source, self._source) and name not in self._helpers:
                self._helpers[name] = helper
                for inner in helper.statements:
                    self._add(name, helper, inner)
        file = self._names.setdefault(cell, f"{CELL}{len(self._names) + 1}>")
        self.cells[file] = cell
        shows = (
            statement.ends_cell and isinstance(node, ast.Expr) and not statement.text.rstrip().endswith(";")
        )
        try:
            code = compile_node(node, file, shows)
        except (SyntaxError, RecursionError, MemoryError) as error:
            broken = Broken(
                statement.where, statement.text, getattr(error, "msg", "the code is nested too deeply")
            )
            source.broken += [broken] if broken not in source.broken else []
            return
        function = node.name if isinstance(node, ast.FunctionDef) else ""
        text = (statement.first_line, statement.text) if facts.defines else (0, "")
        still_called = bool(function) and function in self._shadowed_functions
        message = Execute(module, code, statement.ends_cell, shows, function, still_called, text)
        seconds = (
            max(self._cpu_seconds, _IMPORT_SECONDS) if facts.imports and facts.inert else self._cpu_seconds
        )
        self.steps.append(Step(Request(frame(message), seconds, self.memory), statement, statement.ends_cell))

    @cached_property
    def _shadowed_functions(self) -> set[str]:
        """Those that other functions call, and whose name is also given to something else."""
        every = [statement.facts for statement in self._source.statements]
        reused = {
            name for facts in every if not facts.defines for name in facts.binds
        } & self._source.functions
        return {name for name in reused if any(facts.defines and (name,) in facts.called for facts in every)}

    def _asked_of(self, helper: Source) -> set[str]:
        """Every name that another file could be taking from `helper`."""
        names: set[str] = set()
        for source in self._work.sources:
            every = [statement.facts for statement in source.statements] if source is not helper else []
            star = any("*" in facts.binds for facts in every)
            for facts in every:
                names |= facts.attributes | {dotted.rpartition(".")[2] for dotted in facts.imports}
                names |= facts.mentions if star else set()
                names |= helper.defined if "getattr" in facts.mentions else set()
        return names
