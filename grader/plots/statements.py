"""What the reference's code asks for in so many words, as opposed to what a library fills in by itself."""

import ast
import re
from dataclasses import dataclass
from enum import Enum, auto

from grader.plots.words import plain

_BOOTSTRAPPING = {
    "barplot",
    "pointplot",
    "lineplot",
    "regplot",
    "lmplot",
    "catplot",
    "relplot",
    "jointplot",
    "pairplot",
}
_SORTING = {"sort_values", "sorted", "sort", "argsort", "nlargest", "nsmallest"}
_TICK_NAMES = {"set_xticklabels", "set_yticklabels", "tick_labels", "labels", "xticklabels", "yticklabels"}


class Intervals(Enum):
    """What the error bars and bands in seaborn's style are."""

    UNASKED = auto()  # seaborn added them by itself
    RANDOM = auto()  # asked for, and bootstrapped
    EXACT = auto()


@dataclass
class Statements:
    calls: list[tuple[str, ast.Call]]  # each with the last part of its function's name

    @classmethod
    def of(cls, code: str) -> "Statements":
        calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
        return cls([(getattr(call.func, "attr", getattr(call.func, "id", "")), call) for call in calls])

    def calls_any(self, *names: str) -> bool:
        return any(name in names for name, _ in self.calls)

    def count(self, *names: str) -> int:
        return sum(name in names for name, _ in self.calls)

    def keyword(self, *names: str) -> list[ast.expr]:
        return [given.value for _, call in self.calls for given in call.keywords if given.arg in names]

    def writes(self, role: str, text: str) -> bool:
        """Whether the code gives `text` as its "title", "xlabel", "ylabel" or "zlabel"."""
        given = [
            given.value
            for name, call in self.calls
            for given in call.keywords
            if given.arg == role and name not in ("legend", "move_legend", "add_legend")
        ]
        for name, call in self.calls:
            if name in (
                role,
                f"set_{role}",
                f"sup{role}",
                f"set_{role}s",
                "set_text" if role == "title" else "set_label_text",
            ):
                given += call.args[:1] or [keyword.value for keyword in call.keywords[:1]]
            elif name == "set_axis_labels" and role in ("xlabel", "ylabel"):
                given += call.args[1:2] if role == "ylabel" else call.args[:1]
        return any(re.fullmatch(_pattern(expression), plain(text)) for expression in given)

    def writes_note(self, text: str) -> bool:
        given = [
            expression
            for name, call in self.calls
            if name in ("text", "annotate", "text2D")
            for expression in (call.args[:1] if name == "annotate" else call.args[2:][-1:])
            or [keyword.value for keyword in call.keywords if keyword.arg in ("s", "text")]
        ]
        return any(re.fullmatch(_pattern(expression), plain(text)) for expression in given)

    def names_ticks(self) -> bool:
        ticks = ("xticks", "yticks", "set_xticks", "set_yticks")
        labelled = any(name in ticks and len(call.args) > 1 for name, call in self.calls)
        given = [value for value in self.keyword(*_TICK_NAMES) if not isinstance(value, ast.Constant)]
        return labelled or bool(given) or self.calls_any(*_TICK_NAMES)

    def sorts(self) -> bool:
        return self.calls_any(*_SORTING)

    def orders_categories(self) -> bool:
        return bool(self.keyword("order")) or self.calls_any("reindex")

    def sets_levels(self) -> bool:
        """A number of levels is only a hint to matplotlib, but a list of them is a choice."""
        return any(not isinstance(value, ast.Constant) for value in self.keyword("levels"))

    def seaborn_intervals(self) -> Intervals:
        if not self.calls_any(*_BOOTSTRAPPING):
            return Intervals.EXACT
        asked = [ast.unparse(value) for value in self.keyword("errorbar", "ci")]
        if asked:
            random = any("'ci'" in text or text.isdigit() for text in asked)
            return Intervals.RANDOM if random else Intervals.EXACT
        return Intervals.UNASKED


def _pattern(expression: ast.expr) -> str:
    """The texts that an expression can give, as a regular expression."""
    match expression:
        case ast.Constant(value=value):
            fields = re.split(r"\{\w*\}", plain(str(value)))  # seaborn fills in such templates
            return ".*".join(map(re.escape, fields))
        case ast.JoinedStr(values=parts):
            return (
                ".*".join(
                    re.escape(plain(str(p.value))) if isinstance(p, ast.Constant) else "" for p in parts
                )
                or ".*"
            )
    return ".*"
