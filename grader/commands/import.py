"""`grader import`."""

import secrets
from collections import Counter
from pathlib import Path

import click

from grader.assignment.importers.converting import Problem
from grader.assignment.importers.forms import How
from grader.assignment.importers.importing import Imported, import_source
from grader.assignment.importers.writing import course_files
from grader.errors import UsageError
from grader.release.proving import Proof, prove
from grader.reports.terminal import say
from grader.text import number, plural, write_files


@click.command()
@click.argument(
    "source", metavar="SOURCE.ipynb", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(source: Path, folder: Path) -> None:
    """Convert an Otter or nbgrader source into a course. This runs the source, in a copy of its files."""
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Name a new folder.")
    imported, seed = import_source(source), secrets.token_hex(16)
    problems = imported.converted.problems
    files = course_files(imported.original, imported.converted, seed)
    kept = {".gitignore"} if (folder / ".gitignore").exists() else set()
    write_files(folder, {name: text for name, text in (imported.data | files).items() if name not in kept})
    (folder / "submissions").mkdir()
    say(f"Wrote {folder / source.name} and config.yaml, with {plural(len(imported.data), 'other file')}.\n")

    sound = [problem.id for problem in problems if problem.cases and not _failures(problem)]
    try:
        proof = prove(folder / "config.yaml", sound)
        for problem in problems:
            problem.is_given = problem.id in proof.free_on_handout
        rewritten = course_files(imported.original, imported.converted, seed)
        write_files(folder, {source.name: rewritten[source.name]})
    finally:
        _show_table(problems)
        _show_notes(imported)
    faults = _faults(imported, proof)
    _show_proof(problems, proof, faults)
    if faults:
        raise SystemExit(1)
    say(f"Next, in {folder}: grader release kit/, or put work in submissions/ and run grader submissions/")


def _failures(problem: Problem) -> list[str]:
    return [f"{case.name}: {case.failure}" for case in problem.cases if case.failure]


def _show_table(problems: list[Problem]) -> None:
    header = ["problem", "points", "cases", "hidden", *(how.value for how in How), "by staff"]
    rows = [[problem.id, *_counts([problem])] for problem in problems]
    table = [header, *rows, ["all", *_counts(problems)]]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        say("  ".join(cells).rstrip(), bold=row in (table[0], table[-1]))
    if any(case.how is How.BESIDE for problem in problems for case in problem.cases):
        say(
            "\nA case under `beside student` could not be split. It means what it did, but it is decided in\n"
            "the student's process, as every test was before. The others are decided in the grader's."
        )


def _counts(problems: list[Problem]) -> list[str]:
    cases = [case for problem in problems for case in problem.cases]
    by_how = Counter(case.how for case in cases)
    counts = [len(cases), sum(case.hidden for case in cases), *(by_how[how] for how in How)]
    counts.append(sum(not problem.cases for problem in problems))
    return [number(sum(problem.points for problem in problems)), *(str(count or "") for count in counts)]


def _show_notes(imported: Imported) -> None:
    ids_by_note: dict[str, list[str]] = {}
    for problem in imported.converted.problems:
        given = "the blank handout passes some of it, or shows what it checks, so its cell says `# GIVEN`"
        for note in [*problem.notes, given] if problem.is_given else problem.notes:
            ids_by_note.setdefault(note, []).append(problem.id)
    notes = [*imported.original.notes, *(f"{', '.join(ids)}: {note}" for note, ids in ids_by_note.items())]
    for cell, error in imported.converted.failing_cells.items():
        notes.append(f"cell {cell} of the source fails, and is kept as it is ({error})")
    if notes:
        say("\nNotes:", bold=True)
    for note in notes:
        say(f"- {note}")


def _faults(imported: Imported, proof: Proof) -> list[str]:
    problems = imported.converted.problems
    faults = [f"{problem.id}, {failure}" for problem in problems for failure in _failures(problem)]
    if faults:
        faults = [f"The source fails its own test. {fault}" for fault in faults]
        faults += [
            f"Install {name}, which it imports." for name in sorted(imported.converted.missing_modules)
        ]
    for result in proof.solved:
        if result.earned != result.points:
            why = next(
                (f"{case.name}: {case.summary}" for case in result.cases if case.status != "passed"), ""
            )
            faults.append(f"The source loses points on {result.id}, {why}")
    faults += [f"An empty notebook earns points on {result.id}." for result in proof.empty if result.earned]
    return faults + proof.faults


def _show_proof(problems: list[Problem], proof: Proof, faults: list[str]) -> None:
    possible = number(sum(problem.points for problem in problems if problem.cases))
    solved, empty = (number(sum(each.earned or 0 for each in run)) for run in (proof.solved, proof.empty))
    say()
    for fault in faults:
        say(f"✗ {fault}", fg="red")
    summary = f"Of {possible} points that are marked automatically, the source earns {solved}"
    say(f"{summary} and an empty notebook {empty}.", fg="red" if faults else "green", bold=True)
    if faults:
        say("Put these right in the new notebook, where a failing case is marked FIX. Then: grader verify")
