"""The key of a hand-run: its question, its worked solution and its feedback."""

from __future__ import annotations

from fractions import Fraction
from math import ceil
from typing import Literal, Self

from msgspec.structs import replace

from grader.figures import Figure, Scatter
from grader.kinds import quiz
from grader.kinds.kmeans_by_hand import following, lloyd, scoring, variants, working
from grader.kinds.kmeans_by_hand.lloyd import Point, Round, Task, spell
from grader.kinds.kmeans_by_hand.reading import WrittenStep, as_rounds, read_steps
from grader.kinds.questions import Question, Rounds
from grader.records import CaseResult, Detail
from grader.text import digest, plural

_TIES = {
    "any": "A point that is equally near two centres may go to either.",
    "first": "A point that is equally near two centres goes to the one that started first in the list.",
}
_EMPTY = {
    "any": "A centre with no points may stay where it is, or be dropped.",
    "keep": "A centre with no points stays where it is.",
    "drop": "A centre with no points is dropped.",
}


class Key(quiz.Key, tag="kmeans-by-hand", kw_only=True):
    data: list[list[str]] = []  # each coordinate is a fraction, as text
    start: list[list[str]] = []
    vary: variants.Recipe | None = None
    ties: Literal["any", "first"] = "any"
    empty: Literal["any", "keep", "drop"] = "any"
    rounds: int | None = None
    decimals: int = 2
    sklearn_agrees: bool | None = None

    def for_students(self) -> Self:
        if self.practice:
            return self
        recipe = variants.Recipe(points=12, clusters=self.vary.clusters) if self.vary else None
        return replace(self, seed="", vary=recipe, form_only=True)

    def task(self, student: str) -> Task:
        if self.vary:
            points, start = variants.draw(self.vary, self.variant(student))
        else:
            points, start = ([tuple(map(Fraction, row)) for row in rows] for rows in (self.data, self.start))
        return Task(points, start, self.ties, self.empty, self.rounds, self.decimals)

    def asked(self, student: str | None) -> Question:
        count = self.vary.clusters if self.vary else len(self.start)
        skeleton = "\n  - clusters:" + "\n      -" * count + "\n    centers:"
        blank = quiz.blank_entry(self.id, self.form(), skeleton)
        until = f"for {plural(self.rounds, 'round')}" if self.rounds else "until no point changes cluster"
        rules = [
            f"Use Euclidean distance, and go on {until}.",
            f"For each round give the clusters, then the new centres, as fractions or to "
            f"{plural(self.decimals, 'decimal')}.",
        ]
        if self.vary and student is None:
            return Question(prompt=self.prompt, text=f"{quiz.OWN_SHEET}\n\n{' '.join(rules)}", blank=blank)
        task = self.task(student or "")
        truth = lloyd.trace(task)
        if lloyd.has_tie(task, truth):
            rules.append(_TIES[self.ties])
        if lloyd.has_empty(task, truth):
            rules.append(_EMPTY[self.empty])
        text = f"Points: {spell(task.points)}\n\nStarting centres: {spell(task.start)}\n\n{' '.join(rules)}"
        figures = _plot("The points and the starting centres", task, Round([], task.start))
        entry = self._entry(task, len(truth))
        return Question(prompt=self.prompt, text=text, figures=figures, blank=blank, entry=entry)

    def _entry(self, task: Task, true_rounds: int) -> Rounds:
        example = spell([(Fraction(x),) * self._dimensions() for x in (21, 22)])
        how = f"List each cluster's points, as in {example}."
        if not self.rounds:
            how += " Leave any rounds that you do not need empty."
        # Room comes three rounds at a time, so that it does not tell students when to stop.
        rounds = self.rounds or 3 * ceil(true_rounds / 3)
        working_lines = min(len(task.points) + 1, 12)
        return Rounds(how, len(task.start), rounds, may_add=not self.rounds, working_lines=working_lines)

    def form(self) -> str:
        a, b, c, middle = ([(Fraction(x),) * self._dimensions()] for x in (21, 22, 30, "21.5"))
        example = lloyd.spell_rounds([Round([a + b, c], middle + c)])
        return f"Write one block for each round, with one line for each cluster:\n{example}"

    def read(self, text: str) -> list[WrittenStep]:
        return read_steps(text, self._dimensions())

    def signature(self, answer: list[WrittenStep]) -> str:
        rounds = scoring.without_repeats(as_rounds(answer), self.decimals)
        return digest(*(self._canonical(step) for step in rounds))

    def solve(self, student: str) -> quiz.Solution:
        task = self.task(student)
        truth = lloyd.trace(task)
        typed = lloyd.spell_rounds(truth)
        figures: list[Figure] = []
        for at, centers in enumerate(lloyd.centers_used(task, truth)):
            if at == len(truth):
                figures.append(working.distances("Check: no point changes cluster", task.points, centers))
                break
            figures.append(working.distances(f"Round {at + 1}: distances", task.points, centers))
            figures.append(working.means(f"Round {at + 1}: means", truth[at]))
            figures += _plot(f"After round {at + 1}", task, truth[at])
        return quiz.Solution(typed, Detail(message=typed, figures=figures), (task, truth))

    def mark(self, answer: list[WrittenStep], solution: quiz.Solution) -> tuple[float, list[CaseResult]]:
        task, truth = solution.facts
        readings = [answer]
        first = sorted(point for group in answer[0].groups for point in group)
        if len(answer) > 1 and not answer[0].is_clusters and first == sorted(task.start):
            readings.insert(0, answer[1:])  # they began by copying the starting centres
        runs = [scoring.without_repeats(as_rounds(each), self.decimals)[: self.rounds] for each in readings]
        marked = [(*scoring.mark(task, truth, rounds), rounds) for rounds in runs]
        share, verdicts, rounds = max(marked, key=lambda outcome: outcome[0])
        cases = [_case(verdict) for verdict in verdicts]
        for case, numbers in zip(cases, scoring.step_points(verdicts, self.points, share), strict=True):
            case.points, case.earned = numbers
        for case, verdict in zip(cases, verdicts, strict=True):
            if case.detail:
                case.detail.figures = [
                    figure
                    for at, step in enumerate(rounds[: lloyd.MAX_ROUNDS])
                    for figure in _plot(
                        f"Your round {at + 1}", task, step, verdict.error, at == verdict.round
                    )
                ]
                break
        if share == 1 and self.sklearn_agrees:
            cases[-1].oracle = "scikit-learn's KMeans ends at the same centres."
        return share, cases

    def _dimensions(self) -> int:
        return len(self.start[0]) if self.start else 2

    def _canonical(self, step: Round) -> str:
        """A round as text for its signature. Right centres are left out, so their rounding cannot matter."""
        means = [lloyd.mean(cluster) for cluster in step.clusters if cluster]
        others = [
            tuple(quiz.rounded(value, self.decimals) for value in center)
            for center in step.centers
            if not any(following.same_points([center], [mean], self.decimals) for mean in means)
        ]
        return "; ".join(map(spell, [*lloyd.partition(step.clusters), sorted(others)]))


