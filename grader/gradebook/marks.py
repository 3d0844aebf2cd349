"""What a row of marks.csv means. Staff write marks, comments, extensions and times there."""

from datetime import datetime

from msgspec import Struct

from grader.gradebook.deadlines import Deadline
from grader.lms.spreadsheets import parse_number, squash
from grader.text import closest, number, shorten

WHOLE = ""  # in place of a problem's id: the assignment as a whole
GROUP = "group:"  # before a group's name, in place of a student's id

# Each column, and the headings that it may have once they are squashed.
COLUMNS = {
    "student": ("student", "studentid", "id"),
    "problem": ("problem", "problemid", "question"),
    "score": ("score", "mark", "points", "grade"),
    "comment": ("comment", "comments", "feedback"),
    "due": ("due", "duedate", "extension"),
    "submitted": ("submitted", "submittedat"),
    "marker": ("marker",),
    "rubric_items": ("rubricitems",),
    "marked_on": ("markedon",),
    "flags_checked": ("flagschecked",),
}
FREE_COLUMNS = {"name", "note", "notes", "answer"}  # staff may put anything in these


class Mark(Struct, frozen=True, omit_defaults=True):
    """What staff decided about one answer, or about a student's whole assignment."""

    score: float | None = None
    comment: str = ""
    marker: str = ""
    rubric_items: tuple[str, ...] = ()
    marked_on: str = ""  # the answer's version; empty if the score was typed by hand
    flags_checked: str = ""  # a hash of the flags that a marker has looked into

    def cells(self) -> dict[str, str]:
        """The score is repeated beside the version, to show when somebody has typed over it."""
        score = "" if self.score is None else number(self.score)
        return {
            "score": score,
            "comment": _never_a_formula(self.comment),
            "marker": _never_a_formula(self.marker),
            "rubric_items": " ".join(f"#{item}" for item in self.rubric_items),
            "marked_on": f"{self.marked_on}={score}" if self.marked_on and score else "",
            "flags_checked": self.flags_checked,
        }


class MarksRow(Struct, frozen=True):
    line: int
    student: str  # as typed
    problem: str
    mark: Mark
    due: datetime | None
    submitted: datetime | None


def read_row(
    line: int, cells: dict[str, str], points: dict[str, float], deadline: Deadline
) -> MarksRow | None:
    """None for a row that decides nothing. Raises ValueError with the fix."""
    if not any(cells[name] for name in ("score", "comment", "due", "submitted", "flags_checked")):
        return None
    if not cells["student"]:
        raise ValueError("the student is missing. Give their id on every row.")
    problem, score = _problem(cells["problem"], points), None
    if cells["score"]:
        if not cells["problem"]:
            raise ValueError("this score has no problem. Give its id, or `total` for the whole assignment.")
        if cells["comment"].isdigit():
            raise ValueError(f"the comment is only `{cells['comment'][:20]}`. Write decimals with a point.")
        score = read_score(cells["score"], round(points[problem] if problem else sum(points.values()), 4))
    version, _, score_then = cells["marked_on"].partition("=")
    as_given = score is not None and parse_number(score_then) == score
    mark = Mark(
        score=score,
        comment=_as_typed(cells["comment"].replace("\r\n", "\n")),
        marker=_as_typed(cells["marker"]),
        rubric_items=tuple(item.lstrip("#") for item in cells["rubric_items"].split()) if as_given else (),
        marked_on=version if as_given else "",
        flags_checked=cells["flags_checked"],
    )
    due, submitted = (_time(cells[name], name, deadline) for name in ("due", "submitted"))
    return MarksRow(line, cells["student"], problem, mark, due, submitted)


def _needs_apostrophe(text: str) -> bool:
    """Whether a spreadsheet would take the text for a formula, or we would take it for half a decimal."""
    bare = text.lstrip("'")
    return bare.startswith(("=", "+", "-", "@")) or bare.isdigit()


def _never_a_formula(text: str) -> str:
    return f"'{text}" if _needs_apostrophe(text) else text


def _as_typed(cell: str) -> str:
    return cell.removeprefix("'") if _needs_apostrophe(cell) else cell


def _time(typed: str, column: str, deadline: Deadline) -> datetime | None:
    try:
        return deadline.read_time(typed) if typed else None
    except ValueError as error:
        raise ValueError(f"`{shorten(typed, 40)}` under `{column}` {error}") from None


def _problem(typed: str, points: dict[str, float]) -> str:
    if typed in points:
        return typed
    alike = [problem for problem in points if squash(problem) == squash(typed)]
    if len(alike) == 1:
        return alike[0]
    if typed.lower() in ("", "total"):
        return WHOLE
    guess = closest(typed[:100], points)
    fix = f"Did you mean `{guess}`?" if guess else f"The problems are {', '.join(points)}."
    raise ValueError(f"there is no problem `{shorten(typed, 40)}`. {fix}")


def read_score(typed: str, most: float) -> float:
    mark, slash, out_of = typed.partition("/")
    score = parse_number(mark.strip())
    if score is None or not 0 <= score <= most or (slash and parse_number(out_of.strip()) != most):
        raise ValueError(f"the score `{shorten(typed, 40)}` must be a number from 0 to {number(most)}.")
    return round(score, 4)
