"""Each problem's rubric items: those of its spec, with what markers added or changed in rubric.yaml.

A mark that names items is worth what they add up to today, and its student reads today's comments.
"""

import os
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.decisions import Decided, Decisions
from grader.gradebook.marks import Mark
from grader.gradebook.marks_file import Answer, locked
from grader.kinds import manual
from grader.kinds.base import Spec
from grader.kinds.manual import RubricItem, RubricStart, check_item_names
from grader.specs import Section, SpecFile
from grader.text import number, shorten

FILE = "rubric.yaml"  # beside marks.csv
_PREAMBLE = """\
# Rubric items that markers added or changed in `grader mark`. They count before the problem's own.
# You may edit this file, and the marks follow. The app writes it anew, without your comments.
"""


class Item(RubricItem, kw_only=True):
    removed: bool = False  # it stays listed, so that its name is never given to another item


class Rubric(Struct, frozen=True):
    points: float
    start: RubricStart
    items: dict[str, Item]  # by name

    def in_use(self) -> dict[str, Item]:
        return {name: item for name, item in self.items.items() if not item.removed}

    def scored(self, mark: Mark) -> Mark:
        """The mark with the score that its items give. A mark that has lost its last item has no score."""
        if not mark.rubric_items or self.unknown(mark):
            return mark
        names = tuple(name for name in self.in_use() if name in mark.rubric_items)
        if not names:
            return replace(mark, score=None, rubric_items=(), marked_on="")
        total = (self.points if self.start == "full" else 0) + sum(self.items[name].points for name in names)
        return replace(mark, score=round(min(max(total, 0.0), self.points), 4), rubric_items=names)

    def unknown(self, mark: Mark) -> list[str]:
        return [name for name in mark.rubric_items if name not in self.items]

    def spelt_out(self, mark: Mark) -> Mark:
        """The mark as its student reads it: a line for each item, and then the marker's own comment."""
        given = (item for name, item in self.items.items() if name in mark.rubric_items)
        lines = [f"{item.comment} ({signed(item.points)})" if item.points else item.comment for item in given]
        return replace(mark, comment="\n".join(filter(None, [*lines, mark.comment])))


def signed(points: float) -> str:
    return f"{'+' if points > 0 else '−' if points < 0 else ''}{number(abs(points))}"


class _Edits(Section):
    """What rubric.yaml says about one problem."""

    rubric_start: RubricStart | None = None
    rubric_items: dict[str, Item] = {}

    def __post_init__(self) -> None:
        check_item_names(self.rubric_items)


class Rubrics:
    def __init__(self, folder: Path, specs: dict[str, Spec]) -> None:
        self.path = folder / FILE
        self._stated = {id: _stated(spec) for id, spec in specs.items()}
        self._data = b""
        self._edits: dict[str, _Edits] = {}
        self.by_problem = self._stated  # another object whenever the file has changed

    def read(self) -> None:
        data = self.path.read_bytes() if self.path.is_file() else b""
        if data == self._data:
            return
        has_text = any(line.strip() and not line.lstrip().startswith(b"#") for line in data.splitlines())
        self._edits = SpecFile(self.path).read(dict[str, _Edits]) if has_text else {}
        self.by_problem = {id: _edited(rubric, self._edits.get(id)) for id, rubric in self._stated.items()}
        self._data = data

    def write(self, problem: str, start: RubricStart, items: dict[str, Item]) -> None:
        """Set the start and these items. Only what differs from the spec is kept in the file."""
        with locked(self.path.parent):
            self.read()
            stated, items = self._stated[problem], self.by_problem[problem].items | items
            own = _Edits(
                rubric_start=None if start == stated.start else start,
                rubric_items={name: item for name, item in items.items() if item != stated.items.get(name)},
            )
            edits = {id: each for id, each in (self._edits | {problem: own}).items() if each != _Edits()}
            plain = msgspec.to_builtins(edits)
            text = yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=10**6) if edits else ""
            partial = self.path.with_name(f".{FILE}.part")
            with partial.open("wb") as file:
                file.write((_PREAMBLE + text).encode())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self.path.resolve())
            self.read()

    def spelt_out(self, decided: Decided) -> Decided:
        marks = {
            id: self.by_problem[id].spelt_out(mark)
            for id, mark in decided.marks.items()
            if mark.rubric_items and id in self.by_problem
        }
        return replace(decided, marks=decided.marks | marks) if marks else decided

    def marked_again(self, decisions: Decisions) -> dict[Answer, Mark]:
        """The marks whose items no longer add up to their score, put right."""
        marks = {}
        for row in decisions.with_rubric_items():
            rubric = self.by_problem.get(row.problem)
            if rubric and rubric.scored(row.mark) != row.mark:
                marks[row.student, row.problem] = rubric.scored(decisions.own_mark(row.student, row.problem))
        return marks

    def unknown_items(self, decisions: Decisions) -> list[str]:
        """A message for each item that marks name and no rubric has."""
        unknown = {
            (row.problem, name)
            for row in decisions.with_rubric_items()
            if row.problem in self.by_problem
            for name in self.by_problem[row.problem].unknown(row.mark)
        }
        return [
            f"{decisions.path} names the rubric item `{shorten(name, 40)}`, which {problem} does not have. "
            "Those scores stand, without the item's comment. Put the item back, or mark those answers again."
            for problem, name in sorted(unknown)
        ]


def _stated(spec: Spec) -> Rubric:
    if not isinstance(spec, manual.Spec):
        return Rubric(float(spec.points), "zero", {})
    items = {name: Item(points=each.points, comment=each.comment) for name, each in spec.rubric_items.items()}
    return Rubric(float(spec.points), spec.rubric_start, items)


def _edited(stated: Rubric, edits: _Edits | None) -> Rubric:
    if edits is None:
        return stated
    return Rubric(stated.points, edits.rubric_start or stated.start, stated.items | edits.rubric_items)
