"""Points: their places in any order, and what their colours and sizes say about them."""

from dataclasses import dataclass

import numpy as np

from grader.compare.rules import Difference
from grader.plots.checks.scene import Scene, same_series, with_or_without_incidental
from grader.plots.description import Panel
from grader.plots.marks import Direction, Floats, Points
from grader.plots.words import plain


@dataclass
class Cloud:
    """All the points of a panel. A shade is NaN where no colour map was used."""

    places: Floats
    colors: Floats
    shades: Floats
    sizes: Floats
    markers: Floats
    sized: np.ndarray  # whether the point belongs to a series whose sizes vary
    names: dict[float, str]  # by colour

    @classmethod
    def of(cls, marks: list[Points]) -> "Cloud":
        def joined(columns: list[Floats], defaults: list[float]) -> Floats:
            parts = zip(marks, columns, defaults, strict=True)
            return np.concatenate([c if len(c) else np.full(len(m.x), float(d)) for m, c, d in parts])

        unknown = [np.nan] * len(marks)
        return cls(
            np.concatenate([mark.vertices() for mark in marks]),
            joined([mark.colors for mark in marks], [mark.color for mark in marks]),
            joined([mark.shades for mark in marks], unknown),
            joined([mark.sizes for mark in marks], unknown),
            joined([mark.markers for mark in marks], [0] * len(marks)),
            np.concatenate([np.full(len(mark.x), len(np.unique(mark.sizes)) > 1) for mark in marks]),
            {color: name for mark in marks for color, name in mark.legend or [(mark.color, mark.name)]},
        )

    def shows_a_quantity(self) -> bool:
        """Whether the colours stand for amounts, and not for groups such as clusters."""
        shades = self.shades[np.isfinite(self.shades)]
        distinct = np.unique(shades)
        numbered = len(distinct) and distinct[0] in (-1, 0, 1) and (np.diff(distinct) == 1).all()
        few = len(distinct) <= 20 and (
            2 * len(distinct) <= len(shades) or (numbered and len(distinct) < len(shades))
        )
        return len(distinct) > 2 and not few

    def series(self, by_marker: bool = False) -> list[tuple[str, Floats]]:
        keys = np.column_stack([self.colors, self.markers if by_marker else np.zeros(len(self.colors))])
        for marker in np.unique(keys[:, 1])[:20]:
            marked = keys[:, 1] == marker
            if 1 < len(set(self.colors[marked])) == marked.sum() < len(keys) / 2:
                keys[marked, 0] = -1  # centres are one series, even if each has its cluster's colour
        distinct, which = np.unique(keys, axis=0, return_inverse=True)
        order = np.argsort(which.ravel(), kind="stable")
        groups = np.split(self.places[order], np.cumsum(np.bincount(which.ravel()))[:-1])
        return [(self.names.get(color, ""), rows) for (color, _), rows in zip(distinct, groups, strict=True)]


def same_points(found: list[Points], wanted: list[Points], scene: Scene) -> None:
    ours = Cloud.of(wanted)
    with_or_without_incidental(found, lambda marks: _same_cloud(Cloud.of(marks), ours, scene))


def _same_cloud(theirs: Cloud, ours: Cloud, scene: Scene) -> None:
    pairing = scene.pair(theirs.places, ours.places)
    count = f"expected {len(ours.places):,}, got {len(theirs.places):,}"
    if pairing.extra is not None:
        kind = "there are too many points"
        raise Difference(kind, f"{kind}: {count}, with one at {scene.point(theirs.places[pairing.extra])}")
    if pairing.missing is not None:
        gap = f"none is at {scene.point(ours.places[pairing.missing])}"
        if len(theirs.places) < len(ours.places):
            raise Difference("there are too few points", f"there are too few points: {count}, and {gap}")
        if scene.pair(theirs.places[:, [1, 0, 2]], ours.places):
            raise Difference("the points have x and y the wrong way round")
        raise Difference("the points are in the wrong places", f"the points are in the wrong places: {gap}")
    if ours.shows_a_quantity():
        _same_shades(theirs, ours, pairing.partners)
    else:
        _same_groups(theirs, ours, scene)
    if ours.sized.any():
        _same_sizes(theirs, ours, pairing.partners)


