"""The worked solution of a hand-run: every distance and every sum, as a student would set them out."""

from fractions import Fraction
from math import isqrt, sqrt

from grader.figures import Table
from grader.kinds.kmeans_by_hand import lloyd
from grader.kinds.kmeans_by_hand.lloyd import Point, Round, spell
from grader.text import number


def distances(title: str, points: list[Point], centers: list[Point]) -> Table:
    rows = []
    for point in points:
        nearest = " or ".join(spell([centers[at]]) for at in lloyd.nearest(point, centers))
        rows.append([*(_root(lloyd.squared(point, center)) for center in centers), nearest])
    columns = [*(f"to {spell([center])}" for center in centers), "nearest"]
    return Table(title, rows, columns, index=[spell([point]) for point in points])


def means(title: str, step: Round) -> Table:
    rows = []
    for cluster, center in zip(step.clusters, step.centers, strict=True):
        if cluster:
            total = spell([lloyd.total(cluster)])
            added = " + ".join(spell([point]) for point in cluster)
            rows.append([f"{added} = {total}", f"{total} ÷ {len(cluster)} = {spell([center])}"])
        else:
            rows.append(["no points", f"stays at {spell([center])}"])
    return Table(title, rows, ["sum of the cluster", "new centre"])


def _root(square: Fraction) -> str:
    """Such as `√6.25 = 2.5` or `√(13/9) ≈ 1.2`. The exact square settles any close call."""
    inside, root = spell([(square,)]), Fraction(isqrt(square.numerator), isqrt(square.denominator))
    if "/" in inside:
        inside = f"({inside})"
    if root**2 == square:
        return f"√{inside} = {spell([(root,)])}"
    return f"√{inside} ≈ {number(sqrt(square), 2)}"
