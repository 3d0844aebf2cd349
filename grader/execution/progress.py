"""What has come of a program's steps, and which of them are left out when the notebook is run again."""

from collections import Counter

from grader.execution.program import Program
from grader.sandbox.connection import Request
from grader.sandbox.protocol import Execute, Outcome, frame
from grader.submissions.sources import Statement

# What ended a process in any of a submission's runs: by statement, and by whether its program was altered.
Stops = dict[tuple[Statement | None, bool], tuple[Request, Outcome]]
_NOTHING = compile("", "", "exec")


class Progress:
    """What ended a process is not waited for again, unless it has more room or other values this time."""

    def __init__(self, program: Program, stops: Stops) -> None:
        self.outcomes: dict[int, Outcome] = {}  # by position
        self.skipped: set[int] = set()  # to save time
        self.position = 0  # of the step that is running
        self._program, self._stops = program, stops
        self._left_out: set[int] = set()
        waits = Counter(each.cell for each, altered in stops if each and not altered)
        for position, (request, statement, _) in enumerate(program.steps if stops else []):
            # Other values may let a statement finish, but no cell is waited for a third time to find out.
            afresh = program.altered and not (statement and waits[statement.cell] > 1)
            then, outcome = stops.get((statement, afresh), (None, Outcome()))
            if then and then.cpu_seconds >= request.cpu_seconds and then.memory >= request.memory:
                self._leave_out(position, outcome)

    def requests(self, end: int) -> list[Request]:
        """A step that is left out still ends its cell."""
        return [
            request if self.runs(n) else request._replace(message=frame(Execute("__main__", _NOTHING, ends)))
            for n, (request, _, ends) in enumerate(self._program.steps[:end])
        ]

    def runs(self, position: int) -> bool:
        return position not in self._left_out and position not in self.skipped

    def start_after(self, outcomes: list[Outcome]) -> None:
        """A new process has run the first steps already, if it comes from a shared opening."""
        self.position = 0
        for outcome in outcomes:
            self.note(outcome)

    def note(self, outcome: Outcome) -> None:
        if self.runs(self.position):
            self.outcomes[self.position] = outcome
        self.position += 1

    def stop(self, outcome: Outcome) -> None:
        step = self._program.steps[self.position]
        self._stops[step.statement, self._program.altered] = step.request, outcome
        self._leave_out(self.position, outcome)

    def skip_if_spare(self) -> bool:
        """If no look seems to need the running step, skip it and all the later ones like it."""
        spare = self._program.spare() if self._program.spare else set()
        if self.position not in spare - self.skipped:
            return False
        self.skipped = {position for position in spare if position >= self.position}
        return True

    def _leave_out(self, position: int, outcome: Outcome) -> None:
        """After a second timeout in one cell of a notebook, only the rest of its definitions are run."""
        steps = self._program.steps
        self._left_out.add(position)
        self.outcomes[position] = outcome
        statement = steps[position].statement
        if not (statement and statement.cell.in_notebook):
            return
        cell = {n: each for n, (_, each, _) in enumerate(steps) if each and each.cell is statement.cell}
        if sum(self.outcomes[n].status == "time" for n in self._left_out & cell.keys()) >= 2:
            for later in (n for n, each in cell.items() if n > position and not each.facts.inert):
                self._left_out.add(later)
                self.outcomes[later] = Outcome("time", message="not run, after two timeouts in its cell")
