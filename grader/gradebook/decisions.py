"""What staff decided, and which student each row of marks.csv is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.findings import HandIn
from grader.gradebook.marks import GROUP, WHOLE, Mark, MarksRow
from grader.lms.roster import SIMILAR_ID, Roster, loose_id
from grader.text import closest, shorten


class Decided(Struct):
    """All that staff decided about one student."""

    marks: dict[str, Mark] = {}  # by problem, or WHOLE
    due: datetime | None = None
    submitted: datetime | None = None


class Students:
    """Tells whom an id or a name in marks.csv means."""

    def __init__(self, roster: Roster | None) -> None:
        self._roster = roster or Roster([])
        self.enrolled = {student.id for student in self._roster.students}
        self.meant_by = cache(self._meant_by)

    def _meant_by(self, typed: str) -> tuple[str, str, str]:
        """The id, its loose form, and a key that is equal for any two ways to write one student."""
        if typed.lower().startswith(GROUP):
            group = group_key(typed[len(GROUP) :])
            return group, group, group
        found = self._roster.with_id(typed) or self._roster.with_name(typed)
        if len(found) > 1:
            ids = shorten(" or ".join(student.id for student in found))
            raise ValueError(f"`{shorten(typed, 60)}` could be {ids}. Write one of these ids.")
        id = found[0].id if found else typed
        return id, loose_id(id), id if found else loose_id(id)


def group_key(name: str) -> str:
    return GROUP + " ".join(name.casefold().split())


class Decisions:
    def __init__(self, path: Path, rows: list[MarksRow], students: Students) -> None:
        """Raises UsageError if a row could mean two students, or two rows disagree."""
        self.path, self._students = path, students
        self._rows: dict[str, list[tuple[str, MarksRow]]] = defaultdict(list)  # by loose id, with the id
        self._by_answer: dict[tuple[str, str], list[MarksRow]] = defaultdict(list)
        self._timed: list[tuple[str, MarksRow]] = []
        for row in rows:
            try:
                id, loose, key = students.meant_by(row.student)
            except ValueError as error:
                raise UsageError(f"{path}, line {row.line}: {error}") from None
            self._rows[loose].append((id, row))
            self._by_answer[key, row.problem].append(row)
            if row.due or row.submitted:
                self._timed.append((key, row))
        self._refuse_disagreements()

    def about(self, hand_in: HandIn) -> Decided:
        """A student's own rows come before their group's."""
        rows = self._rows_for(hand_in)
        decided = Decided(_merged(rows))
        for row in rows:
            decided.due, decided.submitted = row.due or decided.due, row.submitted or decided.submitted
        return decided

    def own_mark(self, student: str, problem: str) -> Mark:
        """What the rows for this very id, or `group:NAME`, say."""
        rows = self._by_answer.get((self._students.meant_by(student)[2], problem), [])
        return _merged(rows).get(problem, Mark())

    def means(self, student: str) -> Callable[[str], bool]:
        """Tells whether a typed id or name is this student's."""
        key = self._students.meant_by(student)[2]
        return lambda typed: self._students.meant_by(typed)[2] == key

    def with_rubric_items(self) -> list[MarksRow]:
        return [row for rows in self._rows.values() for _, row in rows if row.mark.rubric_items]

    def extensions(self) -> list[datetime]:
        return [row.due for _, row in self._timed if row.due]

    def unmatched(self, hand_ins: list[HandIn]) -> list[str]:
        """A message for each row that did not reach its student, or reached several."""
        reached = defaultdict(set)
        known: dict[str, str] = {}
        for each in hand_ins if self._rows else ():
            known |= {each.student: each.student, each.name or each.student: each.student}
            known |= dict.fromkeys([each.group, GROUP + each.group], GROUP + each.group) if each.group else {}
            for row in self._rows_for(each):
                reached[row.student].add(each.student)
        messages = []
        for line, typed in sorted((row.line, row.student) for rows in self._rows.values() for _, row in rows):
            start = f"{self.path}, line {line}: `{shorten(typed, 60)}`"
            if len(reached[typed]) > 1 and not typed.lower().startswith(GROUP):
                messages.append(
                    f"{start} fits {shorten(' and '.join(sorted(reached[typed])))}. Use a roster."
                )
            elif not reached[typed]:
                guess = closest(typed[:100], known) if len(messages) < 20 else None
                fix = f"Did you mean `{shorten(known[guess], 60)}`?" if guess else "Use the id in grades.csv."
                messages.append(f"{start} is no student's id, so the row was not applied. {fix}")
        return messages

    def _rows_for(self, hand_in: HandIn) -> list[MarksRow]:
        """An alias counts only as it is written, and a bare number never: it may be another student's id."""
        if not self._rows:
            return []
        must_be_exact = SIMILAR_ID in hand_in.flags
        own = [
            row
            for id, row in self._rows.get(loose_id(hand_in.student), [])
            if id == hand_in.student or not (must_be_exact or id in self._students.enrolled)
        ]
        by_alias = [
            row
            for alias in hand_in.aliases
            if not alias.isdigit()
            for id, row in self._rows.get(loose_id(alias), [])
            if id == alias
        ]
        of_group = self._rows.get(group_key(hand_in.group), []) if hand_in.group else []
        return [*(row for _, row in of_group), *by_alias, *own]

    def _refuse_disagreements(self) -> None:
        for rows in self._by_answer.values():
            if len(rows) > 1:
                self._one_value("score", ((WHOLE, row, row.mark.score) for row in rows))
                self._one_value("comment", ((WHOLE, row, row.mark.comment or None) for row in rows))
        self._one_value("due", ((key, row, row.due) for key, row in self._timed))
        self._one_value("submitted", ((key, row, row.submitted) for key, row in self._timed))

    def _one_value(self, column: str, cells: Iterable[tuple[str, MarksRow, Any]]) -> None:
        first: dict[str, tuple[int, Any]] = {}
        for key, row, value in cells:
            if value is not None and first.setdefault(key, (row.line, value))[1] != value:
                message = f"line {first[key][0]} gives another `{column}` for this. Keep one."
                raise UsageError(f"{self.path}, line {row.line}: {message}")


def _merged(rows: list[MarksRow]) -> dict[str, Mark]:
    """By problem. A score and its comment may be on different rows, and a later row's come first."""
    marks: dict[str, Mark] = {}
    for row in rows:
        if earlier := marks.get(row.problem):
            with_score = earlier if row.mark.score is None else row.mark
            marks[row.problem] = replace(
                with_score,
                comment=row.mark.comment or earlier.comment,
                flags_checked=row.mark.flags_checked or earlier.flags_checked,
            )
        else:
            marks[row.problem] = row.mark
    return marks
