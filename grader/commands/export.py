"""`grader export`: the marks and the feedback, ready to upload."""

from pathlib import Path

import click

from grader.commands.options import config_option, out_option
from grader.errors import UsageError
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
    from grader.grading.class_results import ClassResults
    from grader.grading.soundness import messages_for_staff, require_fresh
    from grader.lms.export import choose_column, fill, pack_feedback, scale_factor
    from grader.lms.gradebooks import read_gradebook
    from grader.reports.terminal import say

    if not (out / "staff").is_dir():
        raise UsageError(f"{out} holds no results. Grade the class first.")
    assignment = load_assignment(config)
    graded = ClassResults(assignment, out)
    gradebook = read_gradebook(path)
    chosen = choose_column(gradebook, assignment.config.title, column)
    factor = scale_factor(chosen, sum(graded.scheme.points.values()), scale)
    with graded.current(lambda: say(f"Waiting for a run that is using {out} ...", err=True)):
        require_fresh(graded)
        filled = fill(gradebook, chosen, graded.publish_all(), factor)
        feedback, messages = pack_feedback(filled.feedback, out / "students"), messages_for_staff(graded)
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
    for message in messages:
        say(message, err=True, fg="yellow")
