"""`grader gradescope`."""

import json
from pathlib import Path

import click

from grader.assignment.key_cache import load_keys, versions
from grader.assignment.loading import Assignment, load_assignment
from grader.commands.options import config_option
from grader.errors import GraderError
from grader.grading.examiner import Examiner
from grader.grading.self_check import as_result
from grader.lms.roster import course_roster
from grader.release.gradescope import autograder_zip
from grader.reports import hosted
from grader.reports.terminal import say
from grader.sandbox.host import Sandbox
from grader.sandbox.probe import prove
from grader.submissions.files import read_files
from grader.submissions.submission import Refused
from grader.text import write_atomically, write_files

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
        keys, ids = load_keys(assignment, sandbox), list(assignment.specs)
        student = _student(assignment, json.loads(metadata.read_bytes()))
        try:
            files = read_files(root / "submission")
        except Refused as refusal:
            report = {"score": 0, "output": str(refusal), "output_format": "text"}
        else:
            official, visible = (
                as_result(
                    student,
                    Examiner.of(assignment, each).grade(student, files, ids, sandbox, isolation),
                    reveal,
                )
                for each, reveal in (
                    (keys, assignment.config.reveal),
                    ([k.for_students() for k in keys], "feedback"),
                )
            )
            if any(problem.status == "fault" for problem in official.problems):  # no file, so no zero
                raise GraderError(" ".join(official.notes))
            official.versions = versions()
            report = hosted.gradescope(official, visible, {key.id for key in keys if key.checkable()})
    write_atomically(root / "results" / "results.json", json.dumps(report, indent=1))


def _student(assignment: Assignment, metadata: dict) -> str:
    """The id that their quiz sheet was printed for: the roster's, or else their email address."""
    user = (metadata.get("users") or [{}])[0]
    known = [str(user[key]) for key in ("email", "sid") if user.get(key)] or ["student"]
    roster = course_roster(assignment.folder, assignment.config)
    for id in [*known, known[0].partition("@")[0]] if roster else []:
        if roster and len(found := roster.with_id(id)) == 1:
            return found[0].id
    return known[0]
