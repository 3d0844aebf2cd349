"""A results folder, open: its gradebook, and the reports that follow from it. Nothing here runs any code."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.assignment.key_cache import KeyCache
from grader.assignment.loading import Assignment, load_assignment
from grader.gradebook import scoring, typed_marks
from grader.gradebook.classmates import AmongClassmates, compare_classmates
from grader.gradebook.deadlines import read_deadline
from grader.gradebook.findings import HandIn, Record
from grader.gradebook.history import Change
from grader.gradebook.marks import Mark
from grader.gradebook.marks_file import Answer, MarksFile
from grader.gradebook.opening import open_records
from grader.gradebook.rubrics import Rubric, Rubrics
from grader.gradebook.store import Published, Store
from grader.grading.freshness import Freshness
from grader.lms.roster import Student, course_roster
from grader.records import Result, Reveal
from grader.reports.folder import ReportsFolder
from grader.submissions.submission import Files
from grader.text import digest, file_name, plural


def scheme_of(assignment: Assignment) -> scoring.Scheme:
    headings = {
        id: scoring.Heading(spec.title or id, float(spec.points)) for id, spec in assignment.specs.items()
    }
    return scoring.Scheme(headings, read_deadline(assignment.config, assignment.config_file))


class ClassResults:
    """Use it only inside `with results.current():`, which other threads and processes wait for."""

    def __init__(self, assignment: Assignment, out: Path) -> None:
        self.store = Store(out.absolute())  # the author's code changes the working folder while it runs
        self.records: dict[str, Record] = {}  # by student, for all who handed something in
        self.lost: dict[str, str] = {}  # why a record cannot be read, by the stem of its file
        self.graded_roster: str | None = None  # its hash in the last run; None if that did not finish
        self._typed: dict[str, typed_marks.TypedMarks] = {}
        self._among: dict[str, AmongClassmates] = {}
        self._loaded_at: tuple[int, ...] | None = None
        self._run = 0
        self._turn = threading.Lock()
        self._use(assignment)

    def _use(self, assignment: Assignment) -> None:
        self.assignment, self.scheme = assignment, scheme_of(assignment)
        self.roster = course_roster(assignment.folder, assignment.config)
        self.enrolled = {student.id: student for student in self.roster.students} if self.roster else {}
        self.marks = MarksFile(assignment.folder, self.scheme.points, self.scheme.deadline, self.roster)
        self.decisions = self.marks.read()
        self.rubrics = Rubrics(assignment.folder, assignment.specs)
        self._followed: dict[str, Rubric] = {}  # the rubrics that the marks are known to add up by
        self._specs_saved = _times_saved(assignment)
        self.key_cache = KeyCache(assignment)
        self.freshness = Freshness(self.key_cache)
        self.reports = ReportsFolder(self.store.out, assignment.config.title)
        self._results: dict[str, tuple[object, Result]] = {}  # with all that each was worked out from

    @contextlib.contextmanager
    def current(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Takes up whatever a run, another marker or a spreadsheet has changed since the last time."""
        with self._turn, self.store.locked(on_wait):
            published = self.store.published()
            has_run = self._loaded_at is not None and published.run != self._run
            if has_run or self._specs_saved != _times_saved(self.assignment):
                self._use(load_assignment(self.assignment.config_file.path))
            self.reports.seals = published.seals
            self.graded_roster, self._run = published.roster, published.run
            decisions = self.marks.read()
            is_new = self._loaded_at != self.store.last_change()
            if is_new:
                self.store.claim(self.assignment.config.title, self.assignment.config_file.path)
                self.records, self.lost = open_records(self.store, decisions)
                self._typed = self.store.typed_marks()
                self._among = compare_classmates(self.records.values())
            self.rubrics.read()
            if is_new or decisions is not self.decisions or self._followed is not self.rubrics.by_problem:
                self.decisions = decisions
                if changes := self.follow_rubrics():
                    count = plural(len(changes), "mark")
                    self.marks.messages.append(f"{count} in {self.marks.path} followed a change to a rubric.")
                self.note_typed_marks(self.students() if self.records else [])
            try:
                yield
            finally:
                with contextlib.suppress(OSError):  # without it, reports are only written again
                    self._save_published()
                self._loaded_at = self.store.last_change()

    def students(self) -> list[str]:
        return sorted(self.records.keys() | self.enrolled.keys())

    def record(self, student: str) -> Record:
        """An absent student's holds only what the roster says."""
        return self.records.get(student) or Record(
            hand_in=as_enrolled(HandIn(student), self.enrolled[student])
        )

    def files(self, student: str) -> Files:
        """What the student handed in, wherever the download is now."""
        return self.store.files_of(self.record(student))

    def result(self, student: str) -> Result:
        record = self.record(student)
        decided = self.rubrics.spelt_out(self.decisions.about(record.hand_in))
        typed = typed_marks.note_new(decided, self._typed.get(student, {}), record)
        among = self._among.get(student)
        inputs = (record, typed_marks.with_versions(decided, typed), among, self.freshness)
        if student not in self._results or self._results[student][0] != inputs:
            result = scoring.result_of(record, inputs[1], self.scheme, self.freshness.outdated(record), among)
            self._results[student] = inputs, result
        return self._results[student][1]

    def results(self) -> list[Result]:
        return [self.result(student) for student in self.students()]

    def keep(self, record: Record) -> None:
        if record != self.records.get(record.student):
            self.records[record.student] = self.store.save(record)
        self.lost.pop(file_name(record.student), None)

    def rename(self, student: str, new_id: str) -> None:
        """A roster has given the student another id. Their work is graded anew, as a quiz goes by the id."""
        if student in self._typed:
            self._typed[new_id] = self._typed.pop(student)
            self.store.save_typed_marks(self._typed)
        self.reports.remove(student)
        self.store.path_of(student).unlink()
        del self.records[student]

    def begin_run(self) -> None:
        """Until the run ends, nothing may be exported, even if this process is killed."""
        self.graded_roster, self._run = None, time.time_ns()
        self._save_published()

    def _save_published(self) -> None:
        absent = {file_name(student) for student in self.reports.seals.keys() - self.records.keys()}
        self.store.save_published(
            Published(self.graded_roster, self.reports.seals, absent - self.lost.keys(), self._run)
        )

    def note_typed_marks(self, students: Iterable[str]) -> None:
        """Tie each new mark that was typed into marks.csv to the answer that is on record now."""
        typed = dict(self._typed)
        for student in students:
            record = self.record(student)
            typed[student] = typed_marks.note_new(
                self.decisions.about(record.hand_in), typed.get(student, {}), record
            )
        typed = {student: marks for student, marks in typed.items() if marks}
        if typed != self._typed:
            self.store.save_typed_marks(typed)
            self._typed = typed

    def save_marks(
        self, marks: dict[Answer, Mark], expected: dict[Answer, Mark] | None = None
    ) -> list[Change]:
        """Write marks to marks.csv, as `MarksFile.write` does. Reports follow on `publish`."""
        changes = self.marks.write(marks, expected)
        self.decisions = self.marks.read()
        return changes

    def follow_rubrics(self) -> list[Change]:
        """Mark again each answer whose rubric items have changed."""
        marks = self.rubrics.marked_again(self.decisions)
        seen = {answer: self.decisions.own_mark(*answer) for answer in marks}
        changes = self.save_marks(marks, seen) if marks else []
        self._followed = self.rubrics.by_problem
        return changes

    def publish(self, students: Iterable[str]) -> None:
        """Bring these students' own reports up to date."""
        reveal = self.reveal()
        for student in students:
            self.reports.write_student(self.result(student), reveal)

    def publish_grades(self) -> list[Result]:
        self._among = compare_classmates(self.records.values())
        results = self.results()
        self.reports.write_grades(results)
        return results

    def publish_all(self) -> list[Result]:
        results = self.publish_grades()
        self.publish(self.students())
        self.reports.write_index(self.reports.index_page(results, self.assignment.starter_files()))
        return results

    def reveal(self) -> Reveal:
        config, deadline = self.assignment.config, self.scheme.deadline
        if not config.reveal_after_due:
            return config.reveal
        granted = [each.extension for each in self.enrolled.values()]
        granted += [record.hand_in.extension for record in self.records.values()]
        extensions = [*self.decisions.extensions(), *map(deadline.local, filter(None, granted))]
        closes = deadline.closes(max(extensions, default=None))
        return config.reveal_after_due if closes and datetime.now(UTC) > closes else config.reveal

    def roster_hash(self) -> str:
        return digest(msgspec.json.encode(sorted(self.enrolled.items())))


def _times_saved(assignment: Assignment) -> list[int]:
    paths = dict.fromkeys(file.path for file in [assignment.config_file, *assignment.files.values()])
    return [path.stat().st_mtime_ns if path.exists() else 0 for path in paths]


def as_enrolled(hand_in: HandIn, student: Student) -> HandIn:
    """What the roster says today counts for a student whose work is not in the download."""
    return replace(
        hand_in,
        name=student.name or hand_in.name,
        aliases=list(dict.fromkeys([*student.aliases, *hand_in.aliases])),
        section=student.section,
        group=student.group or hand_in.group,
        extension=student.extension,
        flags=[flag for flag in hand_in.flags if flag.kind != "not on roster"],
    )
