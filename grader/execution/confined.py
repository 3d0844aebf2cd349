"""Running a program in the sandbox.

The notebook runs once. At each look its process forks, and the copy waits. When the notebook has run, the
copies answer the visible questions, and only then the hidden ones. After a crash or a limit the notebook
is run again, without what was stopped, for the questions that are left.
"""

import contextlib
import math
import signal
import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from grader.errors import GraderError
from grader.execution.program import Program, Run
from grader.sandbox import openings, scratch
from grader.sandbox.connection import Connection, Died, Request, Stopped
from grader.sandbox.host import Sandbox
from grader.sandbox.meter import Lost
from grader.sandbox.protocol import Execute, Outcome, frame
from grader.submissions.sources import Statement
from grader.text import digest

ATTEMPTS = 4  # at a whole program, when something outside kills its process
TIMEOUTS = 3  # that one problem may cost
PATIENCE = 1  # seconds with a statement that no answer seems to need
_LEAST_BUDGET = 600  # seconds for one submission, or this many of its longest limits:
_LIMITS_IN_BUDGET = 20
_NOTHING = compile("", "", "exec")


class ConfinedRunner:
    """`seconds` replaces the usual budget of wall time. `by_staff` says that the code is the author's."""

    def __init__(self, sandbox: Sandbox, seconds: float | None = None, by_staff: bool = False) -> None:
        self.sandbox, self.seconds, self.by_staff = sandbox, seconds, by_staff
        self.started = time.monotonic()
        # What ended a process is not waited for again, unless it has more room or other values this time.
        self.stopped: dict[tuple[Statement | None, bool], tuple[Request, Outcome]] = {}
        self.counted: set[bytes] = set()
        self.can_share = True

    def run(self, program: Program) -> Run:
        reason = ""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return _Session(self, program, blames_kills=attempt == ATTEMPTS).run()
            except Lost as lost:
                reason = str(lost)
                time.sleep(0.05 * attempt)  # a killed server takes a moment to be seen as dead
        raise GraderError(f"The sandbox failed: {reason}. {self.sandbox.last_words()}".strip())


class _StartAgain(Exception):
    pass


class _OutOfTime(Exception):
    pass


class _Waiting(NamedTuple):
    """A process that stands where its looks are to be answered, with the files as they were there."""

    process: Connection
    looks: list[int]
    files: scratch.Snapshot | None


