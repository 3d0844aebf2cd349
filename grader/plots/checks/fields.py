"""Images, heat maps, contours, hexagonal bins, surfaces, arrows, shapes and notes."""

from collections.abc import Sequence

import numpy as np

from grader.compare.rules import Difference
from grader.plots.checks.scene import Scene, agree, lowest, match_marks
from grader.plots.marks import Arrows, Contours, Direction, Floats, Image, Note, Planar, Shape
from grader.plots.words import number, plain, quoted


def same_images(found: list[Image], wanted: list[Image], scene: Scene) -> None:
    def difference(theirs: Image, ours: Image) -> Difference | None:
        return _image_difference(theirs, ours, scene)

    match_marks(
        found, wanted, lambda *pair: not difference(*pair), lambda *pair: difference(*pair) or Difference("")
    )


def _image_difference(theirs: Image, ours: Image, scene: Scene) -> Difference | None:
    """A picture is compared by its colours, however they were made, and a heat map by its numbers."""
    noun = "the heat map" if ours.numbers.size else "the image"
    size, our_size = theirs.pixels.shape[:2], ours.pixels.shape[:2]
    if size != our_size:
        kind = f"{noun} is transposed" if size[::-1] == our_size else f"{noun} has the wrong size"
        return Difference(
            kind, f"{kind}: expected {our_size[0]} by {our_size[1]}, got {size[0]} by {size[1]}"
        )
    # The student's rows and columns, in the order in which the reference shows those places.
    rows, columns = (
        np.argsort(a)[np.argsort(np.argsort(b))] for a, b in ((theirs.y, ours.y), (theirs.x, ours.x))
    )
    if not (scene.close(theirs.y[rows], ours.y) and scene.close(theirs.x[columns], ours.x)):
        return Difference(f"{noun} covers the wrong range")
    if ours.numbers.size and not theirs.numbers.size:
        return Difference("the heat map was given colours, not the numbers behind them")
    if ours.numbers.size:
        found, wanted = theirs.numbers[rows][:, columns], ours.numbers
        if _are_counts(found) and _are_counts(wanted) and not (found == 0).any() & (wanted == 0).any():
            found, wanted = np.nan_to_num(found), np.nan_to_num(wanted)  # empty bins may be left blank
        allowed = scene.allowed(wanted.ravel()).reshape(wanted.shape)
    else:
        found, wanted = theirs.pixels[rows][:, columns].astype(np.int16), ours.pixels.astype(np.int16)
        allowed = np.array(1)  # floats may have been rounded or cut to make bytes
    right = agree(found, wanted, allowed).reshape(*size, -1).all(axis=2)
    if right.all():
        return None
    for how, turned in ("transposed", found.swapaxes(0, 1)), ("upside down", found[::-1]):
        if turned.shape == wanted.shape and agree(turned, wanted, allowed).all():
            return Difference(f"{noun} is {how}")
    row, column = np.unravel_index(right.argmin(), right.shape)
    expected, got = (_cell(cells[row, column]) for cells in (wanted, found))
    kind = f"{noun} has the wrong {'values' if ours.numbers.size else 'colours'}"
    return Difference(kind, f"{kind}: in row {row}, column {column}, expected {expected}, got {got}")


def _are_counts(numbers: Floats) -> bool:
    return bool((np.nan_to_num(numbers) % 1 == 0).all())


def _cell(cell: Floats) -> str:
    return (
        f"RGB {tuple(cell.tolist())}" if cell.ndim else "a blank" if np.isnan(cell) else number(float(cell))
    )


def same_contours(found: list[Contours], wanted: list[Contours], scene: Scene) -> None:
    def same(theirs: Contours, ours: Contours) -> bool:
        # One line is a boundary, which a probability and a score can both give.
        used = 2 if len(set(ours.z)) == 1 else 3
        return theirs.filled == ours.filled and bool(
            (not ours.levels_matter and len(ours.probe) and scene.pair(theirs.probe, ours.probe))
            or scene.pair(theirs.vertices()[:, :used], ours.vertices()[:, :used])
        )

    def explain(theirs: Contours, ours: Contours) -> Difference:
        if theirs.filled != ours.filled:
            return Difference(f"the contours should be {'filled' if ours.filled else 'lines'}")
        if scene.pair(theirs.probe, ours.probe):
            return Difference("the contours are at the wrong levels")
        return Difference("the contours show the wrong values")

    match_marks(found, wanted, same, explain)


def same_vertices(found: Sequence[Planar], wanted: Sequence[Planar], scene: Scene) -> None:
    """Hexagonal bins, surfaces and arrows, in any order."""
    columns = 6 if isinstance(wanted[0], Arrows) else 3
    theirs, ours = (
        np.concatenate([m.vertices().reshape(-1, columns) for m in marks]) for marks in (found, wanted)
    )
    if not (pairing := scene.pair(theirs, ours)):
        kind = f"the {wanted[0].noun} are wrong"
        row = theirs[pairing.extra] if pairing.missing is None else ours[pairing.missing]
        raise Difference(kind, f"{kind}, first at {scene.point(row)}")


def same_shapes(found: list[Shape], wanted: list[Shape], scene: Scene) -> None:
    outlines = {shape: np.unique(shape.vertices(), axis=0) for shape in (*found, *wanted)}

    def same(theirs: Shape, ours: Shape) -> bool:
        return len(outlines[theirs]) == len(outlines[ours]) and bool(
            scene.pair(outlines[theirs], outlines[ours])
        )

    def explain(_: Shape, ours: Shape) -> Difference:
        return Difference(
            "a shape is wrong", f"the shape with a corner at {scene.point(outlines[ours][0])} is wrong"
        )

    match_marks(sorted(found, key=lowest), sorted(wanted, key=lowest), same, explain)


def same_notes(found: list[Note], wanted: list[Note], scene: Scene) -> None:
    """A note may be nudged, so long as it stays nearer to its own place than to that of any other."""
    anchors = np.array([note.vertices()[0, :2] for note in wanted])
    units = np.array([np.ptp(p) if len(p := scene.wanted.places(d)) > 1 else 1 for d in Direction])

    def is_in_place(theirs: Note, position: int) -> bool:
        distances = np.hypot(*((anchors - theirs.vertices()[0, :2]) / units).T)
        return not (distances < distances[position] - 0.05).any()

    left = list(found)
    for position, note in enumerate(wanted):
        alike = [other for other in left if plain(other.text) == plain(note.text)]
        placed = [other for other in alike if is_in_place(other, position)]
        if not placed:
            kind = "a note is in the wrong place" if alike else "a note is missing"
            raise Difference(kind, f"{kind}: {quoted(note.text)}")
        left.remove(placed[0])
