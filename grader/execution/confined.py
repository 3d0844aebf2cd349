"""Running a program in the sandbox.

The notebook runs once. At each look its process forks, and the copy waits. When the notebook has run, the
copies answer the visible questions, and only then the hidden ones. After a crash or a limit the notebook
is run again, without what was stopped, for the questions that are left.
"""

import contextlib
import math
import signal
import time
from collections.abc import Iterator
from typing import NamedTuple

from grader.errors import GraderError
from grader.execution.answers import Answers
from grader.execution.program import Program, Run
from grader.execution.progress import Progress, Stops
from grader.sandbox import openings, scratch
from grader.sandbox.connection import Connection, Died, Request, Stopped
from grader.sandbox.host import Sandbox
from grader.sandbox.meter import Lost
from grader.sandbox.protocol import Outcome
from grader.text import digest

ATTEMPTS = 4  # at a whole program, when something outside kills its process
PATIENCE = 1  # seconds with a statement that no answer seems to need
_LEAST_BUDGET = 600  # seconds for one submission
_LIMITS_IN_BUDGET = 20  # the budget is at least this many times the longest limit


class ConfinedRunner:
    """`seconds` replaces the usual budget of wall time. `by_staff` says that the code is the author's."""

    def __init__(self, sandbox: Sandbox, seconds: float | None = None, by_staff: bool = False) -> None:
        self.sandbox, self.seconds, self.by_staff = sandbox, seconds, by_staff
        self.started = time.monotonic()
        self.stops: Stops = {}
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
        self.progress, self.answers = Progress(program, runner.stops), Answers(program.looks)
        self.disk_is_full = False
        self.uncopied: set[int] = set()  # looks whose copy died, to be asked in the notebook's own process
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

    def run(self) -> Run:
        with contextlib.suppress(_OutOfTime):
            while pending := self.answers.pending():
                self.check_time(1)
                with contextlib.suppress(_StartAgain):
                    self.run_once(pending)
        progress, answers = self.progress, self.answers.by_look()
        return Run(progress.outcomes, answers, progress.skipped, self.program.cells, self.disk_is_full)

    def run_once(self, pending: list[int]) -> None:
        """Get as far as one notebook process will go."""
        runner, program = self.runner, self.program
        requests = self.progress.requests(program.looks[pending[-1]].after)
        opening = requests[: program.looks[pending[0]].after]
        names = openings.digests(self.start, opening)
        shared = runner.sandbox.openings.child(
            self.start, opening, names, program.handed_out, runner.by_staff
        )
        try:
            with shared if runner.can_share else contextlib.nullcontext() as found:
                if found:
                    self.progress.start_after(found[1])
                    self.use(found[0], requests, pending, names)
                    return
        except Died:  # a shared process is ended if it writes a file, so try one of its own
            runner.can_share = False
        with runner.sandbox.child(self.start.setup) as notebook:
            self.start.give_to(notebook)
            self.progress.start_after([])
            self.use(notebook, requests, pending, names)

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
            self.advance(notebook, requests[self.progress.position : looks[number].after])
            if index == 0:
                self.count_opening(names)
            if looks[number].only_reads:
                if not self.ask(notebook, [number], hidden=None):
                    raise _StartAgain
                continue
            rest = pending[index:]
            is_last = len(rest) == 1 or (self.program.stateless and self.progress.position == len(requests))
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
                    self.progress.note(self.noting_disk(outcome, notebook))
        except Stopped as stopped:
            if not self.progress.runs(self.progress.position):
                raise _OutOfTime from None  # an earlier statement left something running that we cannot stop
            self.progress.stop(stopped.outcome)
            raise _StartAgain from None
        finally:
            notebook.on_tick = lambda: self.check_time(1)

    def while_waiting(self, notebook: Connection) -> None:
        self.check_time(0.8)  # the rest is for the questions that have been reached
        if notebook.meter.seconds > PATIENCE and self.progress.skip_if_spare():
            raise _StartAgain

    def count_opening(self, names: list[bytes]) -> None:
        runner = self.runner
        if runner.can_share and names[-1] not in runner.counted:
            runner.sandbox.openings.students += not (runner.counted or runner.by_staff)
            outcomes = [self.progress.outcomes.get(position, Outcome()) for position in range(len(names) - 1)]
            runner.sandbox.openings.record(names, outcomes, runner.counted)

    def ask_all(self, waiting: list[_Waiting], notebook: Connection) -> None:
        """No hidden input is sent until all that the student will see has come back."""
        for hidden in (False, True):
            for each in list(waiting):
                if not self.answers.to_ask(each.looks, hidden):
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
                    if each.process is not notebook:
                        each.process.close()
                    waiting.remove(each)
                elif each.files is not None and self.answers.to_ask(each.looks, True):
                    waiting[waiting.index(each)] = each._replace(files=self.snapshot(notebook) or each.files)

    def ask(self, process: Connection, looks: list[int], hidden: bool | None) -> bool:
        """Gives whether the process can go on. With `hidden` None, it is the running notebook."""
        asked, done = self.answers.to_ask(looks, hidden), 0
        try:
            with self.deaths_as_outcomes(process):
                if hidden is False:
                    process.count_memory_from_here()
                requests = [self.program.looks[look].questions[number].request for look, number in asked]
                for outcome in process.exchange(requests):
                    if outcome.status in ("memory", "output", "time", "crash"):
                        raise Stopped(outcome)
                    self.answers.note(asked[done], self.noting_disk(outcome, process))
                    done += 1
            for then in filter(None, (self.program.looks[look].then for look in looks)):
                with contextlib.suppress(Stopped), self.deaths_as_outcomes(process):
                    then(lambda attempts: list(process.exchange([request for _, request in attempts])))
        except Stopped as stopped:
            self.answers.give_up(asked[done], stopped.outcome)
            return False
        except Died:
            if process.shared:
                raise
            self.uncopied.update(looks)
            return False
        return True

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
            self.disk_is_full |= scratch.disk_is_full(process.folder)
        return outcome

    def check_time(self, share: float) -> None:
        if time.monotonic() - self.runner.started > share * self.budget:
            raise _OutOfTime
