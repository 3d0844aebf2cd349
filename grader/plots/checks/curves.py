"""Lines, filled areas and violins."""

import numpy as np
from msgspec.structs import replace

from grader.compare.rules import Difference
from grader.plots.checks.scene import Scene, agree, lowest, match_marks
from grader.plots.marks import Area, Direction, Floats, Line, Violin
from grader.plots.words import number, quoted

_MOST_GUIDES = 4  # more parallel strokes than this show data by their lengths, as in a stem plot


def corners(vertices: Floats) -> Floats:
    """A line without the vertices at which it goes straight on."""
    if not np.isfinite(vertices).all():
        return vertices
    vertices = vertices[np.append(True, np.diff(vertices, axis=0).any(axis=1))]
    if len(vertices) < 3:
        return vertices
    steps = np.diff(vertices, axis=0) / np.where(np.ptp(vertices, axis=0), np.ptp(vertices, axis=0), 1)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    if (np.linalg.norm(np.cross(steps, steps[0]), axis=1) <= 1e-7).all():  # straight, in whatever order
        return vertices[np.lexsort(vertices.T[::-1])[[0, -1]]]
    turns = np.linalg.norm(np.diff(steps, axis=0), axis=1) > 1e-9
    return vertices[np.concatenate([[True], turns, [True]])]


def _with_guides_free(found: list[Line], wanted: list[Line]) -> list[Line]:
    """A student may add a sort of line that the reference lacks: a baseline, a diagonal or a rug."""

    def sort(line: Line) -> tuple[bool, bool, Direction | None]:
        bends = corners(line.vertices())
        return line.rug, len(bends) == 2, _level(bends) if len(bends) == 2 else None

    sorts = {sort(line) for line in wanted}
    only_thresholds = all(level is not None for _, _, level in sorts)
    # A line of many points is data, even if it happens to be straight, as a column of years is.
    return [
        replace(line, incidental=True)
        if (len(line.x) == 2 or only_thresholds) and sort(line) not in sorts
        else line
        for line in found
    ]


def same_lines(found: list[Line], wanted: list[Line], scene: Scene) -> None:
    found = _with_guides_free(found, wanted)
    bends = {line: corners(line.vertices()) for line in (*found, *wanted)}
    straight = [line for line in wanted if len(bends[line]) == 2]
    data = [mark for mark in scene.wanted.marks if mark not in straight and len(mark.places(Direction.X))]
    reach = np.concatenate([np.empty(0), *(mark.places(Direction.X) for mark in data)])
    guides = len(straight) <= _MOST_GUIDES and len(straight) < len(scene.wanted.marks)

    def same(theirs: Line, ours: Line) -> bool:
        if theirs.rug != ours.rug:
            return False
        if _same_path(theirs.vertices(), ours.vertices(), scene) or _same_path(
            bends[theirs], bends[ours], scene
        ):
            return True
        if len(bends[theirs]) == len(bends[ours]) == 2 and (guides or ours.endless):
            long_enough = theirs.endless or _covers(bends[theirs], bends[ours], reach, ours.endless)
            return long_enough and _on_one_line(bends[theirs], bends[ours], scene)
        return not len(ours.z) and (
            same_curve(theirs.x, theirs.y, ours.x, ours.y) or _follows(theirs, ours) or _follows(ours, theirs)
        )

    def explain(theirs: Line, ours: Line) -> Difference:
        which = f"the line for {quoted(ours.name)}" if ours.name and wanted[1:] else "a line"
        mine, right = theirs.vertices(), ours.vertices()
        if np.isinf(right).any():
            direction = Direction(int(np.isinf(right[0, 0])))
            where = f"{'xy'[direction]} = {scene.place(direction, right[0, direction])}"
            return Difference("a line is wrong", f"there should be a straight line at {where}")
        if scene.pair(mine, right):
            return Difference("a line joins its points in the wrong order")
        if scene.close(mine[:, [1, 0, 2]], right):
            return Difference("a line has x and y the wrong way round")
        if len(mine) != len(right):
            missing = scene.pair(mine, right).missing
            gap = "" if missing is None else f", and none is at {scene.point(right[missing])}"
            return Difference(
                "a line is wrong", f"{which} should join {len(right):,} points, not {len(mine):,}{gap}"
            )
        first = agree(mine, right, scene.allowed(right)).all(axis=1).argmin()
        detail = f"expected {scene.point(right[first])}, got {scene.point(mine[first])}"
        return Difference("a line is wrong", f"{which} is wrong: {detail}")

    match_marks(sorted(found, key=lowest), sorted(wanted, key=lowest), same, explain)


def _same_path(found: Floats, wanted: Floats, scene: Scene) -> bool:
    return scene.close(found, wanted) or scene.close(found[::-1], wanted)


def _level(ends: Floats) -> Direction | None:
    """The coordinate that is constant along a vertical or horizontal line."""
    return next((d for d in Direction if ends[0, d] == ends[1, d] and np.isfinite(ends[0, d])), None)


def _on_one_line(found: Floats, wanted: Floats, scene: Scene) -> bool:
    if (level := _level(wanted)) is not None:
        return scene.close(found[:, level], wanted[:, level]) and scene.close(found[:, 2], wanted[:, 2])
    share = (wanted[:, :1] - found[0, 0]) / (found[1, 0] - found[0, 0])
    extended = found[0] + share * (found[1] - found[0])
    return bool(agree(extended, wanted, scene.allowed(wanted).max(axis=0)).all())


def _covers(found: Floats, wanted: Floats, reach: Floats, endless: bool) -> bool:
    """A fitted line or a threshold may be of any length, so long as it runs over most of the data."""
    reach = reach[np.isfinite(reach)]
    if _level(wanted) is not None or not len(reach):
        return True
    low, high = reach.min(), reach.max()
    if not endless:
        low, high = max(low, wanted[:, 0].min()), min(high, wanted[:, 0].max())
    return bool(min(high, found[:, 0].max()) - max(low, found[:, 0].min()) >= 0.8 * (high - low) > 0)


