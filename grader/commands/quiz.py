"""`grader quiz`: a printable sheet and a blank answers file for each student."""

from pathlib import Path

import click

from grader.commands.options import config_option
from grader.errors import UsageError
from grader.text import plural, printable


@click.command("quiz")
@click.argument("roster", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@config_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="quiz",
    show_default=True,
    help="The folder for the sheets.",
)
@click.option(
    "--hand-in",
    metavar="TEXT",
    default="Hand that file in as you do your other work for this course.",
    help="What the sheet says to do with the saved answers file, in Markdown.",
)
def command(roster: Path | None, config: Path, out: Path, hand_in: str) -> None:
    """Write each student's quiz sheet and blank answers file, and worked solutions for staff.

    ROSTER is a list of ids, a CSV file or a gradebook export. The default is the course's roster.
    """
    from grader.assignment.key_cache import load_keys
    from grader.assignment.loading import load_assignment
    from grader.grading.printed import record_printed
    from grader.kinds import manual, quiz
    from grader.lms.roster import course_roster, read_roster
    from grader.reports.sheets import write_sheets
    from grader.sandbox.host import Sandbox

    assignment = load_assignment(config)
    ids = [name for name, spec in assignment.specs.items() if isinstance(spec, quiz.Spec | manual.Spec)]
    if not ids:
        raise UsageError("This course has no quiz problems. Start one with `grader new`.")
    people = read_roster(roster) if roster else course_roster(assignment.folder, assignment.config)
    if people is None:
        raise UsageError(
            "There is no roster. Name a file with one id on each line: `grader quiz roster.csv`."
        )
    with Sandbox() as sandbox:
        keys = load_keys(assignment, sandbox, ids)
    write_sheets(out, assignment.config.title, keys, people.students, hand_in)
    record_printed(assignment.folder, keys, [student.id for student in people.students])
    report = f"""\
Wrote {plural(len(keys), "question")} for {plural(len(people.students), "student")}.
  Give each student their own folder in {out / "students"}. They fill in sheet.html in a browser
  To print every sheet, open {out / "staff" / "all-sheets.html"}
  Worked solutions are in {out / "staff" / "solutions"}"""
    click.echo(printable(report))
