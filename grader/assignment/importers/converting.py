"""Going down the solved notebook, and turning each question's tests into cases at their place."""

import ast
import re
from dataclasses import dataclass, field

import psutil

from grader.assignment.importers import autotests, doctests, forms
from grader.assignment.importers.cases import CaseWriter
from grader.assignment.importers.forms import Case, How, Scope
from grader.assignment.importers.idioms import expression
from grader.assignment.importers.kernel import Kernel, described
from grader.assignment.importers.leftovers import Later, Leftovers, bound_by, code_to_keep
from grader.assignment.importers.names import Names, needed_from
from grader.assignment.importers.original import Line, Original, OriginalQuestion, Test
from grader.assignment.importers.steps import Role, TestStatement, steps_of
from grader.assignment.notebook.cells import Cell, write_cells
from grader.assignment.notebook.markers import blank_code
from grader.submissions.sources import parse, read_source
from grader.text import number

PARTIAL_CREDIT = "partial_credit"  # the name of a function in compare.py
_MADE_UP_ID = re.compile(r"cell-[0-9a-f]+")  # nbgrader's default, which tells nobody anything


@dataclass
class Problem:
    id: str
    points: float
    all_or_nothing: bool
    rubric: str
    remark: str
    notes: list[str]
    cases: list[Case] = field(default_factory=list)  # with none, staff mark it
    title: str = ""
    data: list[str] = field(default_factory=list)  # files that its cases use and no cell does
    is_given: bool = False  # the blank handout earns some of its points


@dataclass
class Converted:
    parts: list[Cell | Problem] = field(default_factory=list)
    failing_cells: dict[int, str] = field(default_factory=dict)  # by their numbers in the source
    missing_modules: set[str] = field(default_factory=set)
    slowest: float = 0  # seconds, of any cell or test
    megabytes: float = 0

    @property
    def problems(self) -> list[Problem]:
        return [part for part in self.parts if isinstance(part, Problem)]


