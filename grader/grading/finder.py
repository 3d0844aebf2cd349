"""From one submission to its record. A class, the Python API and Gradescope all come here."""

from collections.abc import Callable

from msgspec.structs import replace

from grader.assignment.file_reads import Reads
from grader.assignment.key_cache import KeyCache
from grader.assignment.software import versions
from grader.gradebook.findings import Finding, HandIn, Record, hash_of
from grader.grading.examiner import Findings
from grader.grading.freshness import Freshness
from grader.grading.printed import withhold_if_not_printed
from grader.kinds import code
from grader.records import Flag, ProblemResult
from grader.submissions.submission import Files, NothingToGrade, Refused, Submission
from grader.text import digest

GradeOne = Callable[[str, Files, list[str]], Findings]  # student, files, the ids to mark
ExplainOne = Callable[[str, Files, list[ProblemResult]], list[ProblemResult]]


def received(submission: Submission, earlier: Record | None) -> tuple[Record, Files]:
    """The submission as it is now. Findings on earlier work stay until they are replaced."""
    hand_in = HandIn.of(submission)
    try:
        files = submission.read()
    except Refused as refusal:
        flag = Flag("nothing to grade" if isinstance(refusal, NothingToGrade) else "unreadable", str(refusal))
        return Record(hand_in=hand_in, submission_hash=digest(flag.message), refusal=flag), {}
    record = replace(earlier or Record(hand_in=hand_in), hand_in=hand_in, in_download=True, refusal=None)
    submission_hash = hash_of(files)
    if submission_hash != record.submission_hash or not record.contents:
        contents = {name: digest(content) for name, content in files.items()}
        record = replace(record, submission_hash=submission_hash, contents=contents)
    return record, files


def unexplained(record: Record, freshness: Freshness, ids: list[str]) -> list[ProblemResult]:
    """The wrong answers whose faulty lines are still to be searched for."""
    found = [each.problem for id, each in record.findings.items() if each.problem.unexplained and id in ids]
    return found and [problem for problem in found if problem.id not in freshness.outdated(record)]


def explained(record: Record, problems: list[ProblemResult]) -> Record:
    findings = {each.id: replace(record.findings[each.id], problem=each) for each in problems}
    return replace(record, findings=record.findings | findings)


class Finder:
    """Makes the findings that a record lacks. Several threads may use one. The keys must have been built."""

    def __init__(self, key_cache: KeyCache, grade_one: GradeOne) -> None:
        self.freshness = Freshness(key_cache)
        self._key_cache, self._grade_one = key_cache, grade_one
        # Verdicts are shared between students, so what a comparison read for one counts for all after them.
        self._reads = Reads(key_cache.folder)

    def completed(self, record: Record, files: Files, ids: list[str]) -> Record:
        wanted = self.freshness.to_grade(record, ids)
        if not wanted:
            return record
        with self._reads.recording():
            found = self._grade_one(record.student, files, wanted)
        reads = {name: self._key_cache.fingerprint(name) for name in self._reads.paths()}
        made = {}
        for problem in found.problems:
            problem = withhold_if_not_printed(problem, record.student, self.freshness.printed)
            spec_hash = self.freshness.spec_hash(problem, record)
            made[problem.id] = Finding(problem, record.submission_hash, spec_hash, reads)
        findings, specs = record.findings | made, self._key_cache.specs
        # Notes tell of running the code, and an earlier run that still counts may have gone further down.
        keeps_notes = any(
            id not in made
            and isinstance(specs.get(id), code.Spec)
            and old.submission_hash == record.submission_hash
            for id, old in record.findings.items()
        )
        return replace(
            record,
            findings={id: findings[id] for id in specs if id in findings},
            files=sorted({*found.files, *(record.files if keeps_notes else [])}),
            notes=list(dict.fromkeys([*(record.notes if keeps_notes else []), *found.notes])),
            versions=versions(),
            isolation=found.isolation,
        )
