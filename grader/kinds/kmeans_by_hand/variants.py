"""Points for one student that are easy to work with by hand, and as hard as everyone else's.

A change to what this module draws or accepts changes the quizzes that are already on paper.
"""

from fractions import Fraction
from functools import lru_cache
from math import sqrt
from typing import Annotated

from msgspec import Meta

from grader.kinds.kmeans_by_hand.lloyd import Point, manhattan
from grader.kinds.quiz import Dice
from grader.specs import Section

# Lengths are counted in twelfths, so that halves, thirds and quarters are whole numbers.
UNIT = 12
# The nearest centre wins by a fifth, so that centres rounded to one decimal give the same clusters.
MARGIN = UNIT / 5

Spot = tuple[int, int]


class Recipe(Section, frozen=True):  # type: ignore[misc]  # hashable, for the cache
    points: Annotated[int, Meta(ge=5, le=12)] = 6
    clusters: Annotated[int, Meta(ge=2, le=3)] = 2
    rounds: Annotated[int, Meta(ge=1, le=4, description="Without the round that changes nothing.")] = 2
    largest: Annotated[int, Meta(ge=5, le=20, description="Coordinates run from 0 to this.")] = 9

    def __post_init__(self) -> None:
        if self.points <= 2 * self.clusters:
            raise ValueError(f"{self.clusters} clusters need {2 * self.clusters + 1} points or more.")


@lru_cache(maxsize=10_000)
def draw(recipe: Recipe, seed: str, tries: int = 2_000_000) -> tuple[list[Point], list[Point]]:
    """The points and the starting centres, which are some of them. Raises LookupError if none suit."""
    dice, side = Dice(seed), recipe.largest + 1
    for _ in range(tries):
        spots = [(dice.below(side) * UNIT, dice.below(side) * UNIT) for _ in range(recipe.points)]
        start = spots[: recipe.clusters]
        if len(set(spots)) == len(spots) and _suits(spots, start, recipe.rounds):
            return _exact(sorted(spots)), _exact(start)
    raise LookupError("no points suit this recipe")


def _suits(spots: list[Spot], centers: list[Spot], rounds: int) -> bool:
    """Whether the run takes exactly `rounds` rounds, with clear choices and simple means throughout."""
    labels = _clear_labels(spots, centers)
    if not labels or not _catches_manhattan(spots, centers, labels):
        return False
    for done in range(1, rounds + 1):
        moved = _simple_means(spots, labels, len(centers))
        if not moved or (done == 1 and set(moved) & set(centers)):
            return False
        previous, labels = labels, _clear_labels(spots, moved)
        if not labels or (labels == previous) != (done == rounds):
            return False
    return True


def _clear_labels(spots: list[Spot], centers: list[Spot]) -> list[int]:
    """Each point's nearest centre, or nothing if any choice is close."""
    labels = []
    for x, y in spots:
        distances = [sqrt((x - a) ** 2 + (y - b) ** 2) for a, b in centers]
        best, second = sorted(distances)[:2]
        if second - best < MARGIN:
            return []
        labels.append(distances.index(best))
    return labels


def _catches_manhattan(spots: list[Spot], centers: list[Spot], labels: list[int]) -> bool:
    return any(
        manhattan(spot, center) < manhattan(spot, centers[label])
        for spot, label in zip(spots, labels, strict=True)
        for center in centers
    )


def _simple_means(spots: list[Spot], labels: list[int], count: int) -> list[Spot]:
    """The new centres, or nothing if a cluster has under two points or an awkward mean."""
    means = []
    for cluster in range(count):
        members = [spot for spot, label in zip(spots, labels, strict=True) if label == cluster]
        x, y, size = sum(x for x, _ in members), sum(y for _, y in members), len(members)
        if size < 2 or x % size or y % size:
            return []
        means.append((x // size, y // size))
    return means


def _exact(spots: list[Spot]) -> list[Point]:
    return [(Fraction(x, UNIT), Fraction(y, UNIT)) for x, y in spots]
