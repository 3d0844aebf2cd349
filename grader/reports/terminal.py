"""Results in a terminal. Colour is dropped elsewhere, and a student's text can steer nothing."""

import re
import shutil
import textwrap
from itertools import zip_longest

import click

from grader.figures import Table
from grader.records import CaseResult, Detail, ProblemResult, Result, ScoredProblem, checked, failures, passes
from grader.reports import attention, wording
from grader.text import number, plural, printable, shorten

_MOST_ROWS = 40
_STYLES = {"good": ("✓", "green"), "bad": ("✗", "red"), "open": ("·", None)}
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso)", re.MULTILINE)


def inert(text: str) -> str:
    """Text that neither a terminal nor a CI runner takes for a command."""
    return _CI_COMMAND.sub(r"\1\2 ", printable(text))


def say(text: str = "", indent: int = 0, err: bool = False, **style: object) -> None:
    click.secho(textwrap.indent(inert(text), " " * indent), err=err, **style)  # type: ignore[arg-type]


def score_text(score: float | None, points: float) -> str:
    return f"{wording.mark(score)}/{wording.mark(points)}"


def case_title(case: CaseResult) -> str:
    return f"{case.name} ({label})" if (label := wording.case_label(case)) else case.name


def _is_unread(problem: ProblemResult) -> bool:
    return problem.status == "unreadable" and problem.earned is None


def headline(problem: ProblemResult) -> str:
    """A failure in a few words. Why a file cannot be read is said once, in a note."""
    if _is_unread(problem):
        return "could not be read"
    return problem.cause.kind if problem.cause else failures(problem)[0].summary


def failure_text(problem: ProblemResult, with_cause: bool = True) -> str:
    """The first failure in full, the others in a line each, then the hints."""
    failed, cause = failures(problem), problem.cause
    first = failed[0]
    lines = [cause.message] if cause and with_cause else []
    if cause and first.status == "missing":
        return "\n".join(lines)
    lines += _detail_lines(first.detail, first.summary) if first.detail else [first.summary]
    if first.oracle:
        lines.append(first.oracle)
    if (start := wording.first_line(problem)) and not (first.detail and first.detail.traceback):
        lines.append(f"your answer starts at {start.where}: {shorten(start.code, 70)}")
    elif problem.work and not problem.code:
        lines.append("your answer: " + problem.work.replace("\n", "\n  "))
    if steps := wording.steps(problem):
        rows = [[score_text(c.earned, c.points or 0), case_title(c), c.summary] for c in steps]
        lines += _grid(rows)
    elif first.status != "missing":
        alike: dict[str, list[str]] = {}
        for case in failed[1:]:
            alike.setdefault(case.summary, []).append(case_title(case))
        lines += [f"also {'; '.join(names)}: {summary}" for summary, names in alike.items()]
    lines += [f"hint: {hint}" for hint in dict.fromkeys(case.hint for case in failed) if hint]
    return "\n".join(lines)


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


def show_problem(problem: ScoredProblem, cause_is_above: bool) -> None:
    tone, cause = wording.tone(problem), wording.cause_of(problem)
    sign, colour = _STYLES[tone]
    failed = failures(problem) if problem.earned is not None else []
    words = wording.verdict(problem) + (" (see above)" if cause_is_above else "")
    heading = f"{sign} {problem.id}  {score_text(problem.score, problem.points)}   {words}"
    say(heading, fg=colour, bold=tone == "bad")
    lines = [wording.follows(problem, {})]
    if problem.override is not None and problem.earned is not None:
        lines.append(f"The automatic checks gave {wording.mark(problem.earned)}.")
    if failed:
        if len(problem.cases) > 1 and failed[0].status != "missing":
            lines.append(f"case: {case_title(failed[0])}")
        lines.append(failure_text(problem, with_cause=not cause_is_above))
    elif problem.score is None and not cause_is_above:
        lines.append(cause or "".join(case.summary for case in problem.cases[:1]))
    else:
        lines.append(_oracle(problem))
    said = {"rubric": problem.rubric, "staff": problem.comment}
    lines += [f"{label}: {text}" for label, text in said.items() if text]
    if problem.solution and tone != "good":
        lines += ["solution:", *_detail_lines(problem.solution)]
    for line in filter(None, lines):
        say(line, 2)


