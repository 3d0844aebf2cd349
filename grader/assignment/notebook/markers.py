"""The markers that say which lines of a cell are the solution, and the cell without those lines."""

import ast
import re
from dataclasses import dataclass, field

from grader.kinds.code.solution import blank_definition
from grader.submissions.sources import NotCode, read_source
from grader.text import shorten

MARK_THE_CODE = "End the line with `# SOLUTION`, or use `# BEGIN SOLUTION` and `# END SOLUTION`."
_MARK_THE_TEXT = "Put the lines `<!-- BEGIN SOLUTION -->` and `<!-- END SOLUTION -->` round the answer."

_EDGE = re.compile(
    r"\s*(?:#+|<!--)\s*(?P<edge>BEGIN|END)\s+SOLUTION(?P<silent>\s+NO\s+PROMPT)?\s*(?:#*|-->)\s*",
    re.IGNORECASE,
)
_ENDS_LINE = re.compile(r"#+\s*SOLUTION(?P<silent>\s+NO\s+PROMPT)?\s*#*\s*$")
# Starter code is kept in a string, so that it does not run in the solved notebook.
_PROMPT_EDGE = re.compile(r"""\s*(?:(?:\"{3}|'{3});?\s*)?#+\s*(?P<edge>BEGIN|END)\s+PROMPT\s*#*\s*""")
_NEARLY_A_MARKER = re.compile(
    r"""(?<!["'`#])(?:#+|<!--|^\*\*|^\W*(?=BEGIN|END))\s*"""
    r"(?:(?i:(?:BEGIN|START|END)[\s_-]*(?:OF\s+)?(?:SOL[A-Z]*N|HIDDEN\s+TEST)S?)|SOLUTIONS?)\b"
)


@dataclass
class Blanked:
    """One cell's text as students get it."""

    text: str = ""
    solution: str = ""  # what was taken out
    lines: list[int] = field(default_factory=list)  # where it was, from 1
    faults: list[tuple[int, str]] = field(default_factory=list)  # each with its line, from 1


def blank_markdown(text: str) -> Blanked:
    return _blank(text, is_code=False)


def blank_code(text: str) -> Blanked:
    return _blank(text, is_code=True)


def _blank(text: str, is_code: bool) -> Blanked:
    lines, blanked = text.split("\n"), Blanked()
    shown = dict(enumerate(lines))  # by row; a row that is taken out is deleted
    for first, last, silent in _blocks(lines, blanked.faults):
        # A marker is a comment, so it may be indented otherwise than the code that it encloses.
        code = (line for line in lines[first : last + 1] if line.partition("#")[0].strip())
        _replace(
            shown, first, last, [_indent(next(code, lines[first])) + "..."] if is_code and not silent else []
        )
    _open_prompts(shown, blanked.faults)
    statements = _statements(text) if is_code and any(map(_ENDS_LINE.search, lines)) else []
    for row in list(shown):
        marker = _ENDS_LINE.search(shown.get(row, ""))
        if marker and lines[row][: marker.start()].strip():
            first, last, stub = _marked_by(row, lines, statements)
            _replace(shown, first, last, [] if marker["silent"] else stub)
    for row, line in shown.items():
        if near := _NEARLY_A_MARKER.search(line):
            found = shorten(line[near.start() :].strip(), 40)
            fix = MARK_THE_CODE if is_code else _MARK_THE_TEXT
            blanked.faults.append((row + 1, f"`{found}` hides nothing from students. {fix}"))
    blanked.lines = [row + 1 for row, line in enumerate(lines) if shown.get(row) != line]
    taken = [lines[number - 1] for number in blanked.lines if not _EDGE.fullmatch(lines[number - 1])]
    blanked.text, blanked.solution = "\n".join(shown[row] for row in sorted(shown)), "\n".join(taken).strip()
    return blanked


