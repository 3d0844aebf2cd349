"""Grading a class: only what changed is run, and each student's result is kept as soon as it is known."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.key_cache import KeyCache, own_hash, versions
from grader.assignment.loading import Assignment
from grader.grading import store
from grader.grading.examiner import Findings
from grader.grading.printed import OTHER_SHEET, load_printed, withhold_if_not_printed
from grader.lms.attempts import LATE_IN_CANVAS
from grader.lms.decisions import load_decisions
from grader.lms.downloads import find_submissions
from grader.lms.roster import SIMILAR_ID, course_roster
from grader.records import CaseResult, Flag, ProblemResult, Result, Reveal, Status
from grader.submissions.submission import Files, Refused, Submission
from grader.text import digest, shorten

GradeOne = Callable[[str, Files, list[str]], Findings]  # student, files, the ids to mark
Publish = Callable[[Result, Reveal], None]
_GONE = Flag("not in this download", "The marks are from an earlier run.")


class ClassRun:
    def __init__(
        self, assignment: Assignment, path: Path, out: Path, ids: list[str], publish: Publish
    ) -> None:
        self.assignment, self.out, self.ids, self._publish = assignment, out, ids, publish
        self.key_cache = KeyCache(assignment)
        self.roster = course_roster(assignment.folder, assignment.config)
        points = {id: spec.points for id, spec in assignment.specs.items()}
        self.decisions = load_decisions(
            assignment.folder, assignment.config, assignment.config_file, points, self.roster
        )
        self.submissions = find_submissions(path, self.roster)
        self.previous = {result.student: result for result in store.load_results(out)}
        self.results: dict[str, Result] = {}
        self._printed = load_printed(assignment.folder)
        self._reveal = self.decisions.reveal()
        self._stamp = digest(own_hash(), self._reveal, assignment.config.title)
        self._is_complete = store.completeness(out)

    def keep_unchanged(self) -> list[Submission]:
        """Settle every student who needs no code run, and give the rest."""
        changed = []
        for submission in self.submissions:
            old = self.previous.get(submission.student)
            if (
                old
                and not self._stale(old, old.submission_hash)
                and _read(submission)[1] == old.submission_hash
            ):
                self._settle(old, submission)
            else:
                changed.append(submission)
        present = {submission.student for submission in self.submissions}
        renamed = {alias: each for each in self.submissions for alias in each.aliases}
        enrolled = {student.id: student for student in self.roster.students} if self.roster else {}
        for id in sorted((self.previous.keys() | enrolled.keys()) - present):
            old = self.previous.get(id)
            if old and id not in enrolled and (old.status == "absent" or _is_now(old, renamed.get(id))):
                store.forget(self.out, id)
            elif old and old.status != "absent":
                flags = [*(flag for flag in old.flags if flag in (LATE_IN_CANVAS, SIMILAR_ID)), _GONE]
                self._settle(old, Submission(id, dict, old.name, old.aliases, old.submitted_at, flags))
            else:
                nothing = Submission(id, dict, enrolled[id].name, list(enrolled[id].aliases))
                self._settle(Result(student=id), nothing)
        return changed

    def grade(self, submissions: list[Submission], mark: GradeOne, threads: int) -> Generator[None]:
        """Yields as each student is done."""
        pool = ThreadPoolExecutor(threads)
        try:
            for future in as_completed([pool.submit(self._grade, each, mark) for each in submissions]):
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def finished(self) -> list[Result]:
        """Every result, with the flags that only the whole class can show."""
        results = [self.results[student] for student in sorted(self.results)]
        owners: dict[tuple[str, str], list[str]] = {}
        for result in results:
            for problem in result.problems:
                if problem.variant_signature:
                    owners.setdefault((problem.id, problem.variant_signature), []).append(result.student)
        for position, result in enumerate(results if owners else []):
            for problem in result.problems:
                fits = owners.get((problem.id, problem.signature))
                if fits and problem.status != "passed" and result.student not in fits:
                    message = f"{problem.id}: the answer is right for the quiz of {', '.join(fits[:3])}"
                    flags = [*results[position].flags, Flag("fits a classmate", shorten(message))]
                    results[position] = replace(result, flags=flags)
        return results

    def _stale(self, old: Result, submission_hash: str) -> list[str]:
        current = {
            problem.id
            for problem in old.problems
            if problem.status != "fault"
            and all(flag.kind != OTHER_SHEET for flag in problem.flags)
            and (problem.spec_hash, problem.submission_hash)
            == (self.key_cache.hashes.get(problem.id), submission_hash)
        }
        return [id for id in self.ids if id not in current]

    def _grade(self, submission: Submission, mark: GradeOne) -> None:
        old = self.previous.get(submission.student) or Result(student=submission.student)
        files, submission_hash = _read(submission)
        stale = self._stale(old, submission_hash)
        if isinstance(files, Refused):
            refused = [self._unmarked(id, "unreadable", str(files)) for id in stale]
            for problem in refused:
                problem.flags = [Flag("unreadable", str(files))]
            marked = Findings(refused, [str(files)])
        else:
            marked = mark(submission.student, files, stale)
        for problem in marked.problems:
            problem.spec_hash, problem.submission_hash = self.key_cache.hashes[problem.id], submission_hash
            withhold_if_not_printed(problem, submission.student, self._printed)
        kept = [problem for problem in old.problems if problem.id not in stale]
        same_files = any(
            problem.submission_hash == submission_hash and problem.status != "fault" for problem in kept
        )
        result = Result(
            student=submission.student,
            problems=kept + marked.problems,
            files=sorted({*marked.files, *(old.files if same_files else [])}),
            notes=_merged(old.notes, marked.notes) if same_files else marked.notes,
            submission_hash=submission_hash,
            versions=versions(),
            isolation=marked.isolation,
        )
        self._settle(result, submission)

    def _settle(self, result: Result, submission: Submission) -> None:
        known = {problem.id: problem for problem in result.problems}
        absent = not result.submission_hash
        why = "Nothing was handed in." if absent else "This problem has not been graded yet."
        problems = [known.get(id) or self._unmarked(id, "ungraded", why) for id in self.assignment.specs]
        problems = [_out_of(self.assignment.specs[problem.id].points, problem) for problem in problems]
        flags = [*submission.flags, *(flag for problem in problems for flag in problem.flags)]
        current = {id: (spec_hash, result.submission_hash) for id, spec_hash in self.key_cache.hashes.items()}
        if outdated := [
            p.id for p in problems if p.spec_hash and (p.spec_hash, p.submission_hash) != current[p.id]
        ]:
            message = f"{', '.join(outdated)}: the work or the problem has changed since it was marked."
            flags.append(Flag("outdated", message))
        unreadable = any(p.status == "unreadable" for p in problems) and all(
            p.earned is None for p in problems
        )
        result = replace(
            result,
            status="absent" if absent else "unreadable" if unreadable else "graded",
            problems=problems,
            name=submission.name,
            aliases=submission.aliases,
            submitted_at=submission.submitted_at,
            flags=flags,
            stamp=self._stamp,
        )
        previous = self.previous.get(result.student)
        result = self.decisions.apply(result, previous)
        if result != previous or not self._is_complete(result.student):
            self._publish(result, self._reveal)
            store.save_result(self.out, result)  # last, so that a killed run redoes the reports
        self.results[result.student] = result

    def _unmarked(self, id: str, status: Status, why: str) -> ProblemResult:
        spec, cases = self.assignment.specs[id], [CaseResult("not marked", status, summary=why)]
        return ProblemResult(
            id=id,
            title=spec.title or id,
            points=spec.points,
            status=status,
            earned=None,
            score=None,
            cases=cases,
        )


def _out_of(points: float, problem: ProblemResult) -> ProblemResult:
    """A mark that was not graded again keeps its share when the problem's points change."""
    if points == problem.points:
        return problem
    earned = (
        None if problem.earned is None or not problem.points else problem.earned / problem.points * points
    )
    return replace(problem, points=points, earned=earned and round(earned, 4))


def _is_now(old: Result, submission: Submission | None) -> bool:
    """Whether a roster has given this student a new id. A bare number may be somebody else's too."""
    return bool(submission and (not old.student.isdigit() or set(old.aliases) & set(submission.aliases)))


def _merged(old: list[str], new: list[str]) -> list[str]:
    """When only some problems run again, what they did not need may be needed by the others."""
    return list(dict.fromkeys([*old, *(note for note in new if not note.startswith("Not run"))]))


def _read(submission: Submission) -> tuple[Files | Refused, str]:
    try:
        files = submission.read()
    except Refused as refusal:
        return refusal, digest(str(refusal))
    return files, hash_of(files)


def hash_of(files: Files) -> str:
    return digest(*(part for name in sorted(files) for part in (name, files[name])))
