"""The answer key of a code problem."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, Self

from msgspec import Struct, field
from msgspec.structs import replace

from grader.compare.rules import Rules
from grader.kinds import base

Form = Literal["recursive", "no_loops"]


class Case(Struct, kw_only=True, omit_defaults=True):
    name: str
    names: list[str]  # that the call takes from the submission
    weight: float
    cpu_seconds: float
    memory_mb: int
    hidden: bool = False
    call: str = ""
    imports: str = ""  # that the call needs, from the reference
    in_globals: bool = False  # the call sets, deletes or searches the notebook's names
    stdin: str = ""
    data: dict[str, bytes] = {}  # in place of the data files of these names
    rules: Rules = field(default_factory=Rules)
    test: str = ""
    raises: str = ""
    hint: str = ""
    is_variable: bool = False  # no function is called on inputs, so the expected value is the answer itself
    keeps_value_back: bool = False  # a self-check says how the answer differs, and not what it should be


class MistakenResult(Struct, omit_defaults=True):
    """What a known mistake does on one input that it gets wrong."""

    value: bytes = b""
    exception: str = ""  # its class and message
    broken_rules: list[str] = []


class Trial(Struct, omit_defaults=True):
    """One repeat of a case."""

    case: int
    inputs: bytes
    given: str  # the inputs, as code to paste
    scale: float
    expected: bytes = b""
    expected_size: int = 0  # known even where a kit leaves the value out; 0 until the reference has run
    rules: Rules | None = None  # if they differ from the case's, as tied rows do
    spelt: list[str] = []  # the expected value as it would be typed in, if the reference works it out
    second_opinion: bytes = b""
    mistakes: dict[int, MistakenResult] | None = None  # by position in `hints`; None if they were not run


class Key(base.Key, tag="code", dict=True, kw_only=True):
    cases: list[Case]
    trials: list[Trial]  # the smallest input of each case first
    cell_seconds: float  # for each top-level statement
    cell_memory_mb: int
    require: dict[str, str]  # watched target to the name that the author wrote
    forbid: dict[str, str]
    form: list[Form]
    unchanged: list[str]
    all_or_nothing: bool
    compare_source: str
    oracle: str
    before_each_cell: str
    not_allowed: list[str]
    imports: list[str]  # the modules that the reference imports
    has_scalar: bool = False  # a graded name holds a lone number, word or truth value, which can be guessed
    is_typed: bool = False  # the reference only spells its value out, as with a list of choices
    hints: list[str] = []
    starter: dict[str, str] = {}  # a placeholder for each graded name
    # The rest stays out of the kit.
    solution: str = ""
    reference: base.Reference | None = None
    uses_earlier: bool = False  # it may be run again with the reference's answers to earlier problems
    handed_out: frozenset[str] = frozenset()  # digests of the statements that students start from

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for case in self.cases for name in case.names))

    @cached_property
    def remembered(self) -> dict[Any, Any]:
        """What is worked out once for a whole class, such as the verdicts on an answer that many give."""
        return {}

    @cached_property
    def comparisons(self) -> dict[str, Any]:
        """The names of the author's compare.py."""
        names: dict[str, Any] = {"__name__": "compare"}
        exec(compile(self.compare_source, "compare.py", "exec"), names)
        return names

    def rules_of(self, trial: Trial) -> Rules:
        return trial.rules or self.cases[trial.case].rules

    @property
    def can_be_guessed(self) -> bool:
        return self.has_scalar or self.is_typed

    @property
    def has_one_input(self) -> bool:
        """A function's one result is then the whole answer, as a variable's value is."""
        return len(self.cases) == len(self.trials) == 1

    def keeping_values_back(self) -> Self:
        cases = [
            replace(case, keeps_value_back=case.is_variable or self.has_one_input) for case in self.cases
        ]
        return replace(self, cases=cases)

    def for_students(self) -> Self:
        """A hidden case keeps its name and its weight. Its graded names are in the starter anyway."""
        cases = [
            Case(
                name=case.name, names=case.names, weight=case.weight, cpu_seconds=1, memory_mb=1, hidden=True
            )
            if case.hidden
            else case
            for case in self.keeping_values_back().cases
        ]
        trials = [
            replace(trial, expected=b"", second_opinion=b"", spelt=[], mistakes=None)
            if (test := cases[trial.case].test) and "expected" not in test
            else trial
            for trial in self.trials
            if not cases[trial.case].hidden
        ]
        visible = {number for trial in trials for number in trial.mistakes or ()}
        return replace(
            self,
            cases=cases,
            trials=trials,
            hints=[hint if number in visible else "" for number, hint in enumerate(self.hints)],
            compare_source=self.compare_source if any(case.rules.function for case in cases) else "",
            warnings=[],
            solution="",
            reference=None,
            uses_earlier=False,
            handed_out=frozenset(),
        )

    def is_given_away(self) -> bool:
        """Whether full marks need only variables whose values are in the kit, for its check to compare."""
        kit = self.for_students()
        held = {trial.case for trial in kit.trials if trial.expected}
        return self.points > 0 and all(
            position in held and case.is_variable and not case.data and case.rules.method != "plot"
            for position, case in enumerate(kit.cases)
            if case.weight or self.all_or_nothing or not any(each.weight for each in kit.cases)
        )

    def for_live_check(self, namespace: dict[str, Any]) -> Self:
        """Its cells cannot be run again on other data. What made a variable was not watched as it ran."""
        trials = [trial for trial in self.trials if not self.cases[trial.case].data]
        is_watched = all(callable(namespace.get(name)) for name in self.names)
        return replace(self, trials=trials, require=self.require if is_watched else {}, before_each_cell="")

    def with_limits(self, cpu_seconds: Callable[[float], float], memory_share: float = 1) -> Self:
        cases = [
            replace(
                case, cpu_seconds=cpu_seconds(case.cpu_seconds), memory_mb=int(case.memory_mb * memory_share)
            )
            for case in self.cases
        ]
        memory = int(self.cell_memory_mb * memory_share)
        return replace(self, cases=cases, cell_seconds=cpu_seconds(self.cell_seconds), cell_memory_mb=memory)

    def checkable(self) -> bool:
        return not all(case.hidden for case in self.cases)
