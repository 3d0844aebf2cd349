"""`kind: manual`: the grader collects the answer, and staff mark it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from grader.kinds import base
from grader.kinds.quiz import blank_entry, shown
from grader.records import CaseResult, Detail, Flag, ProblemResult
from grader.specs import Section
from grader.submissions import answers
from grader.submissions.entries import Answer
from grader.submissions.typed import unquote
from grader.text import shorten

if TYPE_CHECKING:
    from grader.submissions.work import Work

RubricStart = Literal["zero", "full"]


class RubricItem(Section, kw_only=True):
    points: Annotated[float, Meta(ge=-1_000_000, le=1_000_000, description="Negative for a deduction.")]
    comment: Annotated[str, Meta(description="Each student who is given the item reads this.")]


def check_item_names(names: Iterable[str]) -> None:
    """marks.csv lists a mark's items by name, with spaces between them."""
    for name in names:
        if not re.fullmatch(r"[\w.-]+", name):
            raise ValueError(f"`{shorten(name, 40)}` cannot name a rubric item. Use letters, digits and _.")


class Spec(base.Spec, tag="manual", kw_only=True):
    rubric: Annotated[str, Meta(description="For staff: what earns the points.")] = ""
    rubric_items: Annotated[
        dict[str, RubricItem], Meta(description="What markers apply in `grader mark`, each under a name.")
    ] = {}
    rubric_start: Annotated[RubricStart, Meta(description="The mark that items are added to.")] = "zero"

    template = {
        "problem.yaml": """\
kind: manual
title: NAME
prompt: In two or three sentences, say why the median suits skewed data better than the mean.
points: 2
rubric: Any example of skewed data will do, such as incomes or house prices.
rubric_items:
  pull: {points: 1, comment: You say that extreme values pull the mean.}
  example: {points: 1, comment: You give an example.}
"""
    }

    def __post_init__(self) -> None:
        check_item_names(self.rubric_items)
        points = [item.points for item in self.rubric_items.values()]
        if self.rubric_start == "zero" and points and max(points) <= 0 > min(points):
            raise ValueError("the rubric items only take points away. Add `rubric_start: full`.")

    def build(self, context: base.Context) -> Key:
        return Key(**self.heading(context), rubric=self.rubric.strip())

    def verify(self, key: Key, context: base.Context) -> Iterator[base.Remark]:
        if self.rubric or self.rubric_items:
            yield base.Remark(True, "staff have a rubric to mark by")
        else:
            yield base.Remark(None, "add a `rubric` or `rubric_items`, so that all staff mark alike")


class Key(base.Key, tag="manual", kw_only=True):
    rubric: str = ""

    def for_students(self) -> Self:
        return replace(self, rubric="")

    def question(self, student: str | None) -> base.Question:
        blank = blank_entry(self.id, "Write your answer on indented lines below.", " |")
        return base.Question(blank=blank, worked=None if student is None else self._worked())

    def judge(self, work: Work) -> ProblemResult:
        places = {}
        for answer in [*answers.find(work, self.id), *answers.written_under(work, self.id, self.prompt)]:
            if text := self._own_words(answer):
                places[text] = answer.where
        summary = "staff will mark this" if places else "no answer was found, and staff will check"
        result = self.result(None, [CaseResult("answer", "ungraded", summary=summary)], manual=True)
        result.work, result.rubric = "".join(places), self.rubric
        if len(places) > 1:
            result.work = "\n\n".join(f"[{where}]\n{text}" for text, where in places.items())
            result.flags = [Flag("ambiguous", f"{self.id} is answered in several places. All are shown.")]
        return result

    def _worked(self) -> Detail | None:
        return Detail(message=self.rubric) if self.rubric else None

    def _own_words(self, answer: Answer) -> str:
        """The text without the question, which a starter notebook puts under the same id."""
        text = f"{answer.text}\n{answer.stray}"
        if self.prompt and self.prompt in text:
            text = text.partition(self.prompt)[2]
        text = unquote(shown(text))
        return text if any(map(str.isalnum, text)) and text not in ("None", self.title) else ""
