"""Writing the converted assignment: the notebook with its `%%problem` cells, and config.yaml."""

import math
import re
import textwrap
from dataclasses import replace
from typing import Any

import yaml

from grader.assignment.importers.converting import PARTIAL_CREDIT, Converted, Problem
from grader.assignment.importers.forms import Case
from grader.assignment.importers.original import Original
from grader.assignment.notebook.cells import Cell, write_cells

_SECONDS = 10  # at least, since neither tool held students to the few seconds that are our default
_COMPARE_PY = f'''\
def {PARTIAL_CREDIT}(actual, expected, inputs):
    """The call gives the share of the points that its test awards."""
    if not isinstance(actual, (int, float)) or not actual >= 0:
        return 0.0
    return min(float(actual), 1.0)
'''


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers: dict[
        Any, Any
    ] = {}  # a spec's keys decide its types, so `expect: 4` needs no quotes

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        """Comparison rules fit on one line."""
        return self.represent_mapping("tag:yaml.org,2002:map", data, data.keys() <= {"ignore", "function"})

    def represent_str(self, text: str) -> yaml.ScalarNode:
        """Code reads best as it is typed, with no quotes to escape."""
        needs_quotes = not self.analyze_scalar(text).allow_block_plain
        style = "|" if "\n" in text or (needs_quotes and "'" in text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text + "\n" if style else text, style)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)
for _type in (bool, int, float):
    _Dumper.add_representer(_type, lambda dumper, value: dumper.represent_str(str(value).lower()))


def _as_yaml(keys: dict[str, Any]) -> str:
    """Keys that are empty are left out."""
    return yaml.dump(_filled_in(keys), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)


def _filled_in(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}


def _plain(number: float) -> float:
    return int(number) if number == int(number) else round(number, 9)


def course_files(original: Original, converted: Converted, seed: str) -> dict[str, bytes | str]:
    cells = [_problem_cell(part) if isinstance(part, Problem) else _kept(part) for part in converted.parts]
    first_code = next(position for position, cell in enumerate(cells) if cell.kind == "code")
    cells.insert(first_code, Cell("code", "import grader"))
    files: dict[str, bytes | str] = {
        original.path.name: write_cells(cells),
        "config.yaml": _config(original, converted, seed),
        ".gitignore": "results/\n",
    }
    if any("function" in case.compare for problem in converted.problems for case in problem.cases):
        files["compare.py"] = _COMPARE_PY
    return files


def _kept(cell: Cell) -> Cell:
    tags = [tag for tag in cell.metadata.get("tags", []) if not tag.startswith("otter")]
    return replace(cell, metadata=_filled_in({"tags": tags, "slideshow": cell.metadata.get("slideshow")}))


def _config(original: Original, converted: Converted, seed: str) -> str:
    prose = (part.text for part in converted.parts if isinstance(part, Cell) and part.kind == "markdown")
    heading = re.search(r"^# +(.*\w.*)", "\n".join(prose), re.MULTILINE)
    title = re.sub(r"<[^>]*>|[*`]", "", heading[1]).strip() if heading else original.path.stem
    limits = {"cpu_seconds": max(_SECONDS, math.ceil(10 * converted.slowest))}
    if converted.megabytes > 350:
        limits["memory_mb"] = 1024 * math.ceil(3 * converted.megabytes / 1024)
    keys = {"title": title, "notebook": original.path.name, "limits": limits}
    nose = "# The old handout's tests import nose, which no answer needs.\nnot_allowed: [nose]\n"
    return (
        _as_yaml(keys | {"before_each_cell": original.before_each_cell})
        + (nose if original.imports_nose else "")
        + f"# As in {original.tool}. Delete this line, and a wrong answer no longer costs later marks too.\n"
        + "follow_through: false\n"
        + f"# Secret: it fixes the random cases.\nseed: {seed}\n"
    )


def _problem_cell(problem: Problem) -> Cell:
    text = f"%%problem {problem.id}\n"
    if problem.remark:
        text += textwrap.indent(problem.remark, "# ", lambda line: True) + "\n"
    if problem.is_given:
        text += "# GIVEN: as before the import, the handout passes some of this or shows what it checks.\n"
    if not problem.cases:
        text += _as_yaml({"kind": "manual", "points": _plain(problem.points), "rubric": problem.rubric})
        return Cell("code", text.rstrip())
    together = problem.all_or_nothing and len(problem.cases) > 1
    # A rule that every case has is written once.
    rules = [case.compare for case in problem.cases]
    shared = rules[0] if len(rules) > 1 and rules.count(rules[0]) == len(rules) else ""
    keys = {"points": _plain(problem.points), "all_or_nothing": together or None, "compare": shared}
    text += _as_yaml({"title": problem.title} | keys | {"data": problem.data}) + "cases:\n"
    is_weighted = len({case.weight for case in problem.cases}) > 1
    for case in problem.cases:
        text += _case_text(replace(case, compare="") if shared else case, is_weighted)
    return Cell("code", text.rstrip())


def _case_text(case: Case, is_weighted: bool) -> str:
    keys = {
        "name": case.name,
        "hidden": case.hidden or None,
        "weight": _plain(case.weight) if is_weighted else None,
        "call": case.call,
        "expect": case.expect,
        "raises": case.raises,
        "test": case.test,
        "compare": case.compare,
        "hint": "" if case.hidden else case.hint,
    }
    text = _as_yaml(keys)
    if case.hidden and case.hint:  # it may give the answer away, so the author decides whether to show it
        text += textwrap.indent(_as_yaml({"hint": case.hint}), "# ", lambda line: True)
    if case.failure:
        text += f"# FIX: the solved notebook fails this case: {case.failure}\n"
    return "  - " + textwrap.indent(text, "    ").lstrip()
