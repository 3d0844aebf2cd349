"""`grader show`."""

from pathlib import Path

import click
import msgspec

from grader.commands.options import out_option
from grader.errors import UsageError
from grader.grading.store import load_results
from grader.records import Result
from grader.reports.terminal import show_result
from grader.text import closest, file_name


@click.command()
@click.argument("student")
@out_option
@click.option("--staff", is_flag=True, help="With hidden cases, solutions and flags. Not for the student.")
def command(student: str, out: Path, staff: bool) -> None:
    """Print one student's feedback."""
    folder = out / ("staff" if staff else "students")
    if not (folder / f"{file_name(student)}.json").is_file():
        student = _find(student, load_results(out), out)
    try:
        show_result(msgspec.json.decode((folder / f"{file_name(student)}.json").read_bytes(), type=Result))
    except ValueError:
        raise UsageError(
            f"The result of {student} in {folder} is damaged. Delete it and grade again."
        ) from None


def _find(typed: str, results: list[Result], out: Path) -> str:
    if not results:
        raise UsageError(f"{out} holds no results. Grade first, or pass --out.")
    found = [
        r.student for r in results if typed.casefold() in map(str.casefold, [r.student, r.name, *r.aliases])
    ]
    if len(found) == 1:
        return found[0]
    guess = " or ".join(found) or closest(typed, [result.student for result in results])
    raise UsageError(
        f"No one student is `{typed}`. " + (f"Did you mean {guess}?" if guess else "See grades.csv.")
    )
