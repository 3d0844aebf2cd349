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
from grader.kinds.answer import forms
from grader.kinds.answer.key import Draw, Key, Mistake, Raised
from grader.kinds.base import Remark
from grader.specs import Section
from grader.submissions.typed import Atom, Unreadable, tidy
from grader.text import shorten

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
    given: Annotated[str, Meta(description="Python that students are shown, with np and pd.")] = ""
    call: Annotated[str, Meta(description="The expression whose result they predict.")] = ""
    answer: Annotated[str, Meta(description="The right answer. With `call`, a check on it.")] = ""
    accept: Annotated[list[str], Meta(description="Other right answers.")] = []
    choices: dict[str, str] = {}
    decimals: Annotated[int, Meta(ge=0, le=12)] = 2
    tolerance: Annotated[float, Meta(ge=0, description="How far off a number may be.")] | None = None
    ordered: Annotated[bool, Meta(description="Labelled values must be in order.")] | None = None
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
        for name in self.vary:
            if not re.search(rf"\${re.escape(name)}\b", f"{self.given}\n{self.call}"):
                raise ValueError(f"`vary` draws `{name}`, but `${name}` is in neither `given` nor `call`.")

    def build(self, context: base.Context) -> Key:
        key = Key(
            **self.quiz_heading(context, varies=bool(self.vary)),
            given=self.given.strip(),
            call=self.call.strip(),
            choices=self.choices,
            mistakes=self.mistakes,
            vary={name: Draw(how.options(), how.count, how.distinct) for name, how in self.vary.items()},
            decimals=self.decimals,
            ordered=bool(_ORDERS.search(self.call)) if self.ordered is None else self.ordered,
            explanation=self.explanation.strip(),
        )
        with _blaming(context, "answer"):
            key.ask = self.ask or self._implied_ask()
            key.tolerance = self._implied_tolerance(key) if self.tolerance is None else self.tolerance
        if not self.vary:
            return self._settled(key, context)
        for student in quiz.SAMPLE_STUDENTS[:5]:
            self._settled(key.filled(student), context)
        return key

    def _settled(self, key: Key, context: base.Context) -> Key:
        """The key with its code run, so that marking needs no pandas."""
        folder = None if self.vary else context.folder
        right = [self.answer]
        if self.call and not self.choices:
            with _blaming(context, "call"):
                right = key.run(key.call, folder, may_raise=bool(self.answer) or key.ask == "exception")
                key.read(tidy(right[0]))
        with _blaming(context, "answer"):
            bare = replace(key, right=right, mistakes=[])
            if self.answer and not bare.mark_text(self.answer, bare.solve(""))[0]:
                message = f"the code gives {shorten(right[0])}. Correct it, or this `answer`."
                raise context.file.error(message, "answer")
        with _blaming(context, "accept"):
            for text in self.accept:
                key.read(tidy(text))
        mistakes = []
        for position, mistake in enumerate(key.mistakes):
            with _blaming(context, "mistakes", position):
                text = mistake.answer or key.run(mistake.call, folder, key.ask in ("value", "exception"))[-1]
                key.read(tidy(text))
            mistakes.append(Mistake(answer=text, hint=mistake.hint))
        return replace(key, right=[*right, *self.accept], mistakes=mistakes)

    def _implied_ask(self) -> forms.Ask:
        if self.choices:
            return (
                "choices" if len(forms.chosen(tidy(self.answer), self.choices, True).items) > 1 else "choice"
            )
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
        solutions = [self._settled(key.filled(student), context).solve("") for student in students]
        scope = f" in {len(students)} sample variants" if key.varies else ""
        full = all(key.mark_text(solution.typed, solution)[0] == 1 for solution in solutions)
        yield Remark(full, f"the right answer {'earns' if full else 'misses'} full marks{scope}")
        if key.call and key.solve(students[0]).typed != solutions[0].typed:
            yield Remark(False, "the code gives another result on each run, so nobody can predict it")
        for position, mistake in enumerate(self.mistakes):
            name = f"the mistake `{shorten((mistake.answer or mistake.call).strip(), 60)}`"
            marked = [key.mark_text(each.facts.mistakes[position].answer, each) for each in solutions]
            if earning := sum(share > 0 for share, _ in marked):
                yield Remark(
                    False, f"{name} earns the points" + f" in {earning} sample variants" * key.varies
                )
            elif any(cases[0].hint != mistake.hint for _, cases in marked):
                yield Remark(False, f"{name} gets the hint of an earlier mistake")
            else:
                yield Remark(True, f"{name} is caught and gets its hint{scope}")
        if key.varies:
            different = len({solution.typed for solution in solutions})
            enough = different > len(students) // 2
            yield Remark(enough or None, f"there are {different} different answers{scope}")
        tiny = rf"(?<![\d.])0\.0{{{key.decimals}}}0*[1-9]|\de-\d"
        if any(re.search(tiny, solution.typed) for solution in solutions):
            yield Remark(None, f"a number rounds to 0 at {key.decimals} decimals. Raise `decimals`")


@contextmanager
def _blaming(context: base.Context, *keys: str | int) -> Iterator[None]:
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