class Converter:
    """Runs the notebook, so it needs a process of its own, in a copy of the notebook's files."""

    def __init__(self, original: Original) -> None:
        self.original, self.converted = original, Converted()
        self.kernel = Kernel(original.before_each_cell)
        self.names = Names()
        self.answers: list[str] = []  # the names that the latest solution sets
        self.imported_by_students: set[str] = set()  # in that solution
        self.leftovers = Leftovers()
        self.code = [_statements(part) for part in original.parts]

    def convert(self) -> Converted:
        for position, part in enumerate(self.original.parts):
            if isinstance(part, Cell):
                self._add_cell(part)
            else:
                self._add_question(part, position)
        self.converted.slowest = self.kernel.slowest
        self.converted.megabytes = psutil.Process().memory_info().rss / 2**20
        return self.converted

    def _add_cell(self, cell: Cell) -> None:
        self.converted.parts.append(cell)
        if cell.kind != "code":
            return
        nodes = _statements(cell)
        self.names = self.names.after(nodes)
        bound = bound_by(nodes)
        self.leftovers.forget(bound)
        if (blanked := blank_code(cell.text)).solution:
            solution = [node for node in nodes if node.lineno in blanked.lines]
            self.imported_by_students = bound_by(solution) - self.names.bound
            self.answers = sorted(bound & self.names.bound) or self.answers
        if self.original.imports_nose:  # the cases no longer need nose, which new Pythons cannot run
            cell.text = re.sub(r"(?m)^(from nose\b.* import [\w, *]+|import nose[\w.]*)$\n?", "", cell.text)
        errors = self.kernel.run(cell)
        self.converted.missing_modules |= {
            e.name for e in errors if isinstance(e, ModuleNotFoundError) and e.name
        }
        if errors and cell.number:
            self.converted.failing_cells[cell.number] = described(errors[0])
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "raises-exception"})

    def _add_question(self, question: OriginalQuestion, position: int) -> None:
        # A question with one test can be cut into several cases, provided that all of them must pass.
        is_whole = question.all_or_nothing or len(question.tests) == 1
        problem = Problem(
            question.id, question.points, is_whole, question.rubric, question.remark, question.notes
        )
        self.converted.parts.append(problem)
        for test in question.tests:
            cases = self._cases(test, problem, position)
            for case in cases:
                case.hint, case.weight = test.hint or case.hint, 1 if is_whole else test.weight
            problem.cases += cases
        if question.tests and not problem.cases:
            problem.notes.append("its tests use nothing that students write, so staff mark it")
        if _MADE_UP_ID.fullmatch(problem.id):
            used = {name for case in problem.cases for name in needed_from(parse(case.call).body)}
            graded = [name for name in self.answers if name in used] or sorted(used & self.names.bound)
            problem.title = ", ".join(graded[:3])
        problem.notes[:] = dict.fromkeys(problem.notes)

    def _cases(self, test: Test, problem: Problem, position: int) -> list[Case]:
        repeated = self.leftovers.needed_by(test.lines)
        if not all(isinstance(line.node, ast.FunctionDef) for line in repeated):
            problem.notes.append("it repeats a hidden line of an earlier test, whose result it uses")
        lines = [*repeated, *test.lines]
        if not self.original.tests_are_cells and "sys" in needed_from(line.node for line in lines):
            # Otter imports it at the top of each notebook that it grades, so tests get by without.
            imports = [] if "sys" in self.names.bound else parse("import sys").body
            lines = [*(Line(node, lines[0].hidden) for node in imports), *lines]
        if self.original.autotests:
            lines = autotests.expanded(lines, self.original.autotests, self.kernel, self._scope_of(lines))
        scope = self._scope_of(lines)
        if test.is_doctest:
            if printed := doctests.printed_case(lines, self.kernel, scope):
                return [printed]
            lines = doctests.as_asserts(lines, self.kernel, scope, problem.notes)
        steps = steps_of(lines, scope.names)
        cases = self._partial_credit(steps, scope, problem) or self._checks(steps, scope, problem, test)
        if self.original.tests_are_cells:
            self.names = self.names.after(_imports_in(lines))
            self._keep_for_later(test, scope, self._after(position), problem)
        return cases

    def _scope_of(self, lines: list[Line]) -> Scope:
        names = self.names.after(line.node for line in lines)
        return Scope(names, self.leftovers.imports | bound_by(_imports_in(lines)))

    def _checks(self, steps: list[TestStatement], scope: Scope, problem: Problem, test: Test) -> list[Case]:
        writer, is_hidden = CaseWriter(self.kernel, scope), any(line.hidden for line in test.lines)
        used = needed_from(step.node for step in steps)
        if used.isdisjoint(self.names.bound) and (imported := sorted(used & self.imported_by_students)):
            # A call is given the solution's imports, so it must ask for the student's own.
            case = forms.whole_form(steps, scope)
            case.call, case.hidden = f"from __main__ import {', '.join(imported)}\n{case.call}", is_hidden
            return [case]
        kept = [step for step in steps if not self._always_holds(step, scope)]
        if len(kept) < len(steps):
            problem.notes.append("a check that no answer can fail is left out")
        if all(scope.names.is_fixed(step.node) and step.role is Role.SETUP for step in kept):
            if not self.answers:
                return []
            problem.notes.append(f"a test checks nothing, so it passes once `{self.answers[-1]}` is set")
            return [Case(How.BESIDE, f"{self.answers[-1]} is not ...", expect="True", hidden=is_hidden)]
        return writer.several_cases(kept) if problem.all_or_nothing else [writer.one_case(kept)]

    def _always_holds(self, step: TestStatement, scope: Scope) -> bool:
        is_fixed = step.role is Role.CONDITION and scope.names.is_fixed(step.node)
        return is_fixed and not self.kernel.ask(scope.code([step.node])).error

    def _partial_credit(self, steps: list[TestStatement], scope: Scope, problem: Problem) -> list[Case]:
        """In nbgrader, a test cell that ends with a number earns that many points."""
        if not (self.original.tests_are_cells and steps and isinstance(steps[-1].node, ast.Expr)):
            return []
        code = scope.code([step.node for step in steps])
        shown = self.kernel.ask(code).shown
        if shown in ("True", "False"):
            problem.notes.append("its last line has no `assert`, so nbgrader passes it even if it is false")
        if not re.fullmatch(r"\d+\.?\d*(e-\d+)?", shown):
            return []
        share = expression("A / B", A=steps[-1].node.value, B=ast.Constant(problem.points or 1))
        code = scope.code([*(step.node for step in steps[:-1]), ast.Expr(share)])
        case = Case(How.BESIDE, code, compare={"function": PARTIAL_CREDIT})
        case.hidden, problem.all_or_nothing = any(step.hidden for step in steps), False
        problem.notes.append("its test ends with the number of points earned, which compare.py reads")
        if float(shown) < problem.points:
            case.failure = f"it earns {shown} of {number(problem.points)}"
        return [case]

    def _keep_for_later(self, test: Test, scope: Scope, later: Later, problem: Problem) -> None:
        steps = steps_of([line for line in test.lines if not autotests.snippets_in(line.node)], scope.names)
        setup = [step for step in steps if step.role is Role.SETUP]
        self.leftovers.imports = scope.own_imports
        for name in sorted(later.in_cells & bound_by([step.node for step in setup if step.hidden])):
            problem.notes.append(f"its hidden lines set `{name}`, which later cells no longer see")
        visible = [step.node for step in setup if not step.hidden]
        if code := code_to_keep(visible, later, scope, self.kernel.names):
            self._add_cell(Cell("code", f"# Run this cell too: later cells use what it sets.\n{code}"))
        self.leftovers.add(setup)

    def _after(self, position: int) -> Later:
        anywhere = needed_from(node for nodes in self.code[position + 1 :] for node in nodes)
        rest = zip(self.original.parts[position + 1 :], self.code[position + 1 :], strict=True)
        in_cells = [node for part, nodes in rest if isinstance(part, Cell) for node in nodes]
        return Later(anywhere, anywhere & needed_from(in_cells))


def _imports_in(lines: list[Line]) -> list[ast.stmt]:
    return [line.node for line in lines if isinstance(line.node, (ast.Import, ast.ImportFrom))]


def _statements(part: Cell | OriginalQuestion) -> list[ast.stmt]:
    if isinstance(part, OriginalQuestion):
        return [line.node for test in part.tests for line in test.lines]
    if part.kind != "code":
        return []
    return [statement.node for statement in read_source("cell.ipynb", write_cells([part])).statements]
