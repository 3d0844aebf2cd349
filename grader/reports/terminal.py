"""Results in a terminal. Colour is dropped elsewhere, and a student's text can steer nothing."""

import re
import shutil
import textwrap
from itertools import zip_longest

import click

from grader.figures import Table
from grader.records import CaseResult, Detail, ProblemResult, Result, ScoredProblem, checked, failures, passes
from grader.text import number, plural, printable, shorten

_MOST_ROWS = 40
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso)", re.MULTILINE)


def inert(text: str) -> str:
    """Text that neither a terminal nor a CI runner takes for a command."""
    return _CI_COMMAND.sub(r"\1\2 ", printable(text))


def say(text: str = "", indent: int = 0, err: bool = False, **style: object) -> None:
    click.secho(textwrap.indent(inert(text), " " * indent), err=err, **style)  # type: ignore[arg-type]


def score_text(score: float | None, points: float) -> str:
    return f"{'–' if score is None else number(score, 2)}/{number(points, 2)}"


def failure_text(problem: ProblemResult) -> str:
    """The first failure in full, the others in a line each, then the hints."""
    failed = failures(problem)
    lines = _case_lines(failed[0])
    alike: dict[str, list[str]] = {}
    for case in failed[1:]:
        alike.setdefault(case.summary, []).append(case.name + " (hidden)" * case.hidden)
    if failed[0].status != "missing":
        lines += [f"also {'; '.join(names)}: {summary}" for summary, names in alike.items()]
    lines += [f"hint: {hint}" for hint in dict.fromkeys(case.hint for case in failed) if hint]
    return "\n".join(lines)


def _case_lines(case: CaseResult) -> list[str]:
    lines = _detail_lines(case.detail, case.summary) if case.detail else [case.summary]
    return lines + [case.oracle] * bool(case.oracle)


def _detail_lines(detail: Detail, summary: str = "") -> list[str]:
    first, *rest = (detail.message or summary).split("\n")
    at = "".join(f" at {line.where}" for line in detail.traceback[-1:])
    lines = [textwrap.indent(detail.call, "  "), first + at]
    lines += [f"  {line.code}" for line in detail.traceback[-1:]]
    lines += [f"called from {line.where}" for line in detail.traceback[-2::-1]]
    lines += rest + _side_by_side([figure for figure in detail.figures if isinstance(figure, Table)])
    if detail.printed.strip():
        lines += ["it printed:", textwrap.indent("\n".join(detail.printed.splitlines()[:5]), "  ")]
    return list(filter(None, lines))


