"""Grading a class: only what is stale is run, and findings are kept as soon as they are made."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.loading import Assignment
from grader.errors import UsageError
from grader.gradebook.findings import Record
from grader.grading.class_results import ClassResults, as_enrolled
from grader.grading.examiner import Examiner
from grader.grading.finder import ExplainOne, Finder, GradeOne, explained, received, unexplained
from grader.grading.soundness import messages_for_staff
from grader.lms.downloads import find_submissions
from grader.records import Result
from grader.sandbox.host import Sandbox
from grader.sandbox.probe import prove
from grader.submissions.submission import Submission
from grader.text import file_name

Marks = dict[str, float | None]  # one student's scores by problem, and "total"


@dataclass
class Options:
    only: str | None = None
    jobs: int | None = None
    scheduler: str | None = None
    unconfined: bool = False


@dataclass
class ClassOutcome:
    results: list[Result]
    before: dict[str, Marks]  # by student, as last published
    graded: int  # how many submissions had to be graded
    unchanged: int
    messages: list[str]  # for staff


class ClassRun:
    def __init__(
        self,
        assignment: Assignment,
        path: Path,
        out: Path,
        sandbox: Sandbox,
        options: Options,
        tell: Callable[[str], None],
        progress: Callable[[int, int], None] = lambda done, of: None,
    ) -> None:
        """`tell` is given what staff should hear at once."""
        self._assignment, self._path, self._sandbox, self._options = assignment, path, sandbox, options
        self._tell, self._progress = tell, progress
        self._ids = assignment.select(options.only)
        self._class = ClassResults(assignment, out)
        self._submissions: dict[str, Submission] = {}

    def run(self) -> ClassOutcome:
        results, out = self._class, self._class.store.out
        with results.current(lambda: self._tell(f"Waiting for another run that is using {out} ...")):
            self._submissions = {each.student: each for each in find_submissions(self._path, results.roster)}
            if not self._submissions:
                raise UsageError(
                    f"{self._path} holds no submission: no .py, .ipynb, .yaml or .zip file, and no folder."
                )
            for stem in results.lost.keys() - set(map(file_name, self._submissions)):
                raise UsageError(results.lost[stem])
            before = results.reports.published_marks()
            results.begin_run()
            self._carry_over()
            pending = self._receive()
            graded = self._grade(pending) if pending or self._unexplained() else 0
            results.note_typed_marks(results.students())
            published = results.publish_all()
            results.reports.remove_all_but(results.students())
            results.store.tidy(results.records.values())
            results.graded_roster = results.roster_hash()
            unchanged = max(len(self._submissions) - graded, 0)
            return ClassOutcome(published, before, graded, unchanged, messages_for_staff(results))

    def _carry_over(self) -> None:
        """A student who is not in this download keeps their work, unless it is here under a new id."""
        results = self._class
        by_alias = {alias: each for each in self._submissions.values() for alias in each.aliases}
        for student in results.records.keys() - self._submissions.keys():
            record, enrolled = results.records[student], results.enrolled.get(student)
            renamed = None if enrolled else by_alias.get(student)
            if renamed and _is_same_person(record, renamed):
                results.rename(student, renamed.student)
            else:
                hand_in = as_enrolled(record.hand_in, enrolled) if enrolled else record.hand_in
                results.keep(replace(record, hand_in=hand_in, in_download=False))

    def _receive(self) -> list[Record]:
        """Keep every record that needs no grading, and give the others."""
        results, pending = self._class, []
        for student, submission in self._submissions.items():
            record, files = received(submission, results.records.get(student))
            results.store.keep_files(files, record.contents)
            if results.freshness.to_grade(record, self._ids):
                pending.append(record)
            else:
                results.keep(record)
        # Format 1 kept no copy of the work, so its findings can only be flagged as outdated.
        earlier = (r for r in results.records.values() if r.student not in self._submissions and r.contents)
        return pending + [record for record in earlier if results.freshness.to_grade(record, self._ids)]

    def _grade(self, pending: list[Record]) -> int:
        results = self._class
        with self._grading() as (grade_one, explain_one, threads):
            finder = Finder(results.key_cache, grade_one)
            results.freshness = finder.freshness
            # Building a key anew may have shown that it reads files that it did not read before.
            waiting = {record.student for record in pending}
            pending += [r for r in results.records.values() if r.contents and r.student not in waiting]
            for record in pending:
                if not results.freshness.to_grade(record, self._ids):
                    results.keep(record)
            pending = [record for record in pending if results.freshness.to_grade(record, self._ids)]
            pool = ThreadPoolExecutor(self._options.jobs or threads)
            try:
                futures = [pool.submit(self._complete, finder, record) for record in pending]
                for done, future in enumerate(as_completed(futures), 1):
                    record = future.result()
                    results.keep(record)
                    if not unexplained(record, results.freshness, self._ids):
                        results.publish([record.student])
                    self._progress(done, len(pending))
                self._explain(explain_one, pool)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        return len(pending)

    def _unexplained(self) -> list[Record]:
        results = self._class
        return [each for each in results.records.values() if unexplained(each, results.freshness, self._ids)]

    def _explain(self, explain_one: ExplainOne, pool: ThreadPoolExecutor) -> None:
        """The search for faulty lines changes no mark, so grades.csv does not wait for it."""
        results = self._class

        def explain(record: Record) -> Record:
            problems = unexplained(record, results.freshness, self._ids)
            return explained(record, explain_one(record.student, results.store.files_of(record), problems))

        if waiting := self._unexplained():
            results.note_typed_marks(results.students())
            results.publish_grades()
        for record in pool.map(explain, waiting):
            results.keep(record)
            results.publish([record.student])

    def _complete(self, finder: Finder, record: Record) -> Record:
        return finder.completed(record, self._class.store.files_of(record), self._ids)

    @contextlib.contextmanager
    def _grading(self) -> Iterator[tuple[GradeOne, ExplainOne, int]]:
        """What grades a student and what explains, here or on a cluster, and how many threads to use."""
        import grader.kinds.code.judging  # noqa: F401  (pandas loads here while it loads in the fork server)

        assignment, path, options = self._assignment, self._path, self._options
        if not options.scheduler:
            work = next(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else path
            files = [assignment.config_file.path, *assignment.folder.glob("problems/*/solution.py"), work]
            isolation = prove(self._sandbox, files, options.unconfined)
        keys = self._class.key_cache.keys(self._sandbox, self._class.freshness.keys_for(self._ids))
        for key in keys:
            for warning in key.warnings:
                self._tell(f"For the author of {key.id}: {warning}.")
        examiner = Examiner.of(assignment, keys)
        if options.scheduler:
            from grader.grading.cluster import on_cluster

            with on_cluster(options.scheduler, examiner, options.unconfined) as grading:
                yield grading
        else:
            cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
            grade_one = partial(examiner.grade, sandbox=self._sandbox, isolation=isolation)
            yield grade_one, partial(examiner.explain, sandbox=self._sandbox), cores + 1


def _is_same_person(record: Record, submission: Submission) -> bool:
    """A bare number may be somebody else's id too, so another id must agree."""
    return not record.student.isdigit() or bool(set(record.hand_in.aliases) & set(submission.aliases))
