"""`grader gradescope`."""

import json
import time
from functools import partial
from pathlib import Path

import click

from grader.assignment.key_cache import KeyCache, load_keys
from grader.assignment.loading import Assignment, load_assignment
from grader.commands.options import config_option
from grader.errors import GraderError
from grader.gradebook.decisions import Decided
from grader.gradebook.scoring import result_of
from grader.gradebook.student_view import student_view
from grader.grading.class_results import scheme_of
from grader.grading.examiner import Examiner, Findings
from grader.grading.finder import Finder, explained, received
from grader.grading.self_check import as_result, visible_part
from grader.grading.within_budget import grade_within, unreached
from grader.kinds import code
from grader.lms.roster import course_roster
from grader.release.gradescope import autograder_zip
from grader.reports import hosted
from grader.reports.terminal import say
from grader.sandbox.host import Sandbox
from grader.sandbox.probe import prove
from grader.submissions.files import read_files
from grader.submissions.submission import Submission
from grader.text import write_atomically, write_files

_OUR_FAULTS = ("fault", "machine", "missing library")
_STARTED = time.monotonic()
_BUDGET = 540  # seconds; Gradescope gives ten minutes, and then a score of 0
_root = click.argument("root", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.group()
def command() -> None:
    """Grade on Gradescope. You need `zip`; the zip's own scripts call the other two."""


@command.command("zip")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="autograder.zip")
@config_option
def write_zip(file: Path, config: Path) -> None:
    """Write the autograder zip to upload."""
    with Sandbox() as sandbox:
        assignment = load_assignment(config)
        load_keys(assignment, sandbox)  # a bad spec stops here, and not on Gradescope
    write_files(file.parent, {file.name: autograder_zip(assignment)})
    points = sum(spec.points for spec in assignment.specs.values() if spec.__struct_config__.tag != "manual")
    say(f"Wrote {file}, worth {points:g} autograder points. It holds the solutions: keep it from students.")


@command.command()
@_root
def prepare(root: Path) -> None:
    """Build the answer key, as the image is built."""
    with Sandbox() as sandbox:
        load_keys(load_assignment(root / "source" / "course" / "config.yaml"), sandbox)


@command.command()
@_root
def run(root: Path) -> None:
    """Grade ROOT/submission into ROOT/results/results.json."""
    metadata, source = root / "submission_metadata.json", root / "source"
    (root / "results").mkdir(exist_ok=True)
    with Sandbox([source, metadata, root / "submission", root / "results"], trusted=False) as sandbox:
        assignment = load_assignment(source / "course" / "config.yaml")
        isolation = prove(sandbox, [metadata, *assignment.folder.glob("problems/*/solution.py")])
        student = _student(assignment, json.loads(metadata.read_bytes()))
        report = _report(
            assignment, Submission(student, partial(read_files, root / "submission")), sandbox, isolation
        )
    write_atomically(root / "results" / "results.json", json.dumps(report, indent=1))


def _report(assignment: Assignment, submission: Submission, sandbox: Sandbox, isolation: str) -> dict:
    """Raises where the fault is ours. With no results file, Gradescope records an error and no score."""
    record, files = received(submission, None)
    if record.refusal and record.refusal.kind == "nothing to grade":
        return hosted.gradescope_refusal(record.refusal.message)
    if record.refusal:
        raise GraderError(record.refusal.message)
    key_cache = KeyCache(assignment)
    # Students see this at once and may upload again, so it must not hold a value that they could type in.
    keys = [key.keeping_values_back() for key in key_cache.keys(sandbox)]
    examiner = Examiner.of(assignment, keys)
    grade_one = partial(grade_within, examiner, _seconds_left, sandbox=sandbox, isolation=isolation)
    record = Finder(key_cache, grade_one).completed(record, files, list(assignment.specs))
    problems = [finding.problem for finding in record.findings.values()]
    # Hints run the code again, which is no use to a submission that has already run out of time.
    if not unreached(problems) and (seconds := _seconds_left() / 2) > 0:
        record = explained(
            record, examiner.explain(record.student, files, problems, sandbox, seconds=seconds)
        )
    result = result_of(record, Decided(), scheme_of(assignment))
    if faults := [flag.message for flag in result.flags if flag.kind in _OUR_FAULTS]:
        raise GraderError(" ".join(faults))
    # What students see at once must not depend on the key, as a typed answer's mark and follow-through do.
    checks = {id: visible_part(finding.problem) for id, finding in record.findings.items()}
    if recheck := [key.id for key in keys if not isinstance(key, code.Key) or checks[key.id].follows]:
        kit = Examiner.of(assignment, [key.for_students() for key in keys])
        rechecked = grade_within(kit, _seconds_left, record.student, files, recheck, sandbox, isolation)
        checks |= {problem.id: problem for problem in rechecked.problems}
    later = [key for key in keys if isinstance(key, code.Key)][1:]
    may_follow = {key.id for key in later if key.uses_earlier and checks[key.id].status != "passed"}
    visible = as_result(record.student, Findings(list(checks.values())))
    official = student_view(result, assignment.config.reveal)
    official.notes = [*official.notes, *(flag.message for flag in result.flags if flag.kind == "ambiguous")]
    return hosted.gradescope(official, visible, {key.id for key in keys if key.checkable()} - may_follow)


def _seconds_left() -> float:
    return _BUDGET - (time.monotonic() - _STARTED)


def _student(assignment: Assignment, metadata: dict) -> str:
    """The id that their quiz sheet was printed for: the roster's, or else their email address."""
    user = (metadata.get("users") or [{}])[0]
    known = [str(user[key]) for key in ("email", "sid") if user.get(key)] or ["student"]
    roster = course_roster(assignment.folder, assignment.config)
    for id in [*known, known[0].partition("@")[0]] if roster else []:
        if roster and len(found := roster.with_id(id)) == 1:
            return found[0].id
    return known[0]