def _oracle(problem: ProblemResult) -> str:
    return next((case.oracle for case in problem.cases if case.oracle), "")


def show_result(result: Result) -> None:
    status = "" if result.status == "graded" else f"  ({result.status})"
    total = score_text(result.total, result.possible)
    say(f"{result.name or result.student}  {total}{status}", bold=True)
    if result.files:
        say(f"graded: {', '.join(result.files)}")
    for sentence in wording.about_total(result):
        say(sentence)
    if result.comment:
        say(f"staff: {result.comment}")
    for flag in result.flags:
        say(f"{flag.kind}: {flag.message}", fg="yellow")
    causes, notes = wording.shared_causes(result)
    for cause in causes:
        say(f"{cause.message}\n{cause.meaning}".rstrip(), fg="red")
    for note in notes:
        say(f"note: {note}", dim=True)
    above = {problem.id for cause in causes for problem in cause.problems}
    for problem in result.problems:
        show_problem(problem, problem.id in above)


def show_check(result: Result) -> None:
    """Leads with the first thing to fix, and keeps the rest to a line each."""
    first = min(filter(failures, result.problems), key=_is_not_started, default=None)
    said = failure_text(first) if first else ""
    if first and len(result.problems) > 1:
        say("Fix this first:", bold=True)
    if first:
        say(f"✗ {first.id}  {_visible(first)}   {case_title(failures(first)[0])}", fg="red", bold=True)
        say(said, 2)
    if first and len(result.problems) > 1:
        say()
    causes, notes = wording.shared_causes(result)
    above = {problem.id for cause in causes for problem in cause.problems}
    for problem in result.problems if len(result.problems) > 1 or not first else []:
        start = f"{problem.id}  {_visible(problem)}   "
        if failures(problem):
            say(f"✗ {start}{headline(problem)}", fg="red")
        elif passes(problem):
            say(f"✓ {start}{_oracle(problem)}".rstrip(), fg="green")
        else:
            why = "".join(case.summary for case in problem.cases[:1])
            say(f"· {start}{'not checked: see the note' if problem.id in above else why}".rstrip())
    for note in [*(cause.message for cause in causes), *notes]:
        if note not in said:
            say(f"note: {note}", dim=True)
    say()
    say(check_summary(result), bold=True)


def _is_not_started(problem: ProblemResult) -> bool:
    """Work with a syntax error or another name was started, though no answer was found."""
    return problem.cause.kind == "not written yet" if problem.cause else problem.status == "missing"


def _visible(problem: ProblemResult) -> str:
    ran = len(checked(problem))
    return f"{passes(problem)}/{ran} cases" if ran and not _is_unread(problem) else ""


def check_summary(result: Result) -> str:
    failing = sum(bool(failures(problem)) for problem in result.problems)
    hidden = sum(case.hidden for problem in result.problems for case in problem.cases)
    verdict = (
        f"{plural(failing, 'problem')} to fix." if failing else "Everything that can be checked here passes."
    )
    if not failing and not any(map(passes, result.problems)):
        verdict = "Your answer is there, but only the official run can say whether it is right."
    return verdict + f" The official run also has {plural(hidden, 'hidden case')}." * bool(hidden)


def show_class(results: list[Result]) -> None:
    """One character for each problem keeps a row short, however many problems there are."""
    rows = [["student", "total", "problems", ""]]
    for result in results[:_MOST_ROWS]:
        marks = "".join(map(_symbol, result.problems))
        remarks = attention.kinds(result)
        if result.status not in ("graded", "partial"):
            remarks.insert(0, result.status)
        total = score_text(result.total, result.possible)
        rows.append([shorten(" ".join(result.student.split()), 30), total, marks, ", ".join(remarks)])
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
    tone = wording.tone(problem)
    return "~" if tone == "bad" and problem.score else _STYLES[tone][0]
