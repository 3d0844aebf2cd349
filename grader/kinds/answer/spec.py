"""What the author of a typed answer writes, and how `grader verify` tests it."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from grader.errors import UsageError
from grader.kinds import base, quiz
from grader.kinds.answer import forms, verifying
from grader.kinds.answer.key import Key, Mistake, Raised, Show, Variable
from grader.kinds.base import Remark
from grader.kinds.placeholders import fill_markdown, names_in_code, names_in_markdown
from grader.specs import Section
from grader.submissions.typed import Atom, Unreadable, tidy
from grader.text import shorten

# A call with one of these in it asks for an order.
_ORDERS = re.compile(r"sort|largest|smallest|value_counts|reindex|:: ?-")


class Choice(Section):
    """How to draw one `$name` for each student."""

    among: Annotated[str, Meta(description="Whole numbers such as 0..9, or a Python list.")]
    count: Annotated[int, Meta(ge=1, le=100, description="Draw a list of this many.")] | None = None
    distinct: bool = False

    def __post_init__(self) -> None:
        if len(self.options()) < ((self.count or 1) if self.distinct else 1):
            raise ValueError("`among` has too few values. Widen it, or lower `count`.")

    def options(self) -> list[str]:
        if span := re.fullmatch(r"(-?\d{1,3}) *\.\. *(-?\d{1,3})", self.among.strip()):
            return [str(value) for value in range(int(span[1]), int(span[2]) + 1)]
        try:
            listed = ast.literal_eval(self.among.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            listed = None
        if not isinstance(listed, list | tuple):
            raise ValueError(
                '`among` needs whole numbers up to 999, as in 0..9, or a list, as in ["x", "y"].'
            )
        return list(map(repr, listed))


class Spec(quiz.Spec, tag="answer", kw_only=True):
    ask: Annotated[forms.Ask, Meta(description="By default, what the other keys imply.")] | None = None
    given: Annotated[str, Meta(description="Python that runs before `call`, with np and pd.")] = ""
    call: Annotated[str, Meta(description="The expression whose result is the answer.")] = ""
    show: Annotated[Show, Meta(description="What students see of `given` and `call`.")] | None = None
    answer: Annotated[str, Meta(description="The right answer. With `call`, a check on it.")] = ""
    accept: Annotated[list[str], Meta(description="Other right answers.")] = []
    choices: dict[str, str] = {}
    decimals: Annotated[int, Meta(ge=0, le=12)] = 2
    tolerance: Annotated[float, Meta(ge=0, description="How far off a number may be.")] | None = None
    ordered: Annotated[bool, Meta(description="Labelled values must be in order.")] | None = None
    all_or_nothing: Annotated[bool, Meta(description="No part credit for `ask: choices`.")] = False
    mistakes: list[Mistake] = []
    vary: dict[str, Choice] = {}
    explanation: Annotated[str, Meta(description="Part of the worked solution.")] = ""

    template = {
        "problem.yaml": """\
kind: answer
title: NAME
prompt: What does the last line give?
points: 2
given: |
  df = pd.DataFrame({"a": [1, 2, 3], "b": [10, 20, 30]})
call: df.sum()
mistakes:
  - call: df.sum(axis=1)
    hint: By default, sum runs down each column.
