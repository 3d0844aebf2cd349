"""`grader show`."""

import contextlib
from pathlib import Path

import click
import msgspec

from grader.commands.options import out_option
from grader.errors import UsageError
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
        student = _find(student, _published(out), out)
    path = folder / f"{file_name(student)}.json"
    try:
        show_result(msgspec.json.decode(path.read_bytes(), type=Result))
    except ValueError:
        raise UsageError(f"{path} is damaged. Grade again, which writes it anew.") from None


def _published(out: Path) -> list[Result]:
    results = []
    for path in sorted(out.glob("staff/*.json")):
        with contextlib.suppress(ValueError):  # a damaged report only cannot be found by name
            results.append(msgspec.json.decode(path.read_bytes(), type=Result))
    return results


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
