"""Running one submission's statements and calls, in one child unless a crash or a limit ends it."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.connection import Connection, Ended, Lost
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Outcome, Step

ATTEMPTS = 4  # at a whole submission, when something outside kills its process
TIMEOUTS = 3  # that one problem may cost
_TOP_LEVEL_LIMITS = 10  # that its statements may take in all
_FATAL_STATEMENTS = 12
_HEAD_START = 0.0003  # seconds for each step; reading replies in bulk costs less than waking for each
_SMALL_INPUT = 1 << 16


class Call(NamedTuple):
    problem: str
    case: int
    hidden: bool
    step: Step


@dataclass
class Program:
    statements: list[Step] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # for the scratch folder
    data_names: list[str] = field(default_factory=list)
    preload: list[str] = field(default_factory=list)
    watch: list[str] = field(default_factory=list)


def run(sandbox: Sandbox, program: Program) -> tuple[dict[int, Outcome], dict[int, Outcome]]:
    """The outcomes of the statements and of the calls, each by its position."""
    reason = ""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            session = _Session(program, blames_kills=attempt == ATTEMPTS)
            while len(session.calls) < len(program.calls):
                with sandbox.child(program.preload, program.watch, bool(program.data_names)) as child:
                    session.use(child)
            return session.statements, session.calls
        except Lost as lost:
            reason = str(lost)
            time.sleep(0.05 * attempt)  # a killed server takes a moment to be seen as dead
    raise GraderError(f"The sandbox failed: {reason}. {sandbox.last_words()}".strip())


class _Session:
    def __init__(self, program: Program, blames_kills: bool) -> None:
        self.program = program
        self.blames_kills = blames_kills
        self.statements: dict[int, Outcome] = {}
        self.calls: dict[int, Outcome] = {}
        self.fatal: set[int] = set()  # statements that ended a child, which the next one leaves out
        self.timeouts: Counter[str] = Counter()

    def use(self, child: Connection) -> None:
        """Get as far as one child will go."""
        program = self.program
        scratch.fill(child.folder, program.files)
        every = [*program.statements, *(call.step for call in program.calls)]
        child.begin(max(step.memory_mb for step in every), program.data_names)
        statements = [
            (None, n, step if n in self.statements else self._limited("", step))
            for n, step in enumerate(program.statements)
            if n not in self.fatal
        ]
        # No hidden input is sent until all that the student will see has come back.
        if self._exchange(child, statements + self._pending(hidden=False)):
            self._exchange(child, self._pending(hidden=True))

    def _pending(self, hidden: bool) -> list[tuple[Call | None, int, Step]]:
        return [
            (call, position, self._limited(call.problem, call.step))
            for position, call in enumerate(self.program.calls)
            if call.hidden == hidden and position not in self.calls
        ]

    def _limited(self, problem: str, step: Step) -> Step:
        """After a timeout, small inputs get a quarter of the limit, so an endless loop costs 1.5 limits."""
        if self.timeouts[problem] and len(step.inputs or b"") < _SMALL_INPUT:
            return step._replace(cpu_seconds=step.cpu_seconds / 4)
        return step

    def _exchange(self, child: Connection, batch: list[tuple[Call | None, int, Step]]) -> bool:
        for number, (call, position, step) in enumerate(batch):
            try:
                if number == 0:
                    child.send([tuple(step) for _, _, step in batch], step)
                    time.sleep(_HEAD_START * min(len(batch) - 1, 12))
                outcome = child.receive(step)
            except Ended as ended:
                if ended.killed_from_outside and not self.blames_kills:
                    raise Lost(ended.outcome.message) from None
                self._record_end(call, position, ended.outcome)
                return False
            if "No space left on device" in outcome.message and scratch.disk_is_full(child.folder):
                raise GraderError(f"The disk that holds {child.folder.parents[1]} is full.")
            if outcome.status in ("memory", "output"):  # what it holds must not cost the next call
                self._record_end(call, position, outcome)
                return False
            (self.calls if call else self.statements)[position] = outcome
            spent = (
                call is None
                and child.seconds > _TOP_LEVEL_LIMITS * self.program.statements[position].cpu_seconds
            )
            if spent and self._keep_only_definitions(position):
                return False
        return True

    def _record_end(self, call: Call | None, position: int, outcome: Outcome) -> None:
        calls = self.program.calls
        self.timeouts[call.problem if call else ""] += outcome.status == "time"
        if call is None:
            self.fatal.add(position)
            self.statements[position] = outcome
            if len(self.fatal) >= _FATAL_STATEMENTS:
                self._keep_only_definitions(position)
            return
        gives_up = self.timeouts[call.problem] >= TIMEOUTS
        for other, (problem, case, _, _) in enumerate(calls):
            if problem == call.problem and case == call.case:
                self.calls.setdefault(other, outcome)
            elif problem == call.problem and gives_up:
                self.calls.setdefault(other, Outcome("time", message=f"not run, after {TIMEOUTS} timeouts"))

    def _keep_only_definitions(self, last: int) -> bool:
        """Gives whether that left anything more out."""
        before = len(self.fatal)
        for position, step in enumerate(self.program.statements):
            if position > last and (not step.inert or self.timeouts[""] > _FATAL_STATEMENTS):
                self.fatal.add(position)
                self.statements[position] = Outcome("time", message="not run, after too many slow statements")
        return len(self.fatal) > before
