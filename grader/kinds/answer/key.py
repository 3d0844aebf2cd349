"""The key of a typed answer: its question, the right answer and the known mistakes."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.kinds import quiz
from grader.kinds.answer import forms, matching, sentences
from grader.kinds.placeholders import fill_code, fill_markdown
from grader.kinds.questions import Box, Entry, Question, Ticks
from grader.records import CaseResult, Detail, Flag
from grader.specs import Section
from grader.submissions.typed import Atom, Value, tidy
from grader.text import digest, plural

# The part of the code that students see: all of it, only `given`, or none, as in a word problem.
Show = Literal["code", "given", "nothing"]

_DEFAULT_PROMPTS = {
    "value": "What does the last line give?",
    "type": "What is the type of the value that the last line gives?",
    "exception": "Which exception does this raise?",
}
_PART_CREDIT = "Each wrong choice takes away from the right ones, so choosing them all earns nothing."


class Mistake(Section, kw_only=True):
    answer: Annotated[str, Meta(description="The wrong answer, as a student would type it.")] = ""
    call: Annotated[str, Meta(description="Or an expression that gives it.")] = ""
    hint: str

    def __post_init__(self) -> None:
        if bool(self.answer) == bool(self.call):
            raise ValueError("a mistake needs either `answer` or `call`, beside its `hint`.")


class Variable(Struct):
    """The values that one `$name` may take."""

    options: list[str]  # each is Python source
    count: int | None = None  # for a list
    distinct: bool = False

    def draw(self, dice: quiz.Dice) -> str:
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
    show: Show = "code"
    choices: dict[str, str] = {}
    right: list[str] = []  # each accepted answer, as typed; empty until a variant's code has been run
    mistakes: list[Mistake] = []
    vary: dict[str, Variable] = {}
    prompt_template: str = ""  # with its `$names`; `prompt` is for everyone, and has "…" in their place
    decimals: int = 2
    tolerance: float = 0
    ordered: bool = False
    all_or_nothing: bool = False
    explanation: str = ""

    def for_students(self) -> Self:
        given = "" if self.varies or self.show == "nothing" else self.given
        call = "" if self.varies or self.show != "code" else self.call
        key = replace(self, given=given, call=call, vary={}, prompt_template="")
        if self.practice:
            return key
        return replace(key, right=[], mistakes=[], tolerance=0, explanation="", seed="", form_only=True)

    def filled(self, student: str) -> Self:
        """This student's own question, with a value for each `$name`."""
        if not self.vary:
            return self
        seed = self.variant(student)
        drawn = {name: variable.draw(quiz.Dice(seed + name)) for name, variable in self.vary.items()}
        in_prose = {name: str(ast.literal_eval(source)) for name, source in drawn.items()}
        # A hidden `$n ** 2` means the square of n, even if n is negative. Shown code means what it says.
        bracketed = {name: f"({source})" if source[0] == "-" else source for name, source in drawn.items()}
        in_given = bracketed if self.show == "nothing" else drawn
        in_call = drawn if self.show == "code" else bracketed
        mistakes = [
            replace(each, call=fill_code(each.call, in_call), hint=fill_markdown(each.hint, drawn, in_prose))
            for each in self.mistakes
        ]
        return replace(
            self,
            prompt=fill_markdown(self.prompt_template, drawn, in_prose),
            explanation=fill_markdown(self.explanation, drawn, in_prose),
            given=fill_code(self.given, in_given),
            call=fill_code(self.call, in_call),
            mistakes=mistakes,
            vary={},
        )

    def run(self, call: str, folder: Path | None = None, may_raise: bool = True) -> list[str]:
        """The accepted answers for `call`, from running it after `given`."""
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
        # Python's name for a NumPy type is right too: int for int64 or uint8, and str for str_.
        plain_name = re.sub(r"^(?:u(?=int))?(int|float|str)(\d+|_)$", r"\1", name)
        return list(dict.fromkeys([name, plain_name]))

    def solve(self, student: str) -> quiz.Solution:
        own = self.filled(student)
        if not own.right:
            own = replace(own, right=own.run(own.call, may_raise=self.ask == "exception"))
        worked = Detail(message=f"{own.right[0]}\n{own.explanation}".strip(), call=own.shown_code())
        return quiz.Solution(own.right[0], worked, own)

    def shown_code(self) -> str:
        return {"code": f"{self.given}\n{self.call}".strip(), "given": self.given, "nothing": ""}[self.show]

    def question(self, student: str | None) -> Question:
        question = super().question(student)
        if student is not None and question.worked:  # only staff see this copy, so it has the formula
            own = self.filled(student)
            question.worked.call = f"{own.given}\n{own.call}".strip()
        return question

    def asked(self, student: str | None) -> Question:
        how = self.form()
        if self._is_numeric():
            how += f" Give {plural(self.decimals, 'decimal')} where needed."
        if self.ask == "choices" and not self.all_or_nothing:
            how += f" {_PART_CREDIT}"
        question = Question(prompt=self.prompt, blank=quiz.blank_entry(self.id, how))
        if self.varies and student is None:
            return replace(question, text=quiz.OWN_SHEET)
        own = self.filled(student or "")
        return replace(
            question,
            prompt=own.prompt,
            text=_DEFAULT_PROMPTS.get(self.ask, "") if self.call and not self.prompt else "",
            code=own.shown_code(),
            choices=self.choices,
            entry=self._entry(how),
        )

    def _entry(self, how: str) -> Entry:
        if self.ask == "choice":
            return Ticks("Choose one.", several=False)
        if self.ask == "choices":
            rule = "" if self.all_or_nothing else _PART_CREDIT
            return Ticks(f"Choose all that are right. {rule}".strip(), several=True)
        # The room depends on what is asked and not on the answer, whose shape it would give away.
        lines = max(4, min(12, len(self.shown_code()) // 30)) if self.ask == "value" else 1
        return Box(how, lines, working_lines=4 if self._is_numeric() else 0)

    def form(self) -> str:
        return forms.FORMS[self.ask]

    def read(self, text: str) -> list[Value]:
        """The ways to take the text, with the most literal first."""
        match self.ask:
            case "value":
                return forms.readings(text, self.prompt)
            case "type":
                return [forms.type_name(text, self.prompt)]
            case "exception":
                return [forms.exception(text, self.prompt)]
            case "number":
                return [forms.number(text, self.prompt)]
            case "word":
                return forms.words(text)
        return [forms.chosen(text, self.choices, several=self.ask == "choices")]

    def signature(self, answer: list[Value]) -> str:
        return digest(matching.Comparison(self.decimals).canonical(_likeliest(answer)))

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
        meant, share, summary = _likeliest(answer), 0.0, matching.WRONG
        if self.ask == "value":
            summary = comparison.difference(meant, right[0]) or summary
        if self.ask == "choices" and not self.all_or_nothing:
            share = max(matching.share_of_choices(meant, value, len(self.choices)) for value in right)
            summary = "the choices are partly right" if share else summary
        if not hint and self._is_numeric() and not matching.Comparison(0).difference(meant, right[0]):
            hint = "Check the digits after the point, and give more of them if there are more."
        return share, [CaseResult("answer", "wrong", summary=summary, hint=hint)]

    def flags_for_failure(self, text: str, solution: quiz.Solution) -> list[Flag]:
        """Ask staff to read a sentence that was not understood, if it may hold the right answer."""
        if self.choices or not sentences.may_give(text, solution.typed):
            return []
        return [
            Flag("unreadable", f"{self.id} has the right answer among words that could change it. Read it.")
        ]

    def hint_for(self, reading: Value, comparison: matching.Comparison) -> str:
        for mistake in self.mistakes:
            for text in [mistake.answer] if mistake.answer else self.run(mistake.call):
                if not comparison.difference(reading, self.read(tidy(text))[0]):
                    return mistake.hint
        return ""

    def _is_numeric(self) -> bool:
        return self.ask in ("value", "number")


def _likeliest(readings: list[Value]) -> Value:
    """Any text can be read as a string, so another reading says more about what was meant."""
    return next((each for each in readings if not (isinstance(each, Atom) and each.quoted)), readings[0])
