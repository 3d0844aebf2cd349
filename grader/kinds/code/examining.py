"""Grading a student's code problems together. The notebook runs once, unless a mark needs more."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from grader.execution.program import Runner
from grader.kinds.code import explaining, looks, symptoms
from grader.kinds.code.dependence import earlier_used
from grader.kinds.code.evidence import Evidence, Sight, Trace
from grader.kinds.code.follow_through import follow_through
from grader.kinds.code.judging import Judged, judge
from grader.kinds.code.key import Key
from grader.kinds.code.line_search import unexplained
from grader.kinds.code.planning import observe
from grader.kinds.code.questions import parts_of
from grader.records import ProblemResult, failures
from grader.submissions.work import Work

_CHEAP_TO_READ = 200_000  # bytes


@dataclass
class Examination:
    work: Work
    data: Mapping[str, bytes]
    runner: Runner
    on_fault: Callable[[Key, Exception], ProblemResult]
    traces: list[Trace] = field(default_factory=list)
    files: dict[str, None] = field(default_factory=dict)  # the names of those that were graded

    def results(
        self, keys: list[Key], wanted: list[str], reference_runner: Callable[[], Runner] | None = None
    ) -> dict[str, ProblemResult]:
        """By problem. `keys` are in the assignment's order, and hold the problems before the wanted ones."""
        judged = self._own_marks([key for key in keys if key.id in wanted])
        results = {id: _hinted(each) for id, each in judged.items()}
        self.files = dict.fromkeys(
            filter(None, (each.evidence.sight.source.name for each in judged.values()))
        )
        hopeful = [
            position
            for position, key in enumerate(keys)
            if key.uses_earlier and key.id in judged and judged[key.id].lost_marks
            if earlier_used(self.work, judged[key.id].evidence.sight, keys[:position])
        ]
        if hopeful and reference_runner:
            judged |= self._own_marks([key for key in keys[: hopeful[-1]] if key.id not in judged])
            in_order = [judged[key.id] for key in keys[: hopeful[-1] + 1]]
            results |= follow_through(self.work, in_order, wanted, self.data, self.runner, reference_runner)
        return results

    def notes(self) -> list[str]:
        return explaining.notes(self.work, self.traces)

    def _own_marks(self, keys: list[Key]) -> dict[str, Judged]:
        found = self._look([looks.first_look(self.work, key) for key in keys], may_skip=True)
        # Skipping a statement is only a way to go faster, so a loss is confirmed by a run that skips nothing.
        doubtful = [each.evidence.sight for each, skipped in found.values() if skipped and each.share != 1]
        return {id: each for id, (each, _) in (found | self._look(doubtful, may_skip=False)).items()}

    def _look(self, firsts: list[Sight], may_skip: bool) -> dict[str, tuple[Judged, bool]]:
        """By problem: the look that counts, and whether any run behind it skipped a statement.

        A second look that only reads a variable is so cheap that it is taken in the first run.
        """
        seconds = {sight.key.id: looks.second_looks(sight) for sight in firsts if _is_cheap(sight.key)}
        evidence = self._observe([*firsts, *(sight for each in seconds.values() for sight in each)], may_skip)
        judged = {each.sight.key.id: self._judge(each) for each in evidence[: len(firsts)]}
        lost = [each.evidence.sight for id, each in judged.items() if each.lost_marks and id not in seconds]
        more = [sight for first in lost for sight in looks.second_looks(first)]
        more += [
            sight for each in judged.values() if each.lost_marks for sight in looks.without_failed_cells(each)
        ]
        evidence += self._observe(more, may_skip)
        found = {}
        for id, first in judged.items():
            others = [
                each for each in evidence[len(firsts) :] if first.lost_marks and each.sight.key.id == id
            ]
            skipped = any(trace.skipped for each in [first.evidence, *others] for trace in _traces(each))
            found[id] = looks.best(self.work, first, list(map(self._judge, others))), skipped
        return found

    def _observe(self, sights: list[Sight], may_skip: bool) -> list[Evidence]:
        found = observe(self.work, sights, self.data, self.runner, may_skip=may_skip) if sights else []
        self.traces += [trace for evidence in found for trace in _traces(evidence)]
        return found

    def _judge(self, evidence: Evidence) -> Judged:
        try:
            return judge(self.work, evidence)
        except Exception as error:
            return Judged(self.on_fault(evidence.sight.key, error), None, evidence)


def _hinted(judged: Judged) -> ProblemResult:
    """The line search skips cases that have a hint, so it is planned before general hints are added."""
    result = judged.result
    if judged.share is not None and failures(result) and not judged.evidence.presence:
        result.unexplained = unexplained(result, judged.evidence)
        symptoms.add_hints(result, judged.evidence)
    return result


def _traces(evidence: Evidence) -> list[Trace]:
    return [evidence.presence[1]] if evidence.presence else evidence.traces


def _is_cheap(key: Key) -> bool:
    only_reads = all(each.only_reads for part in parts_of(key) for each in part.questions)
    return only_reads and sum(trial.expected_size for trial in key.trials) < _CHEAP_TO_READ
