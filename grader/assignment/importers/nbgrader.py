"""Reading an nbgrader source. Each cell with points is a question, and a test cell passes as a whole."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from grader.assignment.importers import autotests
from grader.assignment.importers.original import (
    Line,
    Original,
    OriginalQuestion,
    SavedNotebook,
    Test,
    as_model_answer,
    without_regions,
)
from grader.assignment.notebook.cells import Cell
from grader.errors import UsageError
from grader.text import decode

_MAGIC = re.compile(r"^([ \t]*)(?:%%?time[ \t]+|%%time$|(?P<skipped>[%!][A-Za-z%].*))", re.MULTILINE)
_NOSE = re.compile(r"^\s*(from|import) nose\b", re.MULTILINE)
_COURSE_DEPTH = 3  # nbgrader keeps a notebook in COURSE/source/ASSIGNMENT/


@dataclass
class _Markers:
    """A course may choose its own. The names are nbgrader's, less `_delimeter`."""

    begin_solution: str = "BEGIN SOLUTION"
    end_solution: str = "END SOLUTION"
    begin_test: str = "BEGIN HIDDEN TESTS"
    end_test: str = "END HIDDEN TESTS"
    begin_mark_scheme: str = "BEGIN MARK SCHEME"
    end_mark_scheme: str = "END MARK SCHEME"


def recognises(saved: SavedNotebook) -> bool:
    return any(_role(cell).get("grade") or _role(cell).get("task") for cell in saved.cells)


def read(saved: SavedNotebook) -> Original:
    markers = _markers(saved.path)
    parts = [part for cell in saved.cells for part in _parts_of(saved, cell, markers)]
    original = Original("nbgrader", saved.path, parts, tests_are_cells=True)
    original.imports_nose = any(_NOSE.search(cell.text) for cell in saved.cells if cell.kind == "code")
    folder = saved.path.absolute().parent
    if folder.parent.name == "source":  # nbgrader hands out all that is in such a folder
        original.files = sorted(path.name for path in folder.iterdir())
    if any(autotests.DIRECTIVE.search(cell.text) for cell in saved.cells if _role(cell).get("grade")):
        original.autotests = _autotest_templates(saved)
    return original


def _role(cell: Cell) -> dict[str, Any]:
    return cell.metadata.get("nbgrader") or {}


def _course_file(notebook: Path, name: str) -> Path | None:
    folders = notebook.absolute().parents[:_COURSE_DEPTH]
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _markers(notebook: Path) -> _Markers:
    """The course's config is read, and never run."""
    path = _course_file(notebook, "nbgrader_config.py")
    text = decode(path.read_bytes()) if path else ""
    chosen = re.findall(r"""^c\.\w+\.(\w+)_delimeter\s*=\s*["'](.+)["']""", text, re.MULTILINE)
    return _Markers(**{name: marker for name, marker in chosen if hasattr(_Markers, name)})


def _autotest_templates(saved: SavedNotebook) -> dict[str, Any]:
    path = _course_file(saved.path, "autotests.yml")
    if path is None:
        raise UsageError(f"{saved.path} uses AUTOTEST. Put the course's autotests.yml beside it.")
    kernel = saved.metadata.get("kernelspec", {}).get("name", "python3")
    try:
        by_kernel = yaml.safe_load(decode(path.read_bytes()))
        return autotests.checked(by_kernel.get(kernel) or by_kernel["python3"])
    except (yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} does not hold nbgrader's templates for Python ({error!r}).") from None


def _parts_of(saved: SavedNotebook, cell: Cell, markers: _Markers) -> Iterator[Cell | OriginalQuestion]:
    role = _role(cell)
    has_points = role.get("grade") or role.get("task")
    text, scheme = without_regions(cell.text, markers.begin_mark_scheme, markers.end_mark_scheme)
    if role.get("grade") and not role.get("solution") and cell.kind == "code":
        yield _tested(saved, cell, markers)
        return
    text, tests = without_regions(text, markers.begin_test, markers.end_test)
    if tests.strip() and not has_points:
        raise saved.error(cell, "hidden tests must be in a graded cell. Move them, or give the cell points.")
    yield _with_our_markers(replace(cell, text=text), markers, bool(role.get("solution")))
    if has_points:
        yield replace(_question(saved, cell), rubric=f"{scheme}\n{tests}".strip())


def _question(saved: SavedNotebook, cell: Cell) -> OriginalQuestion:
    try:
        return OriginalQuestion(str(_role(cell)["grade_id"]), float(_role(cell).get("points") or 0))
    except (KeyError, ValueError):
        raise saved.error(cell, "this cell is graded, so it needs an id and a number of points.") from None


def _with_our_markers(cell: Cell, markers: _Markers, is_answer: bool) -> Cell:
    """An answer cell with no markers is all solution."""
    if markers.begin_solution not in cell.text:
        if not is_answer:
            return cell
        if cell.kind != "code":
            return replace(cell, text=as_model_answer(cell.text))
        magic, code = re.split(r"(?:\A(%%.*\n)|\A)", cell.text, maxsplit=1)[1:]
        return replace(cell, text=f"{magic or ''}# BEGIN SOLUTION\n{code.strip(chr(10))}\n# END SOLUTION")
    text = cell.text
    for marker, ours in ((markers.begin_solution, "BEGIN SOLUTION"), (markers.end_solution, "END SOLUTION")):
        form = rf"\1# {ours}" if cell.kind == "code" else f"<!-- {ours} -->"
        # Code before the marker on its line is part of the solution.
        line = re.compile(rf"^([ \t]*)(?:([^#\s][^#\n]*?)[ \t]*#)?.*{re.escape(marker)}.*", re.MULTILINE)
        text = line.sub(lambda match, form=form: _marker_line(match, form), text)  # type: ignore[misc]
    return replace(cell, text=text)


def _marker_line(match: re.Match[str], form: str) -> str:
    lines = [match.expand(form)]
    if match[2]:
        lines.insert(1 if "BEGIN" in form else 0, match[1] + match[2])
    return "\n".join(lines)


def _tested(saved: SavedNotebook, cell: Cell, markers: _Markers) -> OriginalQuestion:
    question = _question(saved, cell)
    hidden_rows, is_hidden = set(), False
    for row, line in enumerate(cell.text.split("\n"), 1):
        is_hidden = markers.begin_test in line or (is_hidden and markers.end_test not in line)
        if is_hidden:
            hidden_rows.add(row)
    code = _MAGIC.sub(lambda match: match[1] + ("pass" if match["skipped"] else ""), cell.text)
    if any(match["skipped"] for match in _MAGIC.finditer(cell.text)):
        question.notes.append("the magics and shell lines in its test are left out")
    nodes = saved.statements(cell, autotests.as_calls(code))
    lines = [Line(node, _reaches_into(node, hidden_rows)) for node in nodes]
    question.remark = ast.get_docstring(ast.Module(nodes, [])) or ""
    question.tests, question.all_or_nothing = [Test(lines)], True
    return question


def _reaches_into(node: ast.stmt, rows: set[int]) -> bool:
    return not rows.isdisjoint(range(node.lineno, (node.end_lineno or node.lineno) + 1))