"""
    }

    def __post_init__(self) -> None:
        if not self.call and not self.answer:
            raise ValueError("give the `answer`, or a `call` whose result is the answer.")
        if self.vary and (not self.call or self.answer or self.accept or self.choices):
            raise ValueError(
                "with `vary`, the answer comes from `call` alone: no `answer`, `accept` or `choices`."
            )
        if self.choices and not self.answer:
            raise ValueError("`choices` needs an `answer`: the label of each right one.")
        if self.ask and bool(self.choices) != self.ask.startswith("choice"):
            raise ValueError("`choices` goes with `ask: choice` or `ask: choices`, and with nothing else.")
        used = names_in_code(f"{self.given}\n{self.call}") | names_in_markdown(self.prompt)
        for name in sorted(self.vary.keys() - used):
            raise ValueError(f"`vary` draws `{name}`, but `${name}` is not in `prompt`, `given` or `call`.")
        if self.show in ("given", "nothing") and not self.prompt.strip():
            raise ValueError(f"with `show: {self.show}`, students need a `prompt` to tell them the question.")
        for name in sorted(self._unseen(self.show or "code")):
            raise ValueError(f"students never see `${name}`. Put it in the `prompt`, or change `show`.")

    def _unseen(self, show: Show) -> set[str]:
        """The drawn names whose values a student would not be told."""
        code = {"code": f"{self.given}\n{self.call}", "given": self.given, "nothing": ""}[show]
        return self.vary.keys() - names_in_markdown(self.prompt) - names_in_code(code)

    def _implied_show(self) -> Show:
        """A drawn value in the prompt makes a word problem, which shows no more code than it must."""
        if not self.vary.keys() & names_in_markdown(self.prompt):
            return "code"
        least_first: list[Show] = ["nothing", "given", "code"]
        return next(show for show in least_first if not self._unseen(show))

    def build(self, context: base.Context) -> Key:
        key = Key(
            **self.quiz_heading(context, varies=bool(self.vary)),
            given=self.given.strip(),
            call=self.call.strip(),
            show=self.show or self._implied_show(),
            choices=self.choices,
            mistakes=self.mistakes,
            vary={name: Variable(how.options(), how.count, how.distinct) for name, how in self.vary.items()},
            decimals=self.decimals,
            ordered=bool(_ORDERS.search(self.call)) if self.ordered is None else self.ordered,
            all_or_nothing=self.all_or_nothing,
            explanation=self.explanation.strip(),
        )
        if self.vary:
            key.prompt_template = key.prompt
            key.prompt = fill_markdown(key.prompt, dict.fromkeys(self.vary, "…"))
        with _reported_at(context, "answer"):
            key.ask = self.ask or self._implied_ask()
            key.tolerance = self._implied_tolerance(key) if self.tolerance is None else self.tolerance
        students = quiz.SAMPLE_STUDENTS[:5] if self.vary else [""]
        samples = [self.with_answers(key.filled(student), context) for student in students]
        if not self.vary:
            key = samples[0]
        # A word problem has no code to predict, so its sheet asks for a plain number where one is due.
        if key.show != "code" and not self.ask and key.ask == "value":
            answers = [text for each in samples for text in [*each.right, *(m.answer for m in each.mistakes)]]
            if all(Atom(text).number is not None for text in answers):
                key.ask = "number"
        return key

    def with_answers(self, key: Key, context: base.Context) -> Key:
        """The key with its code run and its answers checked, so that marking needs no pandas."""
        folder = None if self.vary else context.folder
        right = [self.answer]
        if self.call and not self.choices:
            with _reported_at(context, "call"):
                right = key.run(key.call, folder, may_raise=bool(self.answer) or key.ask == "exception")
                key.read(tidy(right[0]))
        with _reported_at(context, "answer"):
            bare = replace(key, right=right, mistakes=[])
            if self.answer and bare.mark_text(self.answer, bare.solve(""))[0] < 1:
                message = f"the code gives {shorten(right[0])}. Correct it, or this `answer`."
                raise context.file.error(message, "answer")
        with _reported_at(context, "accept"):
            for text in self.accept:
                key.read(tidy(text))
        mistakes = []
        for position, mistake in enumerate(key.mistakes):
            with _reported_at(context, "mistakes", position):
                text = mistake.answer or key.run(mistake.call, folder, key.ask in ("value", "exception"))[-1]
                key.read(tidy(text))
            mistakes.append(Mistake(answer=text, hint=mistake.hint))
        return replace(key, right=[*right, *self.accept], mistakes=mistakes)

    def _implied_ask(self) -> forms.Ask:
        if self.choices:
            right = forms.chosen(tidy(self.answer), self.choices, several=True)
            return "choices" if len(right.items) > 1 else "choice"
        if self.call or re.match(r"\s*[\[({]|[-\d\s./]+,", self.answer):
            return "value"
        return "word" if Atom(tidy(self.answer).strip()).number is None else "number"

    def _implied_tolerance(self, key: Key) -> float:
        """An author's 2.33 may itself be rounded, and then 7/3 is right too."""
        places = re.fullmatch(r"-?\d*\.(\d+)", self.answer.strip())
        is_rounded = places and len(places[1]) >= self.decimals and not self.call and key.ask == "number"
        return 0.5 / 10 ** len(places[1]) if places and is_rounded else 0

    def verify(self, key: Key, context: base.Context) -> Iterator[Remark]:
        students = quiz.SAMPLE_STUDENTS if key.varies else [""]
        solutions = [self.with_answers(key.filled(student), context).solve("") for student in students]
        yield from self.verify_wording(key)
        yield from verifying.what_is_shown(key, chosen_by_author=self.show is not None)
        yield from verifying.right_answers(key, solutions)
        yield from verifying.mistakes(key, self.mistakes, solutions)

    def texts_for_students(self, key: Key) -> dict[str, str]:
        own = key.filled(quiz.SAMPLE_STUDENTS[0])
        texts = {"title": own.title, "prompt": own.prompt, "explanation": own.explanation}
        texts["choices"] = "\n".join(own.choices.values())
        texts["hints"] = "\n".join(mistake.hint for mistake in own.mistakes)
        texts["code"] = f"```\n{own.given}\n{own.call}\n```"
        return texts


@contextmanager
def _reported_at(context: base.Context, *keys: str | int) -> Iterator[None]:
    """Report a failure of the author's code or answer at its line."""
    try:
        yield
    except UsageError:
        raise
    except Raised as error:
        fix = "If it should, write `ask: exception`, or name the exception in `answer`."
        raise context.file.error(f"this raises {shorten(str(error))}. {fix}", *keys) from None
    except Unreadable as error:
        raise context.file.error(f"this answer cannot be read. {error}", *keys) from None
    except (Exception, SystemExit) as error:
        message = f"{type(error).__name__}: {shorten(str(error))}. Check `given`, `call` and `answer`."
        raise context.file.error(message, *keys) from None
