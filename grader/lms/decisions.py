"""What staff decided, applied to what the grader found: marks, comments, extensions and lateness."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.config import Config
from grader.errors import UsageError
from grader.lms.attempts import LATE_IN_CANVAS
from grader.lms.deadlines import Deadline, read_deadline
from grader.lms.marks import WHOLE, Field, Mark, read_marks
from grader.lms.roster import SIMILAR_ID, Roster, loose_id, staff_file
from grader.records import Flag, ProblemResult, Result, Reveal
from grader.specs import SpecFile
from grader.text import closest, number, plural, shorten

NO_TIME = Flag(
    "no time", "The penalty depends on when this came in. Put that under `submitted` in marks.csv."
)
_Decided = dict[tuple[str, Field], Any]  # by problem and field


@dataclass
class Decisions:
    config: Config
    points: dict[str, float]
    deadline: Deadline
    path: Path
    marks: dict[str, list[Mark]]  # by the student's loose id
    enrolled: set[str]

    def apply(self, result: Result, previous: Result | None) -> Result:
        """The result with the staff's decisions in it. Only `earned` is taken from an earlier application."""
        decided = {(mark.problem, mark.field): mark.value for mark in self._marks_for(result)}
        problems = self._problems(result, previous, decided)
        submitted = decided.get((WHOLE, "submitted"), result.submitted_at)
        result = replace(
            result,
            problems=problems,
            possible=round(sum(self.points.values()), 4),
            comment=decided.get((WHOLE, "comment"), ""),
            submitted_at=self.deadline.local(submitted) if isinstance(submitted, datetime) else None,
            total=None,
            penalty=0,
            flags=[*result.flags],
        )
        self._add_up(result, decided)
        result.flags = list(dict.fromkeys([*result.flags, *_problem_flags(result, decided)]))
        return result

    def reveal(self) -> Reveal:
        extensions = [m.value for marks in self.marks.values() for m in marks if m.field == "due"]
        closes = self.deadline.closes(max((e for e in extensions if isinstance(e, datetime)), default=None))
        passed = closes is not None and datetime.now(UTC) > closes
        return self.config.reveal_after_due or self.config.reveal if passed else self.config.reveal

    def unmatched(self, results: list[Result]) -> list[str]:
        """A message for each decision that did not reach its student, or reached several."""
        reached = defaultdict(set)
        known: dict[str, str] = {}
        for result in results if self.marks else ():
            known |= {result.student: result.student, result.name or result.student: result.student}
            for mark in self._marks_for(result):
                reached[mark.line].add(result.student)
        messages = []
        for line, typed in sorted({(m.line, m.student) for marks in self.marks.values() for m in marks}):
            start = f"{self.path}, line {line}: `{shorten(typed, 60)}`"
            if len(reached[line]) > 1:
                messages.append(f"{start} fits {shorten(' and '.join(sorted(reached[line])))}. Use a roster.")
            elif not reached[line]:
                guess = closest(typed[:100], known) if len(messages) < 20 else None
                fix = f"Did you mean `{shorten(known[guess], 60)}`?" if guess else "Use the id in grades.csv."
                messages.append(f"{start} is no student's id, so the row was not applied. {fix}")
        if self.config.late.percent_per_day and not any(map(_has_timing, results)):
            messages.append(f"No submission has a time, so none is late. Put late ones in {self.path}.")
        return messages

    def _marks_for(self, result: Result) -> list[Mark]:
        """An alias counts only as it is written, and a bare number never: it may be another student's id."""
        if not self.marks:
            return []
        marks = [
            mark
            for mark in self.marks.get(loose_id(result.student), [])
            if mark.student == result.student
            or not (mark.student in self.enrolled or SIMILAR_ID in result.flags)
        ]
        for alias in result.aliases:
            if not alias.isdigit():
                marks += [mark for mark in self.marks.get(loose_id(alias), []) if mark.student == alias]
        return sorted(marks, key=lambda mark: mark.line)

    def _problems(self, result: Result, previous: Result | None, decided: _Decided) -> list[ProblemResult]:
        before = {problem.id: problem for problem in previous.problems} if previous else {}
        total = decided.get((WHOLE, "score"))
        problems = []
        for problem in result.problems:
            override = decided.get((problem.id, "score"))
            old = before.get(problem.id)
            if override is None and total is None:
                marked_on = ""
            elif previous and old and old.override == override and _still_set(old, previous, total):
                marked_on = old.marked_on
            else:
                marked_on = _version(previous or result)
            score = problem.earned if override is None else override
            comment = decided.get((problem.id, "comment"), "")
            problems.append(
                replace(problem, score=score, override=override, comment=comment, marked_on=marked_on)
            )
        return problems

    def _add_up(self, result: Result, decided: _Decided) -> None:
        """Set the status, the total and the penalty."""
        if (WHOLE, "score") in decided:
            result.status, result.total = "graded", decided[WHOLE, "score"]
            return
        problems = result.problems
        if result.status in ("absent", "unreadable") and all(p.override is None for p in problems):
            return
        if any(problem.status == "fault" and problem.override is None for problem in problems):
            result.status = "fault"
            return
        scores = [problem.score for problem in problems if problem.score is not None]
        percent = self._penalty_percent(result, decided.get((WHOLE, "due")))
        result.status = "partial" if len(scores) < len(problems) or percent is None else "graded"
        result.penalty = round(sum(scores) * (percent or 0) / 100, 4)
        result.total = round(sum(scores) - result.penalty, 4)

    def _penalty_percent(self, result: Result, extension: datetime | None) -> float | None:
        """None if a penalty is owed but its size is not known. Adds a flag that says why."""
        if result.submitted_at is None:
            if LATE_IN_CANVAS not in result.flags or not self.config.late.percent_per_day:
                return 0
            result.flags.append(NO_TIME)
            return 0 if extension else None
        if days := self.deadline.days_late(result.submitted_at, extension):
            percent = self.deadline.percent(days)
            result.flags.append(Flag("late", f"{plural(days, 'day')} late, which costs {number(percent)}%."))
        if self.deadline.due:
            result.flags = [flag for flag in result.flags if flag not in (LATE_IN_CANVAS, NO_TIME)]
        return self.deadline.percent(days)


