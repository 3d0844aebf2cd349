"""What running a student's code showed about one problem. This is all that judging reads of a run."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.kinds.code.key import Key
from grader.records import Line
from grader.sandbox.protocol import Outcome
from grader.submissions.sources import Cell, Source, Statement, line_in

_PLOTTING = ("matplotlib", "pylab", "seaborn")


class Sight(NamedTuple):
    """A problem, and the point in a file at which to look at its answer."""

    key: Key
    source: Source
    at: int  # the number of the file's statements that have run

    def statements(self) -> list[Statement]:
        """Those that make the answer. Any line of a plot's cell may draw on it without naming it."""
        key, source, at = self
        makers = source.makers(key.names, at)
        imports = (pair for each in source.statements for pair in each.facts.imports.items())
        plotting = {name for dotted, name in imports if dotted.startswith(_PLOTTING)}
        is_plot = any(case.rules.method == "plot" for case in key.cases)
        cells = {
            each.cell
            for each in makers
            if each.facts.binds & {*key.names}
            and not each.facts.defines
            and (is_plot or each.facts.mentions & plotting)
        }
        drawing = [each for each in source.statements[:at] if each.cell in cells]
        drawn = {name for each in drawing for name in each.facts.mentions}
        found = {*makers, *drawing, *(source.makers(drawn, at) if drawn else [])}
        return [each for each in source.statements if each in found]


@dataclass
class Trace:
    """What the top-level statements did in one run."""

    statements: dict[Statement, Outcome] = field(default_factory=dict)  # those that ran, or were stopped
    skipped: list[Statement] = field(default_factory=list)  # to save time
    cells: dict[str, Cell] = field(default_factory=dict)
    disk_is_full: bool = False
    is_ordinary: bool = True  # the run had no other data and none of the reference's answers

    def lines(self, outcome: Outcome) -> list[Line]:
        frames = [(self.cells[file], line) for file, line in outcome.frames[-8:] if file in self.cells]
        return [line for cell, number in frames if (line := line_in(cell, number))]

    def failure(self, statement: Statement) -> Outcome | None:
        outcome = self.statements.get(statement)
        return outcome if outcome and outcome.status != "returned" else None


@dataclass
class Evidence:
    sight: Sight
    outcomes: list[Outcome]  # one for each of the key's trials
    traces: list[Trace]  # of the run that gave each
    is_whole: bool = True  # false if the submission's time ran out first
    replaced: set[str] = field(default_factory=set)  # the names that were given the reference's values
    # In a kit, a problem may have no trial. This then says whether its names are there at all.
    presence: tuple[Outcome, Trace] | None = None
