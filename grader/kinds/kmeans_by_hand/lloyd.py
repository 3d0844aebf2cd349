"""K-means as it is done on paper, in exact fractions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from grader.text import number

MAX_ROUNDS = 12

Point = tuple[Fraction, ...]
Distance = Callable[[Point, Point], Fraction]


@dataclass
class Round:
    """Each cluster's points, and its centre after the move. A student may leave either list empty."""

    clusters: list[list[Point]]
    centers: list[Point]


@dataclass
class Task:
    points: list[Point]
    start: list[Point]
    ties: Literal["any", "first"] = "any"
    empty: Literal["any", "keep", "drop"] = "any"
    rounds: int | None = None  # stop after this many, even if points still move
    decimals: int = 2


def squared(a: Sequence[Any], b: Sequence[Any]) -> Any:
    return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))


def manhattan(a: Sequence[Any], b: Sequence[Any]) -> Any:
    return sum(abs(x - y) for x, y in zip(a, b, strict=True))


def total(points: list[Point]) -> Point:
    return tuple(sum(axis, Fraction(0)) for axis in zip(*points, strict=True))


def mean(points: list[Point]) -> Point:
    return tuple(value / len(points) for value in total(points))


def nearest(point: Point, centers: list[Point], distance: Distance = squared) -> list[int]:
    """The positions of the nearest centres: one, unless there is a tie."""
    distances = [distance(point, center) for center in centers]
    least = min(distances)
    return [position for position, value in enumerate(distances) if value == least]


def assign(points: list[Point], centers: list[Point], distance: Distance = squared) -> list[list[Point]]:
    clusters: list[list[Point]] = [[] for _ in centers]
    for point in points:
        clusters[nearest(point, centers, distance)[0]].append(point)
    return clusters


def partition(clusters: list[list[Point]]) -> list[list[Point]]:
    """Which points are together, whatever their order and the clusters' numbers."""
    return sorted(sorted(cluster) for cluster in clusters if cluster)


def trace(
    task: Task,
    distance: Distance = squared,
    move: Callable[[list[Point], Point], Point] = lambda cluster, old: mean(cluster),
) -> list[Round]:
    """The rounds that change something. A tie goes to the first centre.

    Pass another `distance` or `move` to get the run of a student who makes that mistake.
    """
    rounds: list[Round] = []
    centers = task.start
    while len(rounds) < (task.rounds or MAX_ROUNDS + 1):
        clusters = assign(task.points, centers, distance)
        if rounds and partition(clusters) == partition(rounds[-1].clusters):
            break
        kept = [pair for pair in zip(clusters, centers, strict=True) if pair[0] or task.empty != "drop"]
        centers = [move(cluster, old) if cluster else old for cluster, old in kept]
        rounds.append(Round([cluster for cluster, _ in kept], centers))
    return rounds


def centers_used(task: Task, rounds: list[Round]) -> list[list[Point]]:
    """The centres that points are measured from, in each round and in the check that ends the run."""
    return [task.start, *(step.centers for step in rounds)][: task.rounds]


def has_tie(task: Task, rounds: list[Round]) -> bool:
    return any(len(nearest(point, used)) > 1 for used in centers_used(task, rounds) for point in task.points)


def has_empty(task: Task, rounds: list[Round]) -> bool:
    return any(sum(map(bool, step.clusters)) < len(task.start) for step in rounds)


def sklearn_agrees(task: Task, rounds: list[Round]) -> bool | None:
    """Whether KMeans ends at the same centres. It has its own rules for ties and empty clusters."""
    if has_tie(task, rounds) or has_empty(task, rounds):
        return None
    import numpy as np
    from sklearn.cluster import KMeans

    start, passes = np.array(task.start, float), task.rounds or 300
    model = KMeans(len(start), init=start, n_init=1, max_iter=passes, tol=0, algorithm="lloyd")
    centers = model.fit(np.array(task.points, float)).cluster_centers_
    return bool(np.allclose(centers, np.array(rounds[-1].centers, float)))


def spell(points: Iterable[Point]) -> str:
    """Points as a student would write them: `(3.5, 0), (7/3, 1)`."""
    spelt = ([_spell(value) for value in point] for point in points)
    return ", ".join(values[0] if len(values) == 1 else f"({', '.join(values)})" for values in spelt)


def _spell(value: Fraction) -> str:
    return str(value) if 10**6 % value.denominator else number(float(value), 6)


def spell_rounds(rounds: list[Round]) -> str:
    """Rounds in the form of an answers file."""
    lines = []
    for step in rounds:
        clusters = [f"    - {spell(cluster) or 'empty'}" for cluster in step.clusters]
        lines += ["- clusters:", *clusters, f"  centers: {spell(step.centers)}"]
    return "\n".join(lines)
