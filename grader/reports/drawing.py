"""Lay out a Scatter in pixels. `templates/figures.html` turns the layout into SVG."""

import math
from collections import defaultdict

from msgspec import Struct

from grader.figures import Scatter, Sketch
from grader.reports import sketches

Point = tuple[float, float]

SIDE = 260  # pixels along the longer axis
MARGIN = 14
DIGIT = 7  # the width of one character of a tick label
MOST_SQUARES = 22
LARGEST = 1e300  # beyond this, the distance between two points may overflow

# Outlines that start from a point's own position. With five colours, 30 clusters all look different.
SHAPES = [
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
    "m0-6l5.5 10h-11z",
    "m-4-4h8v8h-8z",
    "m0-6l6 6-6 6-6-6z",
    "m0 6l5.5-10h-11z",
    "m-2-5.5h4v3.5h3.5v4h-3.5v3.5h-4v-3.5h-3.5v-4h3.5z",
]
COLOURS = 5
CROSS = "m-6-6l12 12m0-12l-12 12"
RING = "m-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0z"


class Stroke(Struct):
    style: str  # CSS classes
    path: str


class Plot(Struct):
    width: int
    height: int
    strokes: list[Stroke]  # back to front
    x_labels: list[tuple[int, int, str]]
    y_labels: list[tuple[int, int, str]]
    equal_axes: bool
    left_out: int  # points and centres that are not finite, or too far away to draw


def plot(figure: Scatter | Sketch) -> Plot | sketches.SketchLayout:
    return _scatter(figure) if isinstance(figure, Scatter) else sketches.lay_out(figure)


def _scatter(figure: Scatter) -> Plot:
    points = {i: point for i, point in enumerate(figure.points) if _finite(point)}
    centers = _near({i: point for i, point in enumerate(figure.centers) if _finite(point)}, points)
    (x_step, columns), (y_step, rows) = _grid(
        [*points.values(), *centers.values()] or [(0, 0)], list(points.values())
    )
    square = SIDE // (max(len(columns), len(rows)) - 1)
    tall = square if x_step == y_step else max(square, SIDE // 2 // (len(rows) - 1))  # a square's height
    x_names = {column: f"{column * x_step:.12g}" for column in columns}
    y_names = {row: f"{row * y_step:.12g}" for row in rows}
    x_room = DIGIT * max(map(len, x_names.values())) + 4
    left = max(DIGIT * max(map(len, y_names.values())) + 10, x_room // 2)
    right, bottom = left + square * (len(columns) - 1), MARGIN + tall * (len(rows) - 1)
    xs = {column: left + square * i for i, column in enumerate(columns)}
    ys = {row: bottom - tall * i for i, row in enumerate(rows)}

    def at(point: Point) -> str:
        x, y = point[0] / x_step - columns[0], point[1] / y_step - rows[0]
        return f"M{left + square * x:.1f} {bottom - tall * y:.1f}"

    paths: defaultdict[str, list[str]] = defaultdict(list)
    for column, x in xs.items():
        paths["grid" if column else "grid zero"].append(f"M{x} {MARGIN}V{bottom}")
    for row, y in ys.items():
        paths["grid" if row else "grid zero"].append(f"M{left} {y}H{right}")
    for i, point in points.items():
        label = figure.labels[i] if i < len(figure.labels) else None
        style = "point" if label is None else f"point c{label % COLOURS}"
        paths[style].append(at(point) + SHAPES[(label or 0) % len(SHAPES)])
    for i, point in centers.items():
        paths["halo"].append(at(point) + CROSS)
        paths[f"center c{i % COLOURS}" if figure.labels else "center"].append(at(point) + CROSS)
    for ringed, among in (figure.ringed, points), (figure.ringed_centers, centers):
        paths["ring"] += [at(among[i]) + RING for i in ringed if i in among]

    return Plot(
        width=right + max(MARGIN, x_room // 2),
        height=bottom + 22,
        strokes=[Stroke(style, "".join(parts)) for style, parts in paths.items() if parts],
        x_labels=[(xs[i], bottom + 16, x_names[i]) for i in _labelled(columns, x_room / square)],
        y_labels=[(left - 6, ys[i] + 4, y_names[i]) for i in _labelled(rows, 16 / tall)],
        equal_axes=x_step == y_step,
        left_out=len(figure.points) + len(figure.centers) - len(points) - len(centers),
    )


def _finite(point: Point) -> bool:
    return abs(point[0]) < LARGEST and abs(point[1]) < LARGEST


def _span(points: list[Point]) -> float:
    return max(max(axis) - min(axis) for axis in zip(*points, strict=True))


def _near(centers: dict[int, Point], points: dict[int, Point]) -> dict[int, Point]:
    """The centres that can be shown without squeezing the points into a corner."""
    data = list(points.values())
    if not data or not (span := _span(data)):
        return centers
    return {i: center for i, center in centers.items() if math.dist(center, data[0]) <= 5 * span}


def _grid(shown: list[Point], points: list[Point]) -> list[tuple[float, range]]:
    """For each axis, the side of a square, and the multiples of it at which lines cross the axis."""
    size = max(abs(value) for point in shown for value in point)
    whole = all(value % 1 == 0 for point in points for value in point)

    def step_for(length: float) -> float:
        least = max(length, size * 1e-10, 1 if whole else 1 / LARGEST)
        power = 10.0 ** math.floor(math.log10(least))
        return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)

    common = step_for((_span(shown) or size or 1) / MOST_SQUARES)
    steps, ends = [], []
    for axis in zip(*shown, strict=True):
        # Equal axes show distances truly. They are given up where they would flatten the points to a line.
        own = step_for((max(axis) - min(axis) or abs(axis[0]) or 1) / 8)
        steps.append(step := own if own * 10 <= common else common)
        ends.append((math.floor(min(axis) / step - 0.5), math.ceil(max(axis) / step + 0.5)))
    shortest = max(high - low for low, high in ends) // 2 if steps[0] == steps[1] else 0
    extras = [max(0, shortest - (high - low) + 1) // 2 for low, high in ends]
    return [
        (step, range(low - extra, high + extra + 1))
        for step, (low, high), extra in zip(steps, ends, extras, strict=True)
    ]


def _labelled(lines: range, squares_per_label: float) -> list[int]:
    every = next((n for n in (1, 2, 5, 10) if n >= squares_per_label), 20)
    return [line for line in lines if line % every == 0] or [lines[0]]