class _Session:
    def __init__(self, runner: ConfinedRunner, program: Program, blames_kills: bool) -> None:
        self.runner, self.program, self.blames_kills = runner, program, blames_kills
        self.result = Run(cells=program.cells)
        self.answers: list[dict[int, Outcome]] = [{} for _ in program.looks]
        self.left_out: set[int] = set()  # steps
        self.given_up: set[tuple[int, int]] = set()  # a look, and one of its cases
        self.timeouts: Counter[int] = Counter()  # by look
        self.uncopied: set[int] = set()  # looks whose copy died, to be asked in the notebook's own process
        self.position = 0  # of the step that is running
        requests = [step.request for step in program.steps]
        asked = [question.request for look in program.looks for question in look.questions]
        memory = sum(max((request.memory for request in each), default=0) for each in (requests, asked))
        memory = 2 << math.ceil(math.log2(memory))
        start = (program.setup, program.data_names, memory, program.files_digest)
        self.start = openings.Start(
            program.setup, program.files, program.data_names, memory, digest(repr(start)).encode()
        )
        longest = max(request.cpu_seconds for request in requests + asked)
        self.budget = runner.seconds or max(_LEAST_BUDGET, _LIMITS_IN_BUDGET * longest)
        waits = Counter(each.cell for each, altered in runner.stopped if each and not altered)
        for position, step in enumerate(program.steps if runner.stopped else []):
            # Other values may let a statement finish, but no cell is waited for a third time to find out.
            afresh = program.altered and not (step.statement and waits[step.statement.cell] > 1)
            request, outcome = runner.stopped.get((step.statement, afresh), (None, Outcome()))
            if (
                request
                and request.cpu_seconds >= step.request.cpu_seconds
                and request.memory >= step.request.memory
            ):
                self.leave_out(position, outcome)

    def run(self) -> Run:
        looks = self.program.looks
        with contextlib.suppress(_OutOfTime):
            while pending := [
                n for n, look in enumerate(looks) if len(self.answers[n]) < len(look.questions)
            ]:
                self.check_time(1)
                with contextlib.suppress(_StartAgain):
                    self.run_once(sorted(pending, key=lambda n: (looks[n].after, not looks[n].only_reads)))
        for look, answers in zip(looks, self.answers, strict=True):
            whole = len(answers) == len(look.questions)
            self.result.answers.append([answers[n] for n in sorted(answers)] if whole else None)
        return self.result

    def run_once(self, pending: list[int]) -> None:
        """Get as far as one notebook process will go."""
        sandbox = self.runner.sandbox
        requests = [self.request(position) for position in range(self.program.looks[pending[-1]].after)]
        opening = requests[: self.program.looks[pending[0]].after]
        names = openings.digests(self.start, opening)
        shared = sandbox.openings.child(
            self.start, opening, names, self.program.handed_out, self.runner.by_staff
        )
        try:
            with shared if self.runner.can_share else contextlib.nullcontext() as found:
                if found:
                    self.result.steps = dict(enumerate(found[1])) | {
                        n: outcome
                        for n, outcome in self.result.steps.items()
                        if n >= len(found[1]) or n in self.left_out
                    }
                    self.position = len(found[1])
                    self.use(found[0], requests, pending, names)
                    return
        except Died:  # it may only have written a file
            self.runner.can_share = False
        with sandbox.child(self.start.setup) as notebook:
            self.start.give_to(notebook)
            self.position = 0
            self.use(notebook, requests, pending, names)

    def request(self, position: int) -> Request:
        step = self.program.steps[position]
        if position in self.left_out or position in self.result.skipped:
            return step.request._replace(message=frame(Execute("__main__", _NOTHING, step.ends_cell)))
        return step.request

    def use(
        self, notebook: Connection, requests: list[Request], pending: list[int], names: list[bytes]
    ) -> None:
        waiting: list[_Waiting] = []
        try:
            self.reach_looks(notebook, requests, pending, names, waiting)
        except _OutOfTime:
            notebook.pause()
            self.ask_all(waiting, notebook)
            raise
        self.ask_all(waiting, notebook)

    def reach_looks(
        self,
        notebook: Connection,
        requests: list[Request],
        pending: list[int],
        names: list[bytes],
        waiting: list[_Waiting],
    ) -> None:
        looks = self.program.looks
        for index, number in enumerate(pending):
            self.advance(notebook, requests[self.position : looks[number].after])
            if index == 0:
                self.count_opening(names)
            if looks[number].only_reads:
                if not self.ask(notebook, [number], hidden=None):
                    raise _StartAgain
                continue
            rest = pending[index:]
            is_last = len(rest) == 1 or (self.program.stateless and self.position == len(requests))
            files = None if notebook.shared or not (waiting or rest[1:]) else self.snapshot(notebook)
            can_copy = not is_last and number not in self.uncopied and (notebook.shared or files is not None)
            if can_copy and (copy := self.copy(notebook, number)):
                waiting.append(_Waiting(copy, [number], files))
                continue
            if waiting and not notebook.shared and files is None:
                return  # the copies would see files that we cannot put back for this look
            waiting.append(_Waiting(notebook, rest if is_last else [number], files))
            return

    def snapshot(self, notebook: Connection) -> scratch.Snapshot | None:
        return scratch.snapshot(notebook.folder, self.program.files)

    def copy(self, notebook: Connection, look: int) -> Connection | None:
        try:
            return notebook.fork()
        except Died:
            if notebook.shared:
                raise
            self.uncopied.add(look)
            raise _StartAgain from None

    def advance(self, notebook: Connection, requests: list[Request]) -> None:
        notebook.on_tick = lambda: self.while_waiting(notebook)
        try:
            with self.deaths_as_outcomes(notebook):
                for outcome in notebook.exchange(requests):
                    if outcome.status not in ("returned", "raised"):  # what it holds must not cost the rest
                        raise Stopped(outcome)
                    if self.position not in self.left_out and self.position not in self.result.skipped:
                        self.result.steps[self.position] = self.noting_disk(outcome, notebook)
                    self.position += 1
        except Stopped as stopped:
            step = self.program.steps[self.position]
            if self.position in self.left_out or self.position in self.result.skipped:
                raise _OutOfTime from None  # an earlier statement left something running that we cannot stop
            self.runner.stopped[step.statement, self.program.altered] = step.request, stopped.outcome
            self.leave_out(self.position, stopped.outcome)
            raise _StartAgain from None
        finally:
            notebook.on_tick = lambda: self.check_time(1)

    def while_waiting(self, notebook: Connection) -> None:
        self.check_time(0.8)  # the rest is for the questions that have been reached
        spare = self.program.spare
        if spare and notebook.meter.seconds > PATIENCE and self.position in spare() - self.result.skipped:
            self.result.skipped = {position for position in spare() if position >= self.position}
            raise _StartAgain

    def leave_out(self, position: int, outcome: Outcome) -> None:
        """After a second timeout in one cell of a notebook, only the rest of its definitions are run."""
        steps = self.program.steps
        self.left_out.add(position)
        self.result.steps[position] = outcome
        statement = steps[position].statement
        if not (statement and statement.cell.in_notebook):
            return
        cell = {n: each for n, (_, each, _) in enumerate(steps) if each and each.cell is statement.cell}
        if sum(self.result.steps[n].status == "time" for n in self.left_out & cell.keys()) >= 2:
            for later in (n for n, each in cell.items() if n > position and not each.facts.inert):
                self.left_out.add(later)
                self.result.steps[later] = Outcome("time", message="not run, after two timeouts in its cell")

    def count_opening(self, names: list[bytes]) -> None:
        runner = self.runner
        if runner.can_share and names[-1] not in runner.counted:
            runner.sandbox.openings.students += not (runner.counted or runner.by_staff)
            outcomes = [self.result.steps.get(position, Outcome()) for position in range(len(names) - 1)]
            runner.sandbox.openings.record(names, outcomes, runner.counted)

    def ask_all(self, waiting: list[_Waiting], notebook: Connection) -> None:
        """No hidden input is sent until all that the student will see has come back."""
        for hidden in (False, True):
            for each in list(waiting):
                if not self.questions(each.looks, hidden):
                    if not hidden:
                        each.process.count_memory_from_here()
                    continue
                if each.files is not None:
                    scratch.restore(notebook.folder, each.files, self.program.files)
                each.process.on_tick = lambda: self.check_time(1)
                went_on = self.ask(each.process, each.looks, hidden)
                if not went_on and each.process is notebook:
                    return  # its copies die with it
                if not went_on or hidden:
                    each.process.close() if each.process is not notebook else None
                    waiting.remove(each)
                elif each.files is not None and self.questions(each.looks, True):
                    waiting[waiting.index(each)] = each._replace(files=self.snapshot(notebook) or each.files)

    def questions(self, looks: list[int], hidden: bool | None) -> list[tuple[int, int]]:
        """Those answered in an earlier process are asked again, since later ones may build on them."""
        return [
            (look, number)
            for look in looks
            for number, question in enumerate(self.program.looks[look].questions)
            if hidden in (None, question.hidden) and (look, question.case) not in self.given_up
        ]

    def ask(self, process: Connection, looks: list[int], hidden: bool | None) -> bool:
        """Gives whether the process can go on. With `hidden` None, it is the running notebook."""
        asked, done = self.questions(looks, hidden), 0
        try:
            with self.deaths_as_outcomes(process):
                if hidden is False:
                    process.count_memory_from_here()
                requests = [self.program.looks[look].questions[number].request for look, number in asked]
                for outcome in process.exchange(requests):
                    if outcome.status in ("memory", "output", "time", "crash"):
                        raise Stopped(outcome)
                    look, number = asked[done]
                    self.answers[look].setdefault(number, self.noting_disk(outcome, process))
                    done += 1
            for then in filter(None, (self.program.looks[look].then for look in looks)):
                with contextlib.suppress(Stopped), self.deaths_as_outcomes(process):
                    then(lambda attempts: list(process.exchange([request for _, request in attempts])))
        except Stopped as stopped:
            self.give_up(*asked[done], stopped.outcome)
            return False
        except Died:
            if process.shared:
                raise
            self.uncopied.update(looks)
            return False
        return True

    def give_up(self, look: int, number: int, outcome: Outcome) -> None:
        questions = self.program.looks[look].questions
        self.timeouts[look] += outcome.status == "time"
        for other, question in enumerate(questions):
            if question.case == questions[number].case:
                self.answers[look].setdefault(other, outcome)
            elif self.timeouts[look] >= TIMEOUTS:
                self.answers[look].setdefault(
                    other, Outcome("time", message=f"not run, after {TIMEOUTS} timeouts")
                )
            else:
                continue
            self.given_up.add((look, question.case))

    @contextlib.contextmanager
    def deaths_as_outcomes(self, process: Connection) -> Iterator[None]:
        """Only the fork server can say how a process died, and it knows only of its own children."""
        try:
            yield
        except Died:
            if process.exit_status is None:
                raise
            if (status := process.exit_status()) is None:
                raise Lost("the fork server died") from None
            name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
            message = f"Python exited with status {status}" if status >= 0 else f"Python was killed by {name}"
            if name in ("SIGKILL", "SIGTERM", "SIGHUP") and not self.blames_kills:
                raise Lost(message) from None
            raise Stopped(Outcome("crash", message=message)) from None

    def noting_disk(self, outcome: Outcome, process: Connection) -> Outcome:
        if outcome.error and not process.shared:
            self.result.disk_is_full |= scratch.disk_is_full(process.folder)
        return outcome

    def check_time(self, share: float) -> None:
        if time.monotonic() - self.runner.started > share * self.budget:
            raise _OutOfTime
