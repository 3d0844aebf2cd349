"""What is to be run, and what came of it. These plain values are all that a runner shares with the rest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from grader.sandbox.connection import Request
from grader.sandbox.protocol import Attempt, Call, Export, Outcome, Setup
from grader.submissions.sources import Cell, Statement


class Step(NamedTuple):
    """One top-level statement of the student's, or something of ours that is run between two of them."""

    request: Request
    statement: Statement | None = None
    ends_cell: bool = False


class Question(NamedTuple):
    """One call, on one input."""

    call: Call | Export
    request: Request
    case: int = 0
    hidden: bool = False

    @property
    def only_reads(self) -> bool:
        return isinstance(self.call, Export) or self.call.only_reads


Ask = Callable[[list[tuple[Attempt, Request]]], list[Outcome]]


class Look(NamedTuple):
    """The questions of one problem, to be asked once `after` steps have run."""

    after: int
    questions: list[Question]
    then: Callable[[Ask], None] | None = None  # may go on asking the process that answered them

    @property
    def only_reads(self) -> bool:
        return all(each.only_reads for each in self.questions)


@dataclass
class Program:
    steps: list[Step] = field(default_factory=list)
    looks: list[Look] = field(default_factory=list)
    setup: Setup = Setup()
    files: Mapping[str, bytes] = field(default_factory=dict)  # for the scratch folder
    files_digest: str = ""
    data_names: list[str] = field(default_factory=list)
    cells: dict[str, Cell] = field(default_factory=dict)  # by the file name that their code has in a child
    handed_out: int = 0  # the steps that it opens with that are the handout's
    altered: bool = False  # it has other data or the reference's answers, so a statement may fare otherwise
    stateless: bool = False  # no call can leave a trace for another, so they can share a process
    # The steps that no look seems to need. It is called only if one is slow. None means: run everything.
    spare: Callable[[], set[int]] | None = None


@dataclass
class Run:
    steps: dict[int, Outcome] = field(default_factory=dict)  # by position; those that ran or were stopped
    answers: list[list[Outcome] | None] = field(default_factory=list)  # for each look, unless time ran out
    skipped: set[int] = field(default_factory=set)  # to save time
    cells: dict[str, Cell] = field(default_factory=dict)  # as in the program, with any that it did not know
    disk_is_full: bool = False


class Runner(Protocol):
    """One runner serves one submission."""

    def run(self, program: Program) -> Run: ...
