"""The class as markers see it: numbered students, equal answers, and what is left to do."""

from collections import Counter, defaultdict
from typing import NamedTuple

from grader.gradebook.answer_versions import has_changed, version_of
from grader.gradebook.marks import WHOLE, Mark
from grader.grading.class_results import ClassResults
from grader.marking.answers import equal_answers
from grader.records import Result, ScoredProblem
from grader.reports import attention
from grader.reports.attention import Reason
from grader.text import digest

# The screen shows these in other ways, and looking into them would not clear them.
_NOT_TO_CHECK = ("outdated", "changed under override")


class Place(NamedTuple):
    """One student's answer to a problem, or their WHOLE submission."""

    student: str
    problem: str


class Classroom:
    """Use it only inside `with graded.current():`, and call `update` first."""

    def __init__(self, graded: ClassResults) -> None:
        self.graded = graded
        self.numbers: dict[str, int] = {}  # by student, in an order that says nothing of their names
        self.by_handle: dict[str, str] = {}
        self.results: dict[str, Result] = {}
        self._found_from: tuple[object, ...] = (None, None)
        self._decided_from: tuple[object, ...] = (None, None)
        self._positions: dict[str, int] = {}
        self._groups: dict[str, list[list[str]]] = {}
        self._flagged: list[Place] | None = None

    def update(self) -> None:
        graded = self.graded
        found_from, decided_from = (
            (graded.records, graded.scheme),
            (graded.decisions, graded.rubrics.by_problem),
        )
        if not same_objects(found_from, self._found_from):
            self.by_handle = dict(sorted((self.handle(student), student) for student in graded.records))
            self.numbers = {student: n for n, student in enumerate(self.by_handle.values(), 1)}
            self._positions = {id: position for position, id in enumerate(graded.scheme.problems)}
            self._groups = {}
        elif same_objects(decided_from, self._decided_from):
            return
        self.results = {student: graded.result(student) for student in self.numbers}
        self._found_from, self._decided_from, self._flagged = found_from, decided_from, None

    def handle(self, student: str) -> str:
        """What stands for the student in an address."""
        return digest(self.graded.assignment.config.title, student)[:12]

    def answer(self, place: Place) -> ScoredProblem:
        return self.results[place.student].problems[self._positions[place.problem]]

    def mark(self, place: Place) -> Mark:
        """The one that counts, which may come from the row of the student's group."""
        decided = self.graded.decisions.about(self.graded.record(place.student).hand_in)
        return decided.marks.get(place.problem, Mark())

    def version(self, place: Place) -> str:
        return version_of(self.graded.record(place.student), place.problem)

    def groups(self, problem: str) -> list[list[str]]:
        """The students who gave each different answer."""
        if problem not in self._groups:
            self._groups[problem] = equal_answers(
                (self.graded.record(student), self.answer(Place(student, problem)))
                for student in self.numbers
            )
        return self._groups[problem]

    def same_answer(self, place: Place) -> list[Place]:
        if place.problem == WHOLE:
            return [place]
        group = next(group for group in self.groups(place.problem) if place.student in group)
        return [Place(student, place.problem) for student in group]

    def by_mark(self, places: list[Place]) -> list[list[Place]]:
        """One key marks only those who have one mark, so it never sweeps away a marker's exception."""
        parts = defaultdict(list)
        for place in places:
            mark = self.mark(place)
            parts[mark.score, mark.rubric_items, mark.comment].append(place)
        return list(parts.values())

    def has_changed(self, place: Place) -> bool:
        """Whether the student handed in another answer after staff marked this one."""
        result = self.results[place.student]
        if not any(flag.kind == "changed under override" for flag in result.flags):
            return False
        if place.problem == WHOLE:
            return not any(self.has_changed(Place(place.student, id)) for id in self._positions)
        marked_on = self.answer(place).marked_on
        return bool(marked_on) and has_changed(marked_on, self.graded.record(place.student), place.problem)

    def needs_mark(self, place: Place) -> bool:
        return self.answer(place).score is None or self.has_changed(place)

    def flags(self, place: Place) -> list[Reason]:
        """Those of the staff page's reasons for a look that are about this place."""
        return self._reasons_of(place.student).get(place.problem, [])

    def _reasons_of(self, student: str) -> dict[str, list[Reason]]:
        """By problem. Work that could not be read is flagged as a WHOLE, and not on each problem."""
        result, refusal = self.results[student], self.graded.record(student).refusal
        problems_with: dict[tuple[str, str], list[str]] = defaultdict(list)
        for problem in result.problems:
            for flag in (flag for flag in problem.flags if flag != refusal):
                problems_with[flag.kind, flag.message].append(problem.id)
        found = defaultdict(list)
        for reason in attention.reasons(result):
            if reason.kind not in _NOT_TO_CHECK:
                for id in problems_with.get((reason.kind, reason.message), [WHOLE]):
                    found[id].append(reason)
        return found

    def flags_hash(self, place: Place) -> str:
        """The letter keeps a spreadsheet from reading it as a number."""
        messages = [flag.message for flag in self.flags(place)]
        return f"f{digest(self.version(place), *messages)[:8]}" if messages else ""

    def needs_look(self, place: Place) -> bool:
        if self.has_changed(place):
            return True
        if not self.flags(place) or (place.problem != WHOLE and self.answer(place).override is not None):
            return False
        return self.mark(place).flags_checked != self.flags_hash(place)

    def flagged(self) -> list[Place]:
        """The rarest kind of flag comes first."""
        if self._flagged is None:
            kinds = {}
            for student in self.results:
                reasons = self._reasons_of(student)
                for place in (Place(student, id) for id in [WHOLE, *self._positions]):
                    if place.problem in reasons:
                        kinds[place] = reasons[place.problem][0].kind
                    elif self.has_changed(place):
                        kinds[place] = "changed under override"
            counts = Counter(kinds.values())
            self._flagged = sorted(kinds, key=lambda place: (counts[kinds[place]], kinds[place]))
        return self._flagged


def same_objects(first: tuple[object, ...], second: tuple[object, ...]) -> bool:
    """An open results folder replaces each of its parts when it changes, so this tells whether any has."""
    return all(one is other for one, other in zip(first, second, strict=True))
