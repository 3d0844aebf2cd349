"""What the kinds with a typed answer share: finding it, checking its form, and a quiz for each student."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import floor, trunc
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from grader.kinds import base
from grader.kinds.placeholders import names_in_markdown
from grader.kinds.questions import Question
from grader.records import CaseResult, Detail, Flag, ProblemResult, Status
from grader.submissions import answers
from grader.submissions.typed import MAX_CHARACTERS, Unreadable, tidy
from grader.text import digest, shorten

if TYPE_CHECKING:
    from grader.submissions.work import Work

OWN_SHEET = "The numbers are different for each student. Yours are on your quiz sheet."
SAMPLE_STUDENTS = [f"sample {number}" for number in range(1, 41)]


class Dice:
    """Random whole numbers that are the same on every machine and in every version of every library."""

    def __init__(self, seed: str) -> None:
        self._seed, self._throws, self._pool = seed, count(), 0

    def below(self, limit: int) -> int:
        if self._pool < limit << 32:  # with 32 bits to spare, every result is as likely as any other
            self._pool = int(digest(self._seed, str(next(self._throws))), 16)
        self._pool, drawn = divmod(self._pool, limit)
        return drawn


def agrees(typed: Fraction, exact: Fraction, decimals: int) -> bool:
    """Whether `typed` is `exact`, perhaps rounded or cut off after `decimals` places or more."""
    error = abs(typed - exact)
    if error == 0 or typed.denominator == exact.denominator == 1:
        return error == 0
    if error <= abs(exact) / 10**12:  # the noise in a float
        return True
    # Count the places that were typed: 2.67 has a scale of 100, and 8/3 has none.
    scale = next((10**places for places in range(decimals, 18) if 10**places % typed.denominator == 0), 0)
    is_rounded, is_cut_off = error * scale * 2 <= 1, typed * scale == trunc(exact * scale)
    return scale > 0 and (is_rounded or is_cut_off)


def rounded(value: Fraction, decimals: int) -> Fraction:
    """Round as people do by hand, where a half goes away from zero."""
    size = Fraction(floor(abs(value) * 10**decimals + Fraction(1, 2)), 10**decimals)
    return size if value >= 0 else -size


def blank_entry(problem: str, advice: str, skeleton: str = "") -> str:
    """A problem's lines in a blank answers file."""
    comments = [f"# {line}" for text in advice.split("\n") for line in textwrap.wrap(text, 96)]
    return "\n".join([*comments, f"{problem}:{skeleton}"]) + "\n"


@dataclass
class Solution:
    """The right answer to one student's question."""

    typed: str  # as that student could type it
    worked: Detail
    facts: Any  # whatever the kind's own `mark` needs


class Spec(base.Spec, kw_only=True):
    practice: Annotated[bool, Meta(description="Put the answer in the kit, for `grader check`.")] = False

    def quiz_heading(self, context: base.Context, varies: bool) -> dict[str, Any]:
        """The fields that every quiz key has."""
        if varies and self.practice:
            raise context.file.error(
                "`practice` would put the secret seed in the kit. Remove it, or remove `vary`.", "practice"
            )
        seed = context.config.seed if varies else ""
        return self.heading(context) | {"practice": self.practice, "varies": varies, "seed": seed}

    def verify_wording(self, key: Key) -> Iterator[base.Remark]:
        """Look for what would reach a student's sheet or feedback unfinished."""
        for place, text in self.texts_for_students(key).items():
            # Where nothing varies, a `$` in code is the shell's or a pattern's.
            for name in sorted(names_in_markdown(text, within_code=key.varies)):
                message = f"`${name}` in the {place} is not filled in, so students would read it as it is"
                yield base.Remark(False, f"{message}. Check `vary`, or write `\\$` for a dollar sign")
        for address in re.findall(r"!\[[^\]]*\]\((?!data:)([^)]*)\)", self.prompt):
            message = f"a sheet fetches nothing, so it cannot show `{shorten(address, 60)}`"
            yield base.Remark(None, f"{message}. Embed the image as a `data:` address")

    def texts_for_students(self, key: Any) -> dict[str, str]:
        """Each text that a sample student reads, by its place in the spec."""
        return {"title": key.title, "prompt": key.prompt}