def _is_sampled(x: Floats, y: Floats) -> bool:
    """Whether this is a smooth function at evenly spaced places, and not a series of measurements."""
    if len(x) < 30 or not (np.isfinite(x).all() and np.isfinite(y).all() and x[1] > x[0]):
        return False
    even = np.allclose(np.diff(x), x[1] - x[0], rtol=1e-6, atol=0)
    return bool(even and np.abs(np.diff(y, 2)).max() <= 0.1 * np.ptp(y))


def same_curve(x: Floats, y: Floats, our_x: Floats, our_y: Floats, cut_anywhere: bool = False) -> bool:
    """One smooth curve, sampled at other places. A density may stop wherever it has died away."""
    if not (_is_sampled(x, y) and _is_sampled(our_x, our_y)):
        return False
    low, high = max(x[0], our_x[0]), min(x[-1], our_x[-1])
    steps = x[1] - x[0], our_x[1] - our_x[0]
    if np.isclose(steps[0], steps[1], rtol=1e-6, atol=0):  # the same samples, which must agree exactly
        return False
    margin = 1.01 * max(steps)
    for places, heights in (x, y), (our_x, our_y):
        beyond = (places < low - margin) | (places > high + margin)
        if not cut_anywhere and (np.abs(heights[beyond]) > 0.02 * np.abs(our_y).max()).any():
            return False
    # The finer curve is read at the places of the coarser, with the error that joining its points makes.
    (fine_x, fine_y), (coarse_x, coarse_y) = sorted([(x, y), (our_x, our_y)], key=lambda c: c[0][1] - c[0][0])
    shared = (coarse_x >= low) & (coarse_x <= high)
    if shared.sum() < 10:
        return False
    read, given = np.interp(coarse_x[shared], fine_x, fine_y), coarse_y[shared]
    if cut_anywhere:  # each was scaled to its own highest sample
        read = read * given.sum() / read.sum()
    error = np.abs(np.diff(fine_y, 2)).max() / 4 + 1e-6 * np.ptp(our_y)
    return bool((np.abs(read - given) <= error).all())


def _follows(line: Line, curve: Line) -> bool:
    """Whether `line` is the smooth `curve` at uneven places, as a fit is when it is drawn at the data."""
    steps = np.diff(line.x)
    if (
        len(line.x) < 10
        or not _is_sampled(curve.x, curve.y)
        or (steps < 0).any()
        or _is_sampled(line.x, line.y)
    ):
        return False
    same_ends = np.abs(line.x[[0, -1]] - curve.x[[0, -1]]).max() <= 0.05 * np.ptp(curve.x)
    if not same_ends or np.isin(line.x, curve.x).all():  # that would be a series with rows left out
        return False
    inside = (line.x >= curve.x[0]) & (line.x <= curve.x[-1])
    error = np.abs(np.diff(curve.y, 2)).max() / 4 + 1e-6 * np.ptp(curve.y)
    on_it = np.abs(np.interp(line.x, curve.x, curve.y) - line.y)[inside] <= error
    return bool(inside.sum() >= 10 and on_it.all() and steps.max() <= np.ptp(curve.x) / 3)


def same_areas(found: list[Area], wanted: list[Area], scene: Scene) -> None:
    def rows(area: Area) -> Floats:
        return np.column_stack([area.at, area.low, area.high])

    def same(theirs: Area, ours: Area) -> bool:
        if theirs.along != ours.along:
            return False
        if ours.random:
            return scene.close(theirs.at, ours.at) and roughly(rows(theirs)[:, 1:], rows(ours)[:, 1:])
        if _same_path(rows(theirs), rows(ours), scene):
            return True
        edges = (theirs.low, ours.low), (theirs.high, ours.high)
        level = [not np.ptp(a) and not np.ptp(b) and scene.close(a[:1], b[:1]) for a, b in edges]
        curved = [same_curve(theirs.at, a, ours.at, b) for a, b in edges]
        if all(level):
            return scene.close(np.sort(theirs.at)[[0, -1]], np.sort(ours.at)[[0, -1]])
        return all(a or b for a, b in zip(level, curved, strict=True))

    def explain(theirs: Area, ours: Area) -> Difference:
        kind, missing = "a filled area is wrong", scene.pair(rows(theirs), rows(ours)).missing
        if missing is None:
            return Difference(kind)
        span = f"from {number(ours.low[missing])} to {number(ours.high[missing])}"
        return Difference(
            kind, f"{kind}: at {scene.place(ours.along, ours.at[missing])} it should run {span}"
        )

    match_marks(found, wanted, same, explain)


def roughly(found: Floats, wanted: Floats) -> bool:
    """Rows of the two ends of bootstrapped intervals."""
    return bool((np.abs(found - wanted) <= 0.35 * np.ptp(wanted, axis=1, keepdims=True) + 1e-9).all())


def same_violins(found: list[Violin], wanted: list[Violin], scene: Scene) -> None:
    def same(theirs: Violin, ours: Violin) -> bool:
        return scene.close(theirs.at, ours.at) and (
            (scene.close(theirs.values, ours.values) and scene.close(theirs.density, ours.density))
            or same_curve(theirs.values, theirs.density, ours.values, ours.density, cut_anywhere=True)
        )

    def explain(_: Violin, ours: Violin) -> Difference:
        place = scene.place(ours.along, ours.at[0])
        return Difference("a violin has the wrong shape", f"the violin at {place} has the wrong shape")

    match_marks(found, wanted, same, explain)
