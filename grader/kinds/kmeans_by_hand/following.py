"""Following a student's hand-run: whether each step is right given the one before it, and if not, why."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import permutations
from math import sqrt
from typing import Literal

from grader.kinds.kmeans_by_hand import lloyd
from grader.kinds.kmeans_by_hand.lloyd import Point, Round, Task, mean, spell
from grader.kinds.quiz import agrees
from grader.text import number, plural

# What a step earns when it follows rightly from an earlier error. A small error costs only its own step.
# A large one may have made the later steps easier, so they earn less.
FULL_CREDIT = 1.0
REDUCED_CREDIT = 0.25

Cause = Literal["manhattan", "early", "old centre", "sums", "order", "rounding", "unmoved"]
HINTS: dict[Cause, str] = {
    "manhattan": "These are the clusters by Manhattan distance. Use the straight line: √(Δx² + Δy²).",
    "early": "Assign the points again after each move, and stop only when no point changes cluster.",
    "old centre": "The old centre was averaged in. A new centre is the mean of the cluster's points alone.",
    "sums": "These are sums. Divide each by the number of points in its cluster.",
    "order": "List the centres in the same order as their clusters.",
    "rounding": "That is rounded too far. Give a fraction, or keep more decimals.",
    "unmoved": "Once the points are assigned, each centre moves to the mean of its cluster.",
}


@dataclass
class StepError:
    summary: str
    message: str
    hint: str = ""
    later_credit: float = FULL_CREDIT  # for each step that follows from it
    points: list[Point] = field(default_factory=list)  # these and `centers` are ringed in the plot
    centers: list[int] = field(default_factory=list)


def same_points(typed: list[Point], exact: list[Point], decimals: int) -> bool:
    return len(typed) == len(exact) and all(
        agrees(a, b, decimals)
        for mine, true in zip(typed, exact, strict=True)
        for a, b in zip(mine, true, strict=True)
    )


class HandRun:
    """Where the student's own work has got to. Centres keep the numbers that they started with."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.centers = task.start  # with the exact mean in place of each rightly rounded one
        self.as_typed = task.start  # a student may go on from either
        self.clusters: list[list[Point]] = []  # those with points, as written
        self.owners: list[int] = []  # for each cluster, the position of its centre

    def assign(self, step: Round) -> StepError | None:
        written = step.clusters or lloyd.assign(self.task.points, self.centers)
        self.clusters = [cluster for cluster in written if cluster]
        if len(self.clusters) > len(self.centers):
            self.owners = list(range(len(self.clusters)))
            message = f"There are {plural(len(self.centers), 'centre')}, but {len(self.clusters)} clusters."
            return StepError("too many clusters", message + " Put each cluster on one line.", later_credit=0)
        self.owners, misplaced = self._match(self.centers)
        if not step.clusters:
            return StepError("the clusters are missing", "This round lists no clusters.")
        if error := self._wrong_points():
            return error
        if not misplaced or not self._match(self.as_typed)[1]:
            return None
        error = StepError("a point is not with its nearest centre", self._why(*misplaced[0]))
        error.points = [point for point, _ in misplaced]
        if not self._match(self.centers, lloyd.manhattan)[1]:
            error.hint = HINTS["manhattan"]
        elif len(misplaced) > max(1, len(self.task.points) // 3) or len(self.clusters) < len(self.centers):
            error.later_credit = REDUCED_CREDIT
        return error

    def move(self, step: Round) -> StepError | None:
        old, means, decimals = self.centers, [mean(cluster) for cluster in self.clusters], self.task.decimals
        idle = {at: center for at, center in enumerate(old) if at not in self.owners}
        typed, kept = self._set_aside(step.centers, idle) if step.centers else (means, idle)
        if len(typed) != len(means) or (self.task.empty == "keep" and kept != idle):
            self.centers = self.as_typed = step.centers[: len(old)]
            message = (
                f"This round lists {plural(len(step.centers), 'centre')}, which does not fit its clusters."
            )
            return StepError("the wrong number of centres", message, later_credit=0)
        wrong = [at for at, center in enumerate(typed) if not same_points([center], [means[at]], decimals)]
        exact = [typed[at] if at in wrong else center for at, center in enumerate(means)]
        self.centers = self._in_starting_order(exact, kept)[: len(old)]
        self.as_typed = self._in_starting_order(typed, kept)[: len(old)]
        if not step.centers:
            return StepError("the centres are missing", "This round lists no centres.")
        if not wrong:
            return None
        message = f"{spell([typed[wrong[0]]])} is not the mean of {spell(self.clusters[wrong[0]])}."
        error = StepError("a centre is not the mean of its cluster", message)
        error.centers = [step.centers.index(typed[at]) for at in wrong]
        cause = self._cause(typed, means, [old[min(at, len(old) - 1)] for at in self.owners], wrong)
        error.hint = HINTS[cause] if cause else ""
        if cause == "unmoved" or not (cause or self._is_miscalculation(typed, means, wrong)):
            error.later_credit = REDUCED_CREDIT
        return error

    def unfinished(self) -> StepError | None:
        if len(self.clusters) > len(self.centers):
            return StepError("the run stops too early", "The clusters do not fit the last centres.")
        misplaced = self._match(self.centers)[1]
        if not misplaced or not self._match(self.as_typed)[1]:
            return None
        message = f"Another round is needed: {self._why(*misplaced[0])}"
        return StepError(
            "the run stops too early", message, HINTS["early"], points=[point for point, _ in misplaced]
        )

    def _in_starting_order(self, moved: list[Point], kept: dict[int, Point]) -> list[Point]:
        return [center for _, center in sorted([*zip(self.owners, moved, strict=True), *kept.items()])]

    def _match(
        self, centers: list[Point], distance: lloyd.Distance = lloyd.squared
    ) -> tuple[list[int], list[tuple[Point, int]]]:
        """The best centre for each written cluster, and the points that are then with a wrong one."""
        most = 1 if self.task.ties == "first" else None
        # For each point of each cluster, the centres that it may rightly go to.
        allowed = [[lloyd.nearest(point, centers, distance)[:most] for point in row] for row in self.clusters]
        fits = [Counter(center for options in row for center in options) for row in allowed]
        owners = max(
            permutations(range(len(centers)), len(self.clusters)),
            key=lambda order: sum(fit[owner] for fit, owner in zip(fits, order, strict=True)),
        )
        return list(owners), [
            (point, owner)
            for cluster, row, owner in zip(self.clusters, allowed, owners, strict=True)
            for point, options in zip(cluster, row, strict=True)
            if owner not in options
        ]

    def _why(self, point: Point, owner: int) -> str:
        near, far = self.centers[lloyd.nearest(point, self.centers)[0]], self.centers[owner]
        if lloyd.squared(point, near) == lloyd.squared(point, far):
            return f"{spell([point])} is equally far from two centres, so it goes to {spell([near])}."
        lengths = [sqrt(lloyd.squared(point, center)) for center in (near, far)]
        places = next((places for places in (2, 4) if len({round(x, places) for x in lengths}) > 1), 8)
        short, long = (number(length, places) for length in lengths)
        return f"{spell([point])} is {short} from {spell([near])} but {long} from {spell([far])}."

    def _wrong_points(self) -> StepError | None:
        given, written = Counter(self.task.points), Counter(point for row in self.clusters for point in row)
        extra, lost = list((written - given).elements()), list((given - written).elements())
        if not extra and not lost:
            return None
        if extra:
            fault = "is listed too often" if extra[0] in given else "is not one of your points"
        message = f"{spell(extra[:1])} {fault}." if extra else f"{spell(lost[:1])} is in no cluster."
        credit = FULL_CREDIT if max(len(extra), len(lost)) == 1 else 0
        return StepError(
            "the clusters do not hold each point once", message, later_credit=credit, points=extra + lost
        )

    def _set_aside(self, typed: list[Point], idle: dict[int, Point]) -> tuple[list[Point], dict[int, Point]]:
        """Separate the centres that stayed where they were, because they have no points."""
        moved, kept = list(typed), {}
        for at, center in idle.items():
            stayed = [mine for mine in moved if same_points([mine], [center], self.task.decimals)]
            if stayed and len(moved) > len(self.clusters) and self.task.empty != "drop":
                moved.remove(stayed[0])
                kept[at] = center
        return moved, kept

    def _cause(
        self, typed: list[Point], means: list[Point], old: list[Point], wrong: list[int]
    ) -> Cause | None:
        decimals = self.task.decimals
        outcomes: dict[Cause, list[Point]] = {
            "unmoved": old,
            "sums": [lloyd.total(cluster) for cluster in self.clusters],
            "old centre": [mean([*row, center]) for row, center in zip(self.clusters, old, strict=True)],
        }
        for cause, centers in outcomes.items():
            if all(same_points([typed[at]], [centers[at]], decimals) for at in wrong):
                return cause
        if same_points(sorted(typed), sorted(means), decimals):
            return "order"
        return "rounding" if same_points(typed, means, 0) else None

    def _is_miscalculation(self, typed: list[Point], means: list[Point], wrong: list[int]) -> bool:
        """Whether only one centre is off, and lies within the range of the points."""
        axes = list(zip(*self.task.points, strict=True))
        inside = all(min(axis) <= x <= max(axis) for x, axis in zip(typed[wrong[0]], axes, strict=True))
        return len(wrong) == 1 and inside