def _case(verdict: scoring.Verdict) -> CaseResult:
    name, error = f"round {verdict.round + 1}, {verdict.step}", verdict.error
    if error:
        return CaseResult(name, "wrong", summary=error.summary, hint=error.hint, detail=Detail(error.message))
    if not verdict.followed:
        return CaseResult(name, "passed")
    if verdict.step == "stopping" and verdict.weight:
        summary = "your own run does end here, but the right one has more steps"
    elif not verdict.weight:
        summary = "follows from your earlier step, and carries no points"
    else:
        credit = {1.0: "full credit", 0.0: "no credit"}.get(verdict.credit, "part credit")
        summary = f"follows from your earlier step: {credit}"
    return CaseResult(name, "passed", summary=summary)


def _plot(
    title: str, task: Task, step: Round, error: following.StepError | None = None, here: bool = False
) -> list[Figure]:
    if len(task.start[0]) > 2:
        return []
    points = [point for cluster in step.clusters for point in cluster] or task.points
    labels = [label for label, cluster in enumerate(step.clusters) for _ in cluster]
    scatter = Scatter(title, _plane(points), labels, _plane(step.centers))
    if set(step.centers) & set(points):
        scatter.caption = "A centre covers a point."
    if error and here:
        scatter.ringed = [at for at, point in enumerate(points) if point in error.points]
        scatter.ringed_centers, scatter.caption = error.centers, f"First error: {error.summary}."
    return [scatter]


def _plane(points: list[Point]) -> list[tuple[float, float]]:
    return [(float(point[0]), float(point[1]) if len(point) > 1 else 0.0) for point in points]
