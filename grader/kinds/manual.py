"""`kind: manual`: the grader collects the answer, and staff mark it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from grader.kinds import base
from grader.kinds.quiz import blank_entry, shown
from grader.records import CaseResult, Detail, Flag, ProblemResult
from grader.submissions import answers
from grader.submissions.entries import Answer
from grader.submissions.typed import unquote

if TYPE_CHECKING:
    from grader.submissions.work import Work


class Spec(base.Spec, tag="manual", kw_only=True):
    rubric: Annotated[str, Meta(description="For staff: what earns the points.")] = ""

    template = {
        "problem.yaml": """\
kind: manual
title: NAME
prompt: In two or three sentences, say why the median suits skewed data better than the mean.
points: 2
rubric: One point for the pull of extreme values on the mean, and one for an example.
"""
    }

    def build(self, context: base.Context) -> Key:
        return Key(**self.heading(context), rubric=self.rubric.strip())

    def verify(self, key: Key, context: base.Context) -> Iterator[base.Remark]:
        if key.rubric:
            yield base.Remark(True, "staff have a rubric to mark by")
        else:
            yield base.Remark(None, "add a `rubric`, so that all staff mark alike")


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
