"""Opening results of format 1, which kept findings and staff marks together in staff/ID.json."""

from msgspec.structs import replace

from grader.gradebook.answer_versions import of_submission, version_of
from grader.gradebook.decisions import Decisions
from grader.gradebook.findings import Finding, HandIn, Record
from grader.gradebook.marks import WHOLE
from grader.gradebook.typed_marks import Seen, TypedMarks
from grader.lms.attempts import LATE_IN_CANVAS
from grader.lms.feedback_paths import FEEDBACK
from grader.records import ProblemResult, Result, ScoredProblem

_ABOUT_THE_HAND_IN = ("not on roster", "resubmitted", "similar id")


class StoredResult(Result, kw_only=True):
    stamp: str = ""  # only a record of format 1 has one; today's file of that name is a report


def convert(old: StoredResult, decisions: Decisions) -> tuple[Record, TypedMarks]:
    hand_in = HandIn(
        student=old.student,
        name=old.name,
        aliases=[alias for alias in old.aliases if not alias.endswith(FEEDBACK)],
        feedback_path=next((alias for alias in old.aliases if alias.endswith(FEEDBACK)), ""),
        flags=[flag for flag in old.flags if flag.kind in _ABOUT_THE_HAND_IN or flag == LATE_IN_CANVAS],
    )
    if old.submitted_at != decisions.about(hand_in).submitted:  # else it came from marks.csv, not the LMS
        hand_in = replace(hand_in, submitted_at=old.submitted_at)
    record = Record(
        hand_in=hand_in,
        submission_hash=old.submission_hash,
        findings={problem.id: _finding(problem) for problem in old.problems if problem.spec_hash},
        files=old.files,
        notes=old.notes,
        versions=old.versions,
        isolation=old.isolation,
    )
    return record, _typed_marks(old, record)


def _finding(old: ScoredProblem) -> Finding:
    found = ProblemResult(**{name: getattr(old, name) for name in ProblemResult.__struct_fields__})
    if found.manual and found.solution:  # the rubric stood in for a solution
        found = replace(found, solution=None, rubric=found.solution.message)
    return Finding(found, old.submission_hash, old.spec_hash)


def _typed_marks(old: Result, record: Record) -> TypedMarks:
    """`marked_on` was the submission's hash. A total left it on every problem that had no mark of its own."""
    typed = {}
    for problem in old.problems:
        id, score = (WHOLE, old.total) if problem.override is None else (problem.id, problem.override)
        if problem.marked_on and score is not None:
            submission = "" if problem.marked_on == "nothing" else problem.marked_on
            is_current = submission == old.submission_hash
            typed[id] = Seen(score, version_of(record, id) if is_current else of_submission(submission))
    return typed
