"""What a marker sees of one answer, and where each key leads from there."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal
from urllib.parse import urlencode

from markupsafe import Markup
from msgspec import structs

from grader.gradebook.marks import WHOLE
from grader.gradebook.rubrics import Item, Rubric
from grader.gradebook.store import Damaged
from grader.marking import anonymity, saved_work
from grader.marking.actions import fingerprint
from grader.marking.classroom import Classroom, Place
from grader.marking.queues import Queue, flagged_queue, question_queue
from grader.reports import pages
from grader.reports.attention import Reason
from grader.submissions.submission import Files

Scope = Literal["", "alone", "together"]
_OUTDATED = Reason("outdated", "The work, the problem or the grader has changed. Grade the class again.")


@dataclass(frozen=True)
class View:
    """All that an address says besides the place."""

    flagged: bool = False  # going through the flags, and not through one question
    names: bool = False
    whole: bool = False  # the whole submission is shown
    scope: Scope = ""  # empty for the question's default


@dataclass
class Screen:
    room: Classroom
    place: Place
    view: View
    others: dict[str, Place]  # where the other markers are

    def __post_init__(self) -> None:
        graded, (student, problem) = self.room.graded, self.place
        self.result, self.record = self.room.results[student], graded.record(student)
        self.answer = None if problem == WHOLE else self.room.answer(self.place)
        self.rubric: Rubric | None = graded.rubrics.by_problem.get(problem)
        self.prompt = graded.assignment.specs[problem].prompt.strip() if self.answer else ""
        self.points = self.answer.points if self.answer else self.result.possible
        self.mark = self.room.mark(self.place)
        self.same_answer = self.room.same_answer(self.place)
        self.same_mark = next(each for each in self.room.by_mark(self.same_answer) if self.place in each)
        self.trouble = ""  # why the student's files cannot be shown

    @property
    def together(self) -> bool:
        """Equal written answers are marked together, unless they have figures, which may not be equal.

        Overriding the grader for many must be asked for.
        """
        if self.view.scope:
            return self.view.scope == "together"
        if self.view.flagged or not (self.answer and self.answer.manual):
            return False
        return not (self._around and self._around.has_figure_in_answer())

    @property
    def reached(self) -> list[Place]:
        """Whose marks a key changes."""
        return self.same_mark if self.together else [self.place]

    def fingerprint(self, places: list[Place]) -> str:
        return fingerprint(self.room, places)

    @cached_property
    def queue(self) -> Queue:
        is_flags = self.view.flagged or not self.answer
        return flagged_queue(self.room) if is_flags else question_queue(self.room, self.place.problem)

    def address(self, place: Place | None = None, **changes: bool | Scope) -> str:
        view = replace(self.view, **changes)  # type: ignore[arg-type]
        student, problem = place or self.place
        settings = {name: 1 if value is True else value for name, value in vars(view).items() if value}
        return "answer?" + urlencode({"problem": problem, "student": self.room.handle(student), **settings})

    def address_beside(self, step: int) -> str:
        place = self.queue.beside(self.place, step)
        return self.address(place, scope="", whole=False) if place else ""

    def address_of_classmate(self) -> str:
        """Of the next student who gave this answer."""
        following = self.same_answer.index(self.place) + 1
        return self.address(self.same_answer[following % len(self.same_answer)])

    def label(self, student: str) -> str:
        name = self.room.results[student].name
        if not self.view.names:
            return f"Student {self.room.numbers[student]}"
        return f"{name} ({student})" if name and name != student else student

    def company(self) -> list[str]:
        return [name for name, place in self.others.items() if place in self.same_answer]

    def items(self) -> list[tuple[str, Item, int]]:
        """Each item in use, after its name and before the number of students who have it."""
        problem = self.place.problem
        answers = (self.room.answer(Place(student, problem)) for student in self.room.results)
        counts = Counter(name for answer in answers for name in answer.rubric_items)
        return (
            [(name, item, counts[name]) for name, item in self.rubric.in_use().items()] if self.rubric else []
        )

    def flags(self) -> list[Reason]:
        flags = self.room.flags(self.place)
        if self.place.problem in self.room.graded.freshness.outdated(self.record):
            flags = [*flags, _OUTDATED]
        if self.view.names:
            return flags
        return [Reason(flag.kind, anonymity.with_numbers(flag.message, self.room.numbers)) for flag in flags]

    def feedback(self) -> pages.Card:
        """What the grader made of the answer, whatever staff have decided since."""
        answer = self.room.answer(self.place)
        return pages.card_of(structs.replace(answer, override=None, score=answer.earned), {})

    def files(self) -> list[saved_work.File]:
        """The whole submission, or the cells around the answer."""
        if self.view.whole or not self.answer:
            return saved_work.whole_submission(self._files)
        return [self._around] if self._around else []

    @cached_property
    def _files(self) -> Files:
        try:
            return self.room.graded.files(self.place.student)
        except Damaged:
            self.trouble = "The stored copy of this work is damaged. Grade the class again."
            return {}

    @cached_property
    def _around(self) -> saved_work.File | None:
        graded_first = dict(sorted(self._files.items(), key=lambda file: file[0] not in self.record.files))
        return saved_work.around_answer(graded_first, self.room.answer(self.place), self.prompt)

    def hiding_name(self, html: Markup, student: str) -> Markup:
        return html if self.view.names else anonymity.without_name(html, self.room.graded.record(student))
