"""What a marker can do to marks and rubrics. Each action is on disk when it returns, and can be undone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.history import Change
from grader.gradebook.marks import WHOLE, Mark
from grader.gradebook.marks_file import Answer, Conflict, alike
from grader.gradebook.rubrics import Item, Rubric
from grader.kinds.manual import RubricStart
from grader.marking.classroom import Classroom, Place
from grader.text import digest, plural


@dataclass
class UndoEntry:
    """One action, with what it takes to undo it."""

    place: Place  # that was on the screen
    changes: list[Change] = field(default_factory=list)
    rubrics: tuple[Rubric, Rubric] | None = None  # before and after


def fingerprint(room: Classroom, places: list[Place]) -> str:
    """Of the answers and marks on a marker's screen, so that nobody changes what they have not seen."""
    return digest(msgspec.json.encode([(place, room.version(place), room.mark(place)) for place in places]))


def item_fingerprint(item: Item) -> str:
    return digest(msgspec.json.encode(item))


class Marker:
    """One member of staff. Each method gives a sentence that says what it did."""

    def __init__(self, name: str, room: Classroom) -> None:
        self.name, self._room, self._graded = name, room, room.graded
        self.steps: list[UndoEntry] = []

    def toggle_item(self, shown: Place, places: list[Place], name: str) -> str:
        rubric = self._rubric(shown.problem)
        if name not in rubric.in_use():
            raise Conflict("Another marker has removed that rubric item.")
        known = {each for each in self._room.mark(shown).rubric_items if each in rubric.items}
        return self._give(shown, places, rubric.scored(Mark(rubric_items=tuple(known ^ {name}))))

    def set_score(self, shown: Place, places: list[Place], score: float | None) -> str:
        """It takes the place of any rubric items. None leaves the answer to the grader again."""
        return self._give(shown, places, Mark(score))

    def spread(self, shown: Place, places: list[Place]) -> str:
        """Give the mark on the screen, with its comment, to all of `places`."""
        mark = self._room.mark(shown)
        return self._save(
            shown, places, lambda place, old: replace(self._given(place, old, mark), comment=mark.comment)
        )

    def set_comment(self, shown: Place, places: list[Place], comment: str) -> str:
        return self._save(shown, places, lambda _, old: self._signed(replace(old, comment=comment)))

    def accept(self, shown: Place, places: list[Place]) -> str:
        """The flags have been looked into, and the mark stands for the answer as it is now."""

        def accepted(place: Place, old: Mark) -> Mark:
            mark = self._given(place, old, old) if self._room.has_changed(place) else old
            return self._signed(replace(mark, flags_checked=self._room.flags_hash(place)))

        return self._save(shown, places, accepted)

    def add_item(self, shown: Place, places: list[Place], item: Item) -> str:
        """The item is also given to `places`. A rubric that opens with a deduction starts from full marks."""
        rubric = self._rubric(shown.problem)
        name = _new_name(item.comment, rubric)
        start = rubric.start
        if item.points and not rubric.in_use():
            start = "full" if item.points < 0 else "zero"
        step = self._change_rubric(shown, start, {name: item})
        if places:
            self.toggle_item(shown, places, name)
            step.changes = self.steps.pop().changes
        return "Added the item."

    def change_item(self, shown: Place, name: str, seen: str, item: Item | None) -> str:
        """None removes it."""
        rubric = self._rubric(shown.problem)
        if name not in rubric.items or item_fingerprint(rubric.items[name]) != seen:
            raise Conflict("Another marker has changed that rubric item meanwhile.")
        step = self._change_rubric(
            shown, rubric.start, {name: item or replace(rubric.items[name], removed=True)}
        )
        changes = self._graded.follow_rubrics()
        step.changes = [] if item else changes  # other marks follow by themselves when this is undone
        return f"{'Changed' if item else 'Removed'} the item, which moved {plural(len(changes), 'mark')}."

    def set_start(self, shown: Place, start: RubricStart) -> str:
        self._change_rubric(shown, start, {})
        return f"Changed the start, which moved {plural(len(self._graded.follow_rubrics()), 'mark')}."

    def undo(self) -> tuple[Place, str]:
        """A step that others have built on is dropped, and their work stands."""
        if not self.steps:
            raise UsageError("There is nothing to undo.")
        step, decisions = self.steps.pop(), self._graded.decisions
        problem = step.place.problem
        now = {(each.student, problem): decisions.own_mark(each.student, problem) for each in step.changes}
        for change, mark in zip(step.changes, now.values(), strict=True):
            if not alike(mark, self._scored(problem, change.after)):
                raise Conflict(f"Not undone: {mark.marker or 'somebody'} has changed that mark since.")
        if step.rubrics:
            self._undo_rubric(step, *step.rubrics)
        if step.changes:
            before = {(each.student, problem): self._scored(problem, each.before) for each in step.changes}
            self._graded.save_marks(before, now)
        self._graded.follow_rubrics()
        return step.place, "Undone."

    def _undo_rubric(self, step: UndoEntry, before: Rubric, after: Rubric) -> None:
        problem = step.place.problem
        now = self._rubric(problem)
        edited = [name for name, item in after.items.items() if item != before.items.get(name)]
        if now.start != after.start or any(now.items.get(name) != after.items[name] for name in edited):
            raise Conflict("Not undone: the rubric has been changed since.")
        added = set(edited) - before.items.keys()
        rows = [row for row in self._graded.decisions.with_rubric_items() if row.problem == problem]
        if sum(not added.isdisjoint(row.mark.rubric_items) for row in rows) > len(step.changes):
            raise Conflict("Not undone: other answers have been given that item since.")
        items = {name: before.items.get(name) or replace(after.items[name], removed=True) for name in edited}
        self._graded.rubrics.write(problem, before.start, items)

    def _rubric(self, problem: str) -> Rubric:
        if problem == WHOLE:
            raise UsageError("A total has no rubric.")
        return self._graded.rubrics.by_problem[problem]

    def _scored(self, problem: str, mark: Mark) -> Mark:
        return self._rubric(problem).scored(mark) if mark.rubric_items else mark

    def _change_rubric(self, shown: Place, start: RubricStart, items: dict[str, Item]) -> UndoEntry:
        before = self._rubric(shown.problem)
        self._graded.rubrics.write(shown.problem, start, items)
        self.steps.append(UndoEntry(shown, rubrics=(before, self._rubric(shown.problem))))
        return self.steps[-1]

    def _give(self, shown: Place, places: list[Place], mark: Mark) -> str:
        return self._save(shown, places, lambda place, old: self._given(place, old, mark))

    def _given(self, place: Place, old: Mark, mark: Mark) -> Mark:
        """`old`, with the score and the items of `mark`."""
        version = "" if mark.score is None else self._room.version(place)
        return replace(
            old, score=mark.score, rubric_items=mark.rubric_items, marked_on=version, marker=self.name
        )

    def _signed(self, mark: Mark) -> Mark:
        """A score keeps the name of whoever gave it."""
        return replace(mark, marker=self.name) if mark.score is None else mark

    def _save(self, shown: Place, places: list[Place], new: Callable[[Place, Mark], Mark]) -> str:
        marks: dict[Answer, Mark] = {place: new(place, self._room.mark(place)) for place in places}
        seen = {place: self._graded.decisions.own_mark(*place) for place in marks}
        self.steps.append(UndoEntry(shown, self._graded.save_marks(marks, seen)))
        return "Saved." if len(places) == 1 else f"Saved for {plural(len(places), 'student')}."


def _new_name(comment: str, rubric: Rubric) -> str:
    """The comment's first words, so that marks.csv can be read without the rubric at hand."""
    stem = "_".join(re.findall(r"\w+", comment.lower())[:4])[:40] or "item"
    names = (f"{stem}_{n}" if n > 1 else stem for n in range(1, len(rubric.items) + 2))
    return next(name for name in names if name not in rubric.items)
