"""The answer key of a code problem."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct
from msgspec.structs import replace

from grader.compare.rules import Rules
from grader.kinds import base
from grader.records import ProblemResult

if TYPE_CHECKING:
    from grader.submissions.work import Work


class Case(Struct):
    name: str
    call: str
    names: list[str]  # that the call takes from the submission
    imports: str  # that the call needs, from solution.py
    rules: Rules
    raises: str
    hidden: bool
    weight: float
    cpu_seconds: float
    memory_mb: int


class Slip(Struct, omit_defaults=True):
    """What a known mistake does on one input that it gets wrong."""

    value: bytes = b""
    exception: str = ""  # its class and message
    broken_rules: list[str] = []


class Trial(Struct):
    """One repeat of a case."""

    case: int
    inputs: bytes
    given: str  # the inputs, as code to paste
    scale: float
    expected: bytes = b""
    second_opinion: bytes = b""
    slips: dict[int, Slip] | None = None  # by position in `hints`; None if mistakes were not run here


class Key(base.Key, tag="code", dict=True):
    cases: list[Case]
    trials: list[Trial]  # the smallest input of each case first
    course_limits: tuple[float, int]  # seconds and megabytes for a top-level statement
    require: dict[str, str]  # watched target to the name that the author wrote
    forbid: dict[str, str]
    unchanged: list[str]
    compare_source: str
    oracle: str
    hints: list[str] = []
    starter: dict[str, str] = {}  # a placeholder for each graded name
    solution: str = ""

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for case in self.cases for name in case.names))

    @cached_property
    def verdicts(self) -> dict[str, Any]:
        """By the signature of a student's outcomes, so that equal answers are judged once."""
        return {}

    @cached_property
    def comparisons(self) -> dict[str, Any]:
        """The names of the author's compare.py."""
        names: dict[str, Any] = {"__name__": "compare"}
        exec(compile(self.compare_source, "compare.py", "exec"), names)
        return names

    def for_students(self) -> Self:
        """Hidden cases keep no input, call or rule. Their graded names are in the starter anyway."""
        cases = [
            replace(case, call="", imports="", rules=Rules(), raises="") if case.hidden else case
            for case in self.cases
        ]
        trials = [trial for trial in self.trials if not self.cases[trial.case].hidden]
        visible = {number for trial in trials for number in trial.slips or ()}
        hints = [hint if number in visible else "" for number, hint in enumerate(self.hints)]
        source = self.compare_source if any(case.rules.function for case in cases) else ""
        return replace(
            self, cases=cases, trials=trials, hints=hints, compare_source=source, solution="", warnings=[]
        )

    def with_limits(self, cpu_seconds: Callable[[float], float], memory_share: float = 1) -> Self:
        cases = [
            replace(
                case, cpu_seconds=cpu_seconds(case.cpu_seconds), memory_mb=int(case.memory_mb * memory_share)
            )
            for case in self.cases
        ]
        return replace(self, cases=cases)

    def checkable(self) -> bool:
        return not all(case.hidden for case in self.cases)

    def judge(self, work: "Work") -> ProblemResult:
        from grader.kinds.code.judging import judge

        return judge(self, work)