def load_decisions(
    folder: Path, config: Config, config_file: SpecFile, points: dict[str, float], roster: Roster | None
) -> Decisions:
    """Read the deadline from the config, and marks.csv if there is one."""
    deadline = read_deadline(config, config_file)
    path = staff_file(folder, "marks")
    marks = defaultdict(list)
    seen: dict[tuple[str, str, Field], Mark] = {}
    for mark in read_marks(path, points, deadline) if path else []:
        where = f"{path}, line {mark.line}"
        found = roster.with_id(mark.student) or roster.with_name(mark.student) if roster else []
        if len(found) > 1:
            ids = shorten(" or ".join(student.id for student in found))
            raise UsageError(
                f"{where}: `{shorten(mark.student, 60)}` could be {ids}. Write one of these ids."
            )
        if found:
            mark = mark._replace(student=found[0].id)
        first = seen.setdefault(
            (mark.student if found else loose_id(mark.student), mark.problem, mark.field), mark
        )
        if first.value != mark.value:
            raise UsageError(f"{where}: line {first.line} gives another `{mark.field}` for this. Keep one.")
        marks[loose_id(mark.student)].append(mark)
    enrolled = {student.id for student in roster.students} if roster else set()
    return Decisions(config, points, deadline, path or folder / "marks.csv", dict(marks), enrolled)


def _has_timing(result: Result) -> bool:
    """Canvas gives no time, but it does say who is late."""
    return bool(result.submitted_at) or any(alias.startswith("canvas:") for alias in result.aliases)


def _version(result: Result) -> str:
    return result.submission_hash or "nothing"


def _still_set(old: ProblemResult, previous: Result, total: float | None) -> bool:
    """Whether staff had already set this problem's mark, or this same total, by the last run."""
    return old.override is not None or (bool(old.marked_on) and previous.total == total)


def _problem_flags(result: Result, decided: _Decided) -> list[Flag]:
    flags = []
    has_total = (WHOLE, "score") in decided
    marked = [problem for problem in result.problems if has_total or problem.override is not None]
    if changed := [problem.id for problem in marked if problem.marked_on != _version(result)]:
        what = "the total" if has_total else ", ".join(changed)
        flags.append(Flag("changed under override", f"The work changed after staff marked {what}."))
    unmarked = [problem.id for problem in result.problems if problem.score is None]
    if unmarked and result.status == "partial":
        flags.append(Flag("unmarked", f"There is no mark yet for {', '.join(unmarked)}."))
    return flags
