"""`grader export`: the marks and the feedback, ready to upload."""

from pathlib import Path

import click

from grader.commands.options import config_option, out_option
from grader.errors import UsageError
from grader.records import Result
from grader.text import plural, shorten, write_atomically


@click.command("export")
@click.argument("path", metavar="GRADEBOOK", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--column", help="The assignment's column, if it is not called by the course's title.")
@click.option(
    "--scale/--no-scale", default=None, help="Whether to convert marks when the column has another maximum."
)
@config_option
@out_option
def command(path: Path, column: str | None, scale: bool | None, config: Path, out: Path) -> None:
    """Fill in a gradebook exported from Canvas, Moodle, Blackboard or Brightspace."""
    from grader.assignment.loading import load_assignment
    from grader.grading.store import load_results
    from grader.lms.decisions import load_decisions
    from grader.lms.export import choose_column, fill, pack_feedback, scale_factor
    from grader.lms.gradebooks import read_gradebook
    from grader.lms.roster import course_roster
    from grader.reports.terminal import say

    assignment = load_assignment(config)
    points = {id: spec.points for id, spec in assignment.specs.items()}
    roster = course_roster(assignment.folder, assignment.config)
    decisions = load_decisions(assignment.folder, assignment.config, assignment.config_file, points, roster)
    results = load_results(out)
    if not results:
        raise UsageError(f"{out} holds no results. Grade the class first.")
    if any(_marks(decisions.apply(result, result)) != _marks(result) for result in results):
        raise UsageError("marks.csv or the course changed after the last run. Grade again, then export.")

    gradebook = read_gradebook(path)
    chosen = choose_column(gradebook, assignment.config.title, column)
    filled = fill(gradebook, chosen, results, scale_factor(chosen, sum(points.values()), scale))
    feedback = pack_feedback(filled.feedback, out / "students")
    folder = out / "export"
    folder.mkdir(exist_ok=True)
    target = folder / f"{path.stem.removesuffix('-filled')}-filled{path.suffix}"
    write_atomically(target, filled.content)
    write_atomically(folder / "feedback.zip", feedback)

    say(f"{gradebook.lms}: {plural(filled.count, 'mark')} under `{chosen.title}` in {target}")
    say(f"Feedback for {plural(len(filled.feedback), 'student')} in {folder / 'feedback.zip'}")
    for heading, groups in (("Left alone", filled.left_alone), ("Filled in, but check", filled.to_check)):
        for reason, students in groups.items():
            say(f"{heading}: {reason} ({len(students)})")
            for student in students:
                say(f"- {shorten(student)}", indent=2)
    for message in decisions.unmatched(results):
        say(message, err=True, fg="yellow")


def _marks(result: Result) -> tuple[object, ...]:
    """All that a student's page and the gradebook take from the staff's decisions."""
    problems = [(problem.score, problem.comment) for problem in result.problems]
    return result.status, result.total, result.possible, result.comment, problems
