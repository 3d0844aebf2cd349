"""Which of a program's questions have been answered, over all the processes that it has taken."""

from collections import Counter

from grader.execution.program import Look
from grader.sandbox.protocol import Outcome

TIMEOUTS = 3  # that one problem may cost
Place = tuple[int, int]  # a look, and one of its questions


class Answers:
    def __init__(self, looks: list[Look]) -> None:
        self._looks = looks
        self._found: list[dict[int, Outcome]] = [{} for _ in looks]
        self._given_up: set[tuple[int, int]] = set()  # a look, and one of its cases
        self._timeouts: Counter[int] = Counter()  # by look

    def pending(self) -> list[int]:
        """The looks that still lack an answer, in the order that the notebook reaches them."""
        looks = self._looks
        numbers = [n for n, look in enumerate(looks) if len(self._found[n]) < len(look.questions)]
        return sorted(numbers, key=lambda n: (looks[n].after, not looks[n].only_reads))

    def to_ask(self, looks: list[int], hidden: bool | None) -> list[Place]:
        """Those answered in an earlier process are asked again, since later ones may build on them."""
        return [
            (look, number)
            for look in looks
            for number, question in enumerate(self._looks[look].questions)
            if hidden in (None, question.hidden) and (look, question.case) not in self._given_up
        ]

    def note(self, place: Place, outcome: Outcome) -> None:
        look, number = place
        self._found[look].setdefault(number, outcome)

    def give_up(self, place: Place, outcome: Outcome) -> None:
        """The outcome ended a process, so it stands for the rest of its case too."""
        look, number = place
        questions = self._looks[look].questions
        self._timeouts[look] += outcome.status == "time"
        not_run = Outcome("time", message=f"not run, after {TIMEOUTS} timeouts")
        for other, question in enumerate(questions):
            same_case = question.case == questions[number].case
            if same_case or self._timeouts[look] >= TIMEOUTS:
                self.note((look, other), outcome if same_case else not_run)
                self._given_up.add((look, question.case))

    def by_look(self) -> list[list[Outcome] | None]:
        """None for a look that is still pending."""
        return [
            [found[number] for number in sorted(found)] if len(found) == len(look.questions) else None
            for look, found in zip(self._looks, self._found, strict=True)
        ]