class Key(base.Key, kw_only=True):
    practice: bool = False
    varies: bool = False
    seed: str = ""
    form_only: bool = False  # the kit's key, which does not know the answer

    def checkable(self) -> bool:
        return self.practice

    def question(self, student: str | None) -> Question:
        if student is None or self.form_only:
            return self.asked(None)
        return replace(self.asked(student), worked=self.solve(student).worked)

    def asked(self, student: str | None) -> Question:
        """The question without its solution. With no student, only what is the same for all."""
        raise NotImplementedError

    def form(self) -> str:
        """How to type an answer, with an example that says nothing about the right one."""
        raise NotImplementedError

    def read(self, text: str) -> Any:
        """The answer in a tidy text. Raises Unreadable."""
        raise NotImplementedError

    def signature(self, answer: Any) -> str:
        """Equal for answers that differ only in spelling, rounding, order or numbering."""
        raise NotImplementedError

    def solve(self, student: str) -> Solution:
        raise NotImplementedError

    def mark(self, answer: Any, solution: Solution) -> tuple[float, list[CaseResult]]:
        """The share of the points, and the feedback."""
        raise NotImplementedError

    def flags_for_failure(self, text: str, solution: Solution) -> list[Flag]:
        """What staff should know about an answer that did not earn its mark."""
        return []

    def variant(self, student: str) -> str:
        """The seed of this student's own question."""
        return digest(self.seed, student, self.id)

    def right_signature(self, solution: Solution) -> str:
        return self.signature(self.read(tidy(solution.typed)))

    def mark_text(self, text: str, solution: Solution) -> tuple[float, list[CaseResult]]:
        return self.mark(self.read(tidy(text)), solution)

    def judge(self, work: Work) -> ProblemResult:
        solution = None if self.form_only else self.solve(work.student)
        result = self._judge(work, solution)
        if solution:
            result.solution = solution.worked
        if solution and result.status in ("wrong", "unreadable"):
            self._show_question(result, work.student)
            result.flags = [*result.flags, *self.flags_for_failure(result.work, solution)]
        if solution and self.varies:
            result.variant_signature = self.right_signature(solution)
            if result.status == "passed":
                result.signature = result.variant_signature
        return result

    def _show_question(self, result: ProblemResult, student: str) -> None:
        """Add the question to the first failure, since the student may no longer have their sheet."""
        case = next(case for case in result.cases if case.status != "passed")
        question, detail = self.asked(student).as_detail(), case.detail or Detail()
        message = f"{detail.message or case.summary}\n\n{question.message}".strip()
        case.detail = replace(detail, message=message, call=question.call)

    def _judge(self, work: Work, solution: Solution | None) -> ProblemResult:
        found = answers.find(work, self.id)
        if not found:
            return self._single_case("missing", 0, "no answer was found", answers.why_missing(work, self.id))
        readable, refusals = [], []
        for typed in found[: answers.MAX_FILES]:
            try:
                readable.append((typed, self.read(tidy(typed.text))))
            except Unreadable as error:
                refusals.append(f"{typed.where}: {error}\n{self.form()}")
        if not readable:
            result = self._single_case("unreadable", 0, "the answer could not be read", refusals[0])
            result.work = shown(found[0].text)
            return result
        typed, answer = readable[0]
        if solution:
            result = self._withheld_if_other_id(work, answer, self.result(*self.mark(answer, solution)))
        else:
            result = self._single_case(
                "unchecked", None, "the answer is well formed, and is marked after hand-in"
            )
        result.work, result.signature = shown(typed.text), self.signature(answer)
        others = [other.where for other, value in readable if self.signature(value) != result.signature]
        if found[0] is not typed:
            others.append(found[0].where)
        if others:
            message = f"{self.id} has different answers. Marked {typed.where}, and not {others[0]}."
            result.flags = [*result.flags, Flag("ambiguous", message)]
        return result

    def _withheld_if_other_id(self, work: Work, answer: Any, result: ProblemResult) -> ProblemResult:
        """Withhold the mark if the sheet was printed for another id, since the mix-up may be ours."""
        named = answers.named_student(work)
        if not self.varies or result.status == "passed" or named in ("", work.student):
            return result
        share, _ = self.mark(answer, self.solve(named))
        result = self._single_case(
            "ungraded", None, "the answers file names another id, so staff will mark this"
        )
        message = (
            f"The answers file of {work.student} says `student: {shorten(named, 60)}`. Against that id's "
            f"quiz, {self.id} would earn {share:.0%}. Check whose sheet it was, and give a mark."
        )
        result.flags = [Flag("other id", message)]
        return result

    def _single_case(
        self, status: Status, share: float | None, summary: str, message: str = ""
    ) -> ProblemResult:
        detail = Detail(message=shorten(message, 2000)) if message else None
        return self.result(share, [CaseResult("answer", status, summary=summary, detail=detail)])


def shown(text: str) -> str:
    """Typed text, as reports show it."""
    first, _, rest = text[: MAX_CHARACTERS + 1].partition("\n")
    lines = [] if first.strip() in ("|", "|-", ">", ">-") else [first.strip()]
    return shorten("\n".join([*lines, textwrap.dedent(rest)]).strip("\n"), MAX_CHARACTERS)
