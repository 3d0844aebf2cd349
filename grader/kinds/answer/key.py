"""The key of a typed answer: its question, the right answer and the known mistakes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.kinds import base, quiz
from grader.kinds.answer import forms, matching
from grader.records import CaseResult, Detail
from grader.specs import Section
from grader.submissions.typed import Atom, Value, tidy
from grader.text import digest

_ASKED = {
    "value": "What does the last line give?",
    "type": "What is the type of the value that the last line gives?",
    "exception": "Which exception does this raise?",
}


class Mistake(Section, kw_only=True):
    answer: Annotated[str, Meta(description="The wrong answer, as a student would type it.")] = ""
    call: Annotated[str, Meta(description="Or an expression that gives it.")] = ""
    hint: str

    def __post_init__(self) -> None:
        if bool(self.answer) == bool(self.call):
            raise ValueError("a mistake needs either `answer` or `call`, beside its `hint`.")


class Draw(Struct):
    """What stands for one `$name` in the code."""

    options: list[str]  # each is Python source
    count: int | None = None  # for a list
    distinct: bool = False

    def throw(self, dice: quiz.Dice) -> str:
        left, drawn = list(self.options), []
        for _ in range(self.count or 1):
            at = dice.below(len(left))
            drawn.append(left.pop(at) if self.distinct else left[at])
        return f"[{', '.join(drawn)}]" if self.count else drawn[0]


class Raised(Exception):
    """The question's code failed, and the author did not say that it should."""


class Key(quiz.Key, tag="answer", kw_only=True):
    ask: forms.Ask = "value"
    given: str = ""
    call: str = ""
    choices: dict[str, str] = {}
    right: list[str] = []  # each accepted answer, as typed; empty until a variant's code has been run
    mistakes: list[Mistake] = []
    vary: dict[str, Draw] = {}
    decimals: int = 2
    tolerance: float = 0
    ordered: bool = False
    explanation: str = ""

    def for_students(self) -> Self:
        if self.practice:
            return self
        key = replace(self, right=[], mistakes=[], tolerance=0, explanation="", seed="", form_only=True)
        return replace(key, given="", call="", vary={}) if self.varies else key

    def filled(self, student: str) -> Self:
        """This student's own question, with a value for each `$name`."""
        drawn = {
            name: draw.throw(quiz.Dice(self.variant(student) + name)) for name, draw in self.vary.items()
        }

        def fill(text: str) -> str:
            return re.sub(r"\$(\w+)", lambda match: drawn.get(match[1], match[0]), text)

        mistakes = [replace(mistake, call=fill(mistake.call)) for mistake in self.mistakes]
        return replace(self, given=fill(self.given), call=fill(self.call), mistakes=mistakes, vary={})

    def run(self, call: str, folder: Path | None = None, may_raise: bool = True) -> list[str]:
        """The accepted answers for `call`, from running the very text that students see."""
        from grader.kinds.author_code import run_given

        code = (
            f"{self.given}\ntry:\n    _value = (\n{call}\n)\nexcept Exception as error:\n    _error = error"
        )
        names = run_given(code, solution="", seed=self.id, folder=folder)
        if error := names.get("_error"):
            if not may_raise or self.ask == "type":
                raise Raised(f"{type(error).__name__}: {error}")
            return [type(error).__name__]
        if self.ask == "exception" and call == self.call:
            raise ValueError("`ask` is `exception`, but the code raises none")
        if self.ask != "type":
            return [matching.spell(names["_value"])]
        name = type(names["_value"]).__name__
        return list(dict.fromkeys([name, re.sub(r"^(?:u(?=int))?(int|float|str)(\d+|_)$", r"\1", name)]))

    def solve(self, student: str) -> quiz.Solution:
        own = self.filled(student) if self.vary else self
        if not own.right:
            own = replace(own, right=own.run(own.call, may_raise=self.ask == "exception"))
        worked = Detail(message=f"{own.right[0]}\n{self.explanation}".strip(), call=own.code())
        return quiz.Solution(own.right[0], worked, own)

    def code(self) -> str:
        return f"{self.given}\n{self.call}".strip()

    def question(self, student: str | None) -> base.Question:
        form = f"{self.form()} Give {self.decimals} decimals where needed." if self._rounds() else self.form()
        blank = quiz.blank_entry(self.id, form)
        if self.varies and (student is None or self.form_only):
            return base.Question(text=quiz.OWN_SHEET, blank=blank)
        text = "" if self.prompt or not self.call else _ASKED.get(self.ask, "")
        if student is None or self.form_only:
            return base.Question(text, self.code(), self.choices, blank=blank)
        solution = self.solve(student)
        return base.Question(text, solution.worked.call, self.choices, blank=blank, worked=solution.worked)

    def form(self) -> str:
        return forms.FORMS[self.ask]

    def read(self, text: str) -> list[Value]:
        """The ways to take the text, with the most literal first."""
        match self.ask:
            case "value":
                return forms.readings(text)
            case "type":
                return [forms.type_name(text)]
            case "exception":
                return [forms.exception(text)]
            case "number":
                return [forms.number(text, self.prompt)]
            case "word":
                return [forms.word(text)]
        return [forms.chosen(text, self.choices, several=self.ask == "choices")]

    def signature(self, answer: list[Value]) -> str:
        unquoted = next((value for value in answer if not getattr(value, "quoted", False)), answer[0])
        return digest(matching.Comparison(self.decimals).canonical(unquoted))

    def mark(self, answer: list[Value], solution: quiz.Solution) -> tuple[float, list[CaseResult]]:
        own: Key = solution.facts
        # A small number on its own is not 0, however few decimals were asked for.
        is_zero = any(isinstance(reading, Atom) and reading.number == 0 for reading in answer)
        comparison = matching.Comparison(12 if is_zero else self.decimals, self.tolerance, self.ordered)
        right = [self.read(tidy(text))[0] for text in own.right]
        hint = ""
        for reading in answer:
            if any(not comparison.difference(reading, value) for value in right):
                return 1, [CaseResult("answer", "passed")]
            if hint := own.hint_for(reading, comparison):
                break
        summary = comparison.difference(answer[0], right[0]) if self.ask == "value" else matching.WRONG
        if not hint and self._rounds() and not matching.Comparison(0).difference(answer[0], right[0]):
            hint = "Check the digits after the point, and give more of them if there are more."
        return 0, [CaseResult("answer", "wrong", summary=summary, hint=hint)]

    def hint_for(self, reading: Value, comparison: matching.Comparison) -> str:
        for mistake in self.mistakes:
            for text in [mistake.answer] if mistake.answer else self.run(mistake.call):
                if not comparison.difference(reading, self.read(tidy(text))[0]):
                    return mistake.hint
        return ""

    def _rounds(self) -> bool:
        return self.ask in ("value", "number")