def _same_groups(theirs: Cloud, ours: Cloud, scene: Scene) -> None:
    wanted = ours.series(by_marker=True)
    if len(wanted) == 1 or colors_repeat_an_axis(ours, scene.wanted):
        return
    if len(set(theirs.colors)) == 1 and len(set(ours.colors)) > 1:
        raise Difference("the points all have one colour")
    if _are_clusters([plain(name) for name, _ in wanted if name]):
        wanted = [("", rows) for _, rows in wanted]
    found = theirs.series()
    same_series(
        found if len(found) == len(wanted) else theirs.series(by_marker=True), wanted, scene, "points"
    )


def _are_clusters(names: list[str]) -> bool:
    """Clusters may be numbered in any way."""
    return {"0", "1"} <= set(names) or sum(name.startswith("cluster") for name in names) > 1


def colors_repeat_an_axis(cloud: Cloud, panel: Panel) -> bool:
    """With one colour for each category of a strip plot, the colours say nothing new."""
    groups = [rows for _, rows in cloud.series(by_marker=True)]
    return any(
        panel.axis(direction).names
        and len(groups) == len(set(cloud.places[:, direction]))
        and not any(np.ptp(rows[:, direction]) for rows in groups)
        for direction in Direction
    )


def _lined_up(found: Floats, wanted: Floats, places: Floats) -> tuple[Floats, Floats]:
    """Points that lie on top of each other were paired by chance, so they are paired again by value."""
    return found[np.lexsort([found, *places.T])], wanted[np.lexsort([wanted, *places.T])]


def _same_shades(theirs: Cloud, ours: Cloud, partners: np.ndarray) -> None:
    """Any colour map, either way round, over any range."""
    shaded = np.isfinite(ours.shades)
    colors, shades = theirs.colors[partners][shaded], theirs.shades[partners][shaded]
    if len(set(colors)) == 1:
        raise Difference("the points all have one colour")
    for sign in (1, -1):
        if np.isfinite(shades).all():
            found, wanted = _lined_up(sign * shades, ours.shades[shaded], ours.places[shaded])
            # Numbers that were recovered from colours are known only to a step or two in 256.
            if np.abs(_stretched(found) - _stretched(wanted)).max() <= 0.02:
                return
        else:  # a palette of the student's own, which runs from light to dark
            lightness = (colors // 65536 * 0.3 + colors // 256 % 256 * 0.59 + colors % 256 * 0.11) / 255
            if _rises_with(*_lined_up(sign * lightness, ours.shades[shaded], ours.places[shaded]), 0.006):
                return
    raise Difference("the colours of the points show the wrong values")


def _stretched(values: Floats) -> Floats:
    return (values - values.min()) / np.ptp(values)


def _rises_with(found: Floats, wanted: Floats, slack: float) -> bool:
    """Whether `found` keeps the order of `wanted`, and tells its values apart."""
    order = np.lexsort([found, wanted])
    steps, ties = np.diff(found[order]), np.diff(wanted[order]) == 0
    told_apart = len(set(found)) >= min(len(set(wanted)), 5)
    return bool(told_apart and (steps >= -slack).all() and (steps[ties] <= slack).all())


def _same_sizes(theirs: Cloud, ours: Cloud, partners: np.ndarray) -> None:
    """Libraries scale sizes differently, so only their order is checked."""
    found, wanted = _lined_up(
        theirs.sizes[partners][ours.sized], ours.sizes[ours.sized], ours.places[ours.sized]
    )
    if not _rises_with(found, wanted, 1e-9 * np.abs(found).max()):
        raise Difference("the sizes of the points show the wrong values")