def _side_by_side(tables: list[Table]) -> list[str]:
    blocks = [[table.title, *_grid(_cells(table), right=True)] for table in tables]
    widths = [max(map(len, block)) for block in blocks]
    if sum(widths) + 4 * len(blocks) + 4 > shutil.get_terminal_size().columns:
        return ["  " + line for block in blocks for line in block]
    rows = zip_longest(*blocks, fillvalue="")
    return ["  " + "    ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cells(table: Table) -> list[list[str]]:
    rows = [
        [
            *table.index[r : r + 1],
            *(cell + (" *" if (r, c) in table.marked else "  ") for c, cell in enumerate(row)),
        ]
        for r, row in enumerate(table.rows)
    ]
    return (
        [[*[""] * bool(table.index), *(name + "  " for name in table.columns)], *rows]
        if table.columns
        else rows
    )


def _grid(rows: list[list[str]], right: bool = False) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  ".join(map(str.rjust if right else str.ljust, row, widths)).rstrip() for row in rows]


def show_problem(problem: ScoredProblem, label: str) -> None:
    failed = failures(problem)
    if failed:
        say(
            f"✗ {problem.id}  {label}   {failed[0].name}{' (hidden)' * failed[0].hidden}", fg="red", bold=True
        )
        say(failure_text(problem), 2)
    elif problem.status == "passed" or passes(problem):
        oracle = next((case.oracle for case in problem.cases if case.oracle), "")
        say(f"✓ {problem.id}  {label}   {oracle}".rstrip(), fg="green")
    else:
        why = "".join(
            case.summary
            for case in problem.cases[:1]
            if problem.score is None or problem.status == "unchecked"
        )
        say(f"· {problem.id}  {label}   {why}".rstrip())
    if problem.rubric:
        say(f"rubric: {problem.rubric}", 2)
    if problem.comment:
        say(f"staff: {problem.comment}", 2)
    if problem.solution and problem.score != problem.points:
        say("\n".join(["solution:", *_detail_lines(problem.solution)]), 2)


def show_result(result: Result) -> None:
    status = "" if result.status == "graded" else f"  ({result.status})"
    say(f"{result.name or result.student}  {score_text(result.total, result.possible)}{status}", bold=True)
    if result.files:
        say(f"graded: {', '.join(result.files)}")
    for problem in result.problems:
        show_problem(problem, score_text(problem.score, problem.points))
    if result.penalty:
        say(f"late penalty: {number(result.penalty, 2)}")
    if result.comment:
        say(f"staff: {result.comment}")
    for note in result.notes:
        say(f"note: {note}", dim=True)
    for flag in result.flags:
        say(f"{flag.kind}: {flag.message}", fg="yellow")


def show_check(result: Result) -> None:
    """Leads with the first thing to fix, and keeps the rest to a line each."""
    failing = [problem for problem in result.problems if failures(problem)]
    # What was attempted and is wrong comes before what was not started.
    first = min(failing, key=lambda problem: problem.status == "missing", default=None)
    if first:
        say("Fix this first:", bold=True)
        show_problem(first, _visible(first))
    if first and len(result.problems) > 1:
        say()
    for problem in result.problems if len(result.problems) > 1 or not first else []:
        if failures(problem):
            say(f"✗ {problem.id}  {_visible(problem)}   {failures(problem)[0].summary}", fg="red")
        else:
            show_problem(problem, _visible(problem))
    for note in result.notes:
        say(f"note: {note}", dim=True)
    say()
    say(check_summary(result), bold=True)


def _visible(problem: ProblemResult) -> str:
    ran = len(checked(problem))
    return f"{passes(problem)}/{ran} cases" if ran else ""


def check_summary(result: Result) -> str:
    failing = sum(bool(failures(problem)) for problem in result.problems)
    hidden = sum(case.hidden for problem in result.problems for case in problem.cases)
    verdict = (
        f"{plural(failing, 'problem')} to fix." if failing else "Everything that can be checked here passes."
    )
    if not failing and not any(map(passes, result.problems)):
        verdict = "Your answer is there, but only the official run can say whether it is right."
    if failing > 1:
        verdict += " See any one in full with --only ID."
    return verdict + f" The official run also has {plural(hidden, 'hidden case')}." * bool(hidden)


def show_class(results: list[Result]) -> None:
    """One character for each problem keeps a row short, however many problems there are."""
    rows = [["student", "total", "problems", ""]]
    for result in results[:_MOST_ROWS]:
        marks = "".join(map(_symbol, result.problems))
        remarks = {flag.kind for flag in result.flags} - {"unmarked"} | {result.status} - {
            "graded",
            "partial",
        }
        total = score_text(result.total, result.possible)
        rows.append([shorten(" ".join(result.student.split()), 30), total, marks, ", ".join(sorted(remarks))])
    header, *lines = _grid(rows)
    say(header, bold=True)
    say("\n".join(lines))
    if len(results) > _MOST_ROWS:
        say(f"... and {len(results) - _MOST_ROWS:,} more")
    ids = ", ".join(problem.id for problem in results[0].problems)
    say(textwrap.fill(f"✓ full marks  ~ some  ✗ none  · no mark yet. In order: {ids}", 100), dim=True)


def show_moves(before: dict[str, dict[str, float | None]], results: list[Result]) -> None:
    """Whose marks moved, given each student's earlier marks by problem, and "total"."""

    def mark(score: float | None) -> str:
        return "none" if score is None else number(score, 2)

    lines = []
    for result in (result for result in results if result.student in before):
        old, new = before[result.student], {p.id: p.score for p in result.problems} | {"total": result.total}
        if moved := [f"{id} {mark(old.get(id))} → {mark(new[id])}" for id in new if new[id] != old.get(id)]:
            lines.append(f"{result.student}: {', '.join(moved)}")
    if lines:
        say(f"\nMarks moved for {plural(len(lines), 'student')}:", bold=True)
        say("\n".join(lines), 2)


def _symbol(problem: ScoredProblem) -> str:
    if problem.score is None:
        return "·"
    return "✓" if problem.score >= problem.points else "~" if problem.score else "✗"
