"""A self-check as CI services show it: JUnit XML, and GitHub's job summary and annotations."""

import html
import os
import re
from pathlib import Path
from xml.etree import ElementTree

from grader.records import ProblemResult, Result, failures, passes
from grader.reports import wording
from grader.reports.terminal import case_title, check_summary, failure_text, headline
from grader.text import printable, shorten, write_atomically

_MOST_ANNOTATIONS = 10
_MOST_TEXT = 3000


def report(result: Result, title: str, checked: Path, junit: Path | None) -> None:
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(junit, _junit(result, title))
    if "GITHUB_ACTIONS" in os.environ:
        for problem in [problem for problem in result.problems if failures(problem)][:_MOST_ANNOTATIONS]:
            print(_annotation(problem, checked))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(_summary(result, title))


def _text(problem: ProblemResult, with_cause: bool = True) -> str:
    return shorten(f"{case_title(failures(problem)[0])}\n{failure_text(problem, with_cause)}", _MOST_TEXT)


def _junit(result: Result, title: str) -> bytes:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", name=printable(title), tests=str(len(result.problems))
    )
    for problem in result.problems:
        test = ElementTree.SubElement(suite, "testcase", classname="checks", name=problem.id)
        if failed := failures(problem):
            ElementTree.SubElement(test, "failure", message=printable(failed[0].summary)).text = _text(
                problem
            )
        elif not passes(problem):
            ElementTree.SubElement(test, "skipped", message="marked only in the official run")
    for tag, total in (("failure", "failures"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, "utf-8", xml_declaration=True)


def _annotation(problem: ProblemResult, checked: Path) -> str:
    detail = failures(problem)[0].detail
    where = detail.traceback[-1].where if detail and detail.traceback else problem.defined_at
    properties = {"title": problem.id}
    if place := re.fullmatch(r"(.+?)(, cell \d+)?, line (\d+)", where):
        found = (
            [checked]
            if checked.is_file()
            else [checked / place[1], *checked.glob("*/" + place[1].replace("*", ""))]
        )
        file = next(filter(Path.is_file, found), found[0])
        properties["file"] = Path(os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE", "."))).as_posix()
        properties |= {} if place[2] else {"line": place[3]}
    listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return f"::error {listed}::{_escaped(_text(problem))}".replace("##[", "## [")


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda match: f"%{ord(match[0]):02X}", text)


def _summary(result: Result, title: str) -> str:
    """All text is inside HTML blocks, escaped, where Markdown does not apply."""
    causes, _ = wording.shared_causes(result)
    above = {problem.id for cause in causes for problem in cause.problems}
    rows, details = [], []
    for problem in result.problems:
        if failures(problem):
            verdict = f"✗ {headline(problem)}"
        else:
            verdict = "✓ passes" if passes(problem) else "marked in the official run"
        rows.append(f"<tr><td>{problem.id}</td><td>{_in_one_line(verdict)}</td></tr>")
        is_all_said = problem.id in above and problem.status in ("missing", "unreadable")
        if failures(problem) and not is_all_said:
            text = _text(problem, with_cause=problem.id not in above)
            details += [f"<h3>{problem.id}</h3>", f"<pre>{html.escape(text)}</pre>"]
    parts = [
        f"<h2>{_in_one_line(title)}</h2>",
        check_summary(result),
        *(f"<p>{_in_one_line(cause.message)}</p>" for cause in causes),
        f"<table>{''.join(rows)}</table>",
        *details[:100],
    ]
    return "\n\n".join(parts) + "\n"


def _in_one_line(text: str) -> str:
    return html.escape(" ".join(text.split()))