def _blocks(lines: list[str], faults: list[tuple[int, str]]) -> list[tuple[int, int, bool]]:
    """The first and last row of each block, and whether it leaves no `...` behind."""
    blocks: list[tuple[int, int, bool]] = []
    begun, silent = None, False
    unclosed = "`BEGIN SOLUTION` is not closed. Add `END SOLUTION` after the answer, in the same cell."
    for row, line in enumerate(lines):
        if not (edge := _EDGE.fullmatch(line)):
            continue
        if edge["edge"].upper() == "BEGIN":
            if begun is None:
                begun, silent = row, bool(edge["silent"])
            else:
                faults.append((begun + 1, unclosed))
        elif begun is None:
            faults.append((row + 1, "`END SOLUTION` closes nothing. Add `BEGIN SOLUTION` before the answer."))
            blocks.append((blocks[-1][1] + 1 if blocks else 0, row, False))
        else:
            blocks.append((begun, row, silent))
            begun = None
    if begun is not None:
        faults.append((begun + 1, unclosed))
        blocks.append((begun, len(lines) - 1, silent))
    return blocks


def _open_prompts(shown: dict[int, str], faults: list[tuple[int, str]]) -> None:
    edges = [(row, edge["edge"]) for row in sorted(shown) if (edge := _PROMPT_EDGE.fullmatch(shown[row]))]
    if [edge for _, edge in edges] != ["BEGIN", "END"] * (len(edges) // 2):
        faults.append((edges[-1][0] + 1, "each `BEGIN PROMPT` needs an `END PROMPT` in the same cell."))
    for row, _ in edges:
        del shown[row]


def _replace(shown: dict[int, str], first: int, last: int, lines: list[str]) -> None:
    for row in range(first, last + 1):
        shown.pop(row, None)
    if lines:
        shown[first] = "\n".join(lines)


def _statements(text: str) -> list[ast.stmt]:
    """At every depth. The body of a cell magic such as `%%writefile` may be Python too."""
    try:
        source = read_source("cell.py", re.sub(r"\A(\s*)%%.*", r"\1", text).encode())
    except NotCode:
        return []
    return [node for each in source.statements for node in ast.walk(each.node) if isinstance(node, ast.stmt)]


def _marked_by(row: int, lines: list[str], statements: list[ast.stmt]) -> tuple[int, int, list[str]]:
    """The first and last row that a `# SOLUTION` on this row takes out, and what stands in their place."""
    around = [node for node in statements if node.lineno <= row + 1 <= (node.end_lineno or 0)]
    if not around:
        target = re.match(r"\s*[\w.]+\s*=(?!=)", lines[row])
        return row, row, [f"{target[0]} ..." if target else _indent(lines[row]) + "..."]
    # The statement that starts latest is the innermost. In `if x: y = 1`, the line's first one is meant.
    node = max(around, key=lambda node: (node.lineno, -node.col_offset))
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    if first < row < last and (argument := _argument_on(row, node)):
        return row, row, [_indent(lines[row]) + argument]
    return first, last, [_indent(lines[first]) + line for line in _stub(node)]


def _argument_on(row: int, statement: ast.stmt) -> str:
    """The blank for a row that holds just whole arguments or items, in a statement of several rows."""
    nodes = [node for node in ast.walk(statement) if isinstance(node, ast.expr | ast.keyword)]
    touching = [node for node in nodes if row + 1 in (node.lineno, node.end_lineno)]
    if not touching or any(node.lineno != node.end_lineno for node in touching):
        return ""
    first = min(touching, key=lambda node: node.col_offset)
    if isinstance(first, ast.keyword):
        return f"{first.arg}=...," if first.arg else ""
    lists = (node.args if isinstance(node, ast.Call) else getattr(node, "elts", []) for node in nodes)
    return "...," if any(first in items for items in lists) else ""


def _stub(node: ast.stmt) -> list[str]:
    """What students need of a statement in order to write it: the name that it sets."""
    match node:
        case ast.Assign(targets) if all(map(_gives_nothing_away, targets)):
            return [" = ".join([*(ast.unparse(target).strip("()") for target in targets), "..."])]
        case ast.AnnAssign(ast.Name(name)):
            return [f"{name} = ..."]
        case ast.Return():
            return ["return ..."]
        case ast.FunctionDef() | ast.ClassDef():
            return blank_definition(node).split("\n")
    return ["..."]


def _gives_nothing_away(target: ast.expr) -> bool:
    """True of `df["total"]`, but not of `df.loc[df.x < 0, "x"]`, which is half of an answer."""
    match target:
        case ast.Tuple(parts):
            return all(map(_gives_nothing_away, parts))
        case ast.Attribute(value) | ast.Subscript(value, ast.Constant() | ast.Name()):
            return _gives_nothing_away(value)
    return isinstance(target, ast.Name)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
