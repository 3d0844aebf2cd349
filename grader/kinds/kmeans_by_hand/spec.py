"""What the author of a hand-run writes, and how `grader verify` tests it."""

from collections.abc import Iterator
from fractions import Fraction
from math import trunc
from typing import Annotated, Literal

from msgspec import Meta

from grader.kinds import base, quiz
from grader.kinds.base import Remark
from grader.kinds.kmeans_by_hand import lloyd, variants
from grader.kinds.kmeans_by_hand.following import HINTS
from grader.kinds.kmeans_by_hand.key import Key
from grader.kinds.kmeans_by_hand.lloyd import Point, Round, Task
from grader.kinds.kmeans_by_hand.reading import read_points
from grader.submissions.typed import Unreadable, tidy
from grader.text import plural

MAX_POINTS = 40
MAX_CLUSTERS = 6
# Points must be found for each sample student within this many tries. A real student gets a hundred
# times as many, so no draw fails once the course is in use.
SAMPLE_TRIES = 20_000


class Spec(quiz.Spec, tag="kmeans-by-hand", kw_only=True):
    data: Annotated[str, Meta(description="The points, such as (0, 0), (0, 10), (1, 0).")] = ""
    centers: Annotated[str, Meta(description="The starting centres.")] = ""
    vary: variants.Recipe | None = None
    rounds: Annotated[int, Meta(ge=1, le=lloyd.MAX_ROUNDS)] | None = None
    decimals: Annotated[int, Meta(ge=1, le=6)] = 2
    ties: Literal["any", "first"] = "any"
    empty: Literal["any", "keep", "drop"] = "any"

    template = {
        "problem.yaml": """\
kind: kmeans-by-hand
title: NAME
prompt: Run k-means by hand.
points: 4
data: (0, 2), (0, 5), (2, 3), (3, 0), (5, 7), (8, 4)
centers: (0, 5), (3, 0)
# For different points on each student's sheet, replace `data` and `centers` with
# vary: {points: 6, clusters: 2, rounds: 2}
"""
    }

    def __post_init__(self) -> None:
        if bool(self.data) != bool(self.centers) or bool(self.data) == bool(self.vary):
            raise ValueError("give either `data` and `centers`, or `vary` for points that differ by student.")

    def build(self, context: base.Context) -> Key:
        heading = self.quiz_heading(context, varies=bool(self.vary))
        key = Key(**heading, ties=self.ties, empty=self.empty, rounds=self.rounds, decimals=self.decimals)
        if self.vary:
            key.vary = self.vary
            try:
                for student in quiz.SAMPLE_STUDENTS[:5]:
                    variants.draw(self.vary, student, SAMPLE_TRIES)
            except LookupError:
                message = "too few sets of points suit this recipe. Ask for fewer `rounds` or more `points`."
                raise context.file.error(message, "vary") from None
            return key
        key.data = _read(context, "data", self.data, MAX_POINTS)
        key.start = _read(context, "centers", self.centers, min(MAX_CLUSTERS, len(key.data)))
        if len(key.start[0]) != len(key.data[0]):
            message = "centres need as many coordinates as the points. Write a lone centre as [(1, 2)]."
            raise context.file.error(message, "centers")
        task, truth = key.solve("").facts
        if len(truth) > lloyd.MAX_ROUNDS:
            raise context.file.error(f"this takes over {lloyd.MAX_ROUNDS} rounds. Set `rounds`.", "data")
        key.sklearn_agrees = lloyd.sklearn_agrees(task, truth)
        return key

    def verify(self, key: Key, context: base.Context) -> Iterator[Remark]:
        solutions = [key.solve(student) for student in (quiz.SAMPLE_STUDENTS if key.varies else [""])]
        scope = f" in {len(solutions)} sample variants" if key.varies else ""
        yield from self.verify_wording(key)
        full = all(key.mark_text(solution.typed, solution)[0] == 1 for solution in solutions)
        yield Remark(full, f"the worked solution {'earns' if full else 'misses'} full marks{scope}")
        oracle = (
            {lloyd.sklearn_agrees(*each.facts) for each in solutions} if key.varies else {key.sklearn_agrees}
        )
        if None in oracle:
            yield Remark(
                None,
                "scikit-learn was not asked: a tie or an empty cluster arises, and the "
                "question states the rule",
            )
        else:
            verdict = "ends at the same centres" if all(oracle) else "ends at other centres"
            yield Remark(all(oracle), f"scikit-learn {verdict}{scope}")
        hazards = [hazard for solution in solutions for hazard in _rounding_hazards(*solution.facts)]
        safe = f"rounding to {plural(key.decimals, 'decimal')} changes no cluster"
        yield Remark(not hazards, hazards[0] if hazards else safe)
        mistaken = [_runs_with_mistakes(*solution.facts) for solution in solutions]
        for name, hint in mistaken[0]:
            marked = [
                key.mark_text(lloyd.spell_rounds(runs[name, hint]), solution)
                for runs, solution in zip(mistaken, solutions, strict=True)
            ]
            if any(share == 1 for share, _ in marked):
                yield Remark(None, f"{name} gives the right answer here, so it goes unnoticed")
            elif all(any(case.hint == hint for case in cases) for _, cases in marked):
                yield Remark(True, f"{name} is caught and gets its hint{scope}")
            else:
                yield Remark(None, f"{name} is caught, but looks like another mistake")


def _read(context: base.Context, name: str, text: str, most: int) -> list[list[str]]:
    try:
        points = read_points(tidy(text))
    except Unreadable as error:
        raise context.file.error(f"{error} Write `{name}: (0, 0), (1, 2.5)`.", name) from None
    if not 0 < len(points) <= most:
        raise context.file.error(f"`{name}` needs between 1 and {most} points here.", name)
    return [[str(value) for value in point] for point in points]


def _rounding_hazards(task: Task, truth: list[Round]) -> Iterator[str]:
    def cut(value: Fraction, decimals: int) -> Fraction:
        return Fraction(trunc(value * 10**decimals), 10**decimals)

    for done, centers in enumerate(lloyd.centers_used(task, truth)[1:], 1):
        for shorten in (quiz.rounded, cut):
            short: list[Point] = [tuple(shorten(x, task.decimals) for x in center) for center in centers]
            for point in task.points:
                if lloyd.nearest(point, short) != lloyd.nearest(point, centers):
                    yield (
                        f"after round {done}, centres rounded to {lloyd.spell(short)} change which is "
                        f"nearest to {lloyd.spell([point])}. Move a point, or raise `decimals`"
                    )


def _runs_with_mistakes(task: Task, truth: list[Round]) -> dict[tuple[str, str], list[Round]]:
    """The run that each common mistake leads to, by the mistake's name and hint."""
    runs = {
        ("Manhattan distance", HINTS["manhattan"]): lloyd.trace(task, lloyd.manhattan),
        ("summing for a mean", HINTS["sums"]): lloyd.trace(task, move=lambda row, old: lloyd.total(row)),
        ("averaging in the old centre", HINTS["old centre"]): lloyd.trace(
            task, move=lambda row, old: lloyd.mean([*row, old])
        ),
    }
    if len(truth) > 1:
        runs["stopping early", HINTS["early"]] = truth[:-1]
    return runs
