"""Each kind of mark as lines, fills and dots, still in data coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from grader.figures import Ink
from grader.plots import marks
from grader.plots.checks.points import Cloud
from grader.plots.description import Panel
from grader.plots.marks import Direction, Floats, Mark

# These can be told apart on a light page and on a dark one.
PALETTE = (0x2B7BC4, 0xE07B1A, 0x2C9F5B, 0xD6494A, 0x956CC4, 0xA0705E, 0xDB6FB8, 0x8A8F98, 0xA8A521, 0x1FAFBF)
GREY = 0x7C8594
_RAMP = np.array([(68, 30, 120), (59, 82, 139), (33, 145, 140), (94, 201, 98), (240, 215, 35)])
_MOST_DOTS, _MOST_MARKS, _MOST_BARS = 1500, 300, 500


@dataclass
class Stroke:
    ink: Ink
    color: int
    vertices: Floats  # rows of x, y and perhaps z
    weight: int = 0


def ramp(values: Floats, among: Floats, steps: int = 255) -> np.ndarray:
    """RGB on our own colour map. What is not a number is grey."""
    known = among[np.isfinite(among)]
    low, spread = (known.min(), np.ptp(known) or 1) if len(known) else (0, 1)
    share = np.round((values - low) / spread * steps) / steps
    channels = [np.interp(share, np.linspace(0, 1, len(_RAMP)), channel) for channel in _RAMP.T]
    return np.nan_to_num(np.stack(channels, axis=-1), nan=200).astype(np.uint8)


def shades(values: Floats, among: Floats) -> np.ndarray:
    return ramp(values, among, steps=15).astype(int) @ np.array([65536, 256, 1])


class Palette:
    """Our colours for a plot's series. Two plots that share it give one name one colour."""

    def __init__(self) -> None:
        self.by_name: dict[str, int] = {}
        self.start()

    def start(self) -> None:
        self.by_color: dict[float, int] = {}
        self.legend: dict[str, int] = {}

    def __call__(self, color: float, name: str = "") -> int:
        if color not in self.by_color:
            unused = (each for each in PALETTE if each not in self.by_color.values())
            known = self.by_name.get(name)
            self.by_color[color] = (
                known if known and known not in self.by_color.values() else next(unused, GREY)
            )
        if name:
            self.by_name.setdefault(name, self.by_color[color])
            self.legend.setdefault(name, self.by_color[color])
        return self.by_color[color]


def strokes_of(panel: Panel, palette: Palette) -> Iterator[Stroke]:
    levels = np.concatenate([np.empty(0), *(shape.z[:1] for shape in panel.all(marks.Shape))])
    over_bars = bool(panel.all(marks.Bars))
    for mark in panel.marks[:_MOST_MARKS]:
        if isinstance(mark, marks.Shape) and len(mark.z):
            yield Stroke(Ink.FILL, int(shades(mark.z[:1], levels)[0]), mark.vertices()[:, :2])
        elif isinstance(mark, marks.Line) and over_bars:  # matplotlib often gives both one colour
            yield from _planar(replace(mark, color=0xFFFFFF - mark.color), palette)
        elif isinstance(mark, marks.Upright):
            for stroke in _upright(mark, palette, *_room(mark, panel)):
                stroke.vertices = stroke.vertices[:, ::-1] if mark.along == Direction.Y else stroke.vertices
                yield stroke
        else:
            yield from _planar(mark, palette)
    if points := panel.all(marks.Points):
        yield from _points(Cloud.of(points), palette)


def _sample(count: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def _dots(places: Floats, colors: np.ndarray, weights: np.ndarray) -> Iterator[Stroke]:
    for color, weight in dict.fromkeys(zip(colors.tolist(), weights.tolist(), strict=True)):
        yield Stroke(Ink.DOTS, color, places[(colors == color) & (weights == weight)], weight)


def _points(cloud: Cloud, palette: Palette) -> Iterator[Stroke]:
    shown = _sample(len(cloud.places), _MOST_DOTS)
    if cloud.shows_a_quantity():
        colors = shades(cloud.shades[shown], cloud.shades)
    else:
        colors = np.array(
            [palette(color, cloud.names.get(color, "")) for color in np.nan_to_num(cloud.colors[shown])]
        )
    weights = np.full(len(shown), 6 if len(shown) < 150 else 4)
    if cloud.sized.any():
        weights = np.nan_to_num(3 + 11 * np.sqrt(cloud.sizes[shown] / cloud.sizes[cloud.sized].max()), nan=5)
    yield from _dots(cloud.places[shown], colors, weights.clip(3, 14).astype(int))


def _planar(mark: Mark, palette: Palette) -> Iterator[Stroke]:
    match mark:
        case marks.Line():
            vertices = mark.vertices()[_sample(len(mark.x), 1000)]
            yield Stroke(Ink.LINE, palette(mark.color, mark.name), vertices)
        case marks.Shape():
            yield Stroke(Ink.FILL, palette(mark.color, mark.name), mark.vertices()[_sample(len(mark.x), 200)])
        case marks.Cells() | marks.Surface():
            shown = _sample(len(mark.x), _MOST_DOTS)
            places = mark.vertices()[shown]
            yield from _dots(
                places, shades(places[:, 2], mark.z), np.full(len(shown), 8 if len(shown) < 300 else 5)
            )
        case marks.Contours():
            for part in np.split(mark.vertices(), mark.starts[1:])[:_MOST_MARKS]:
                if len(part):
                    yield Stroke(
                        Ink.LINE, int(shades(part[:1, 2], mark.z)[0]), part[_sample(len(part), 200)], 1
                    )
        case marks.Arrows():
            arrows = mark.vertices().reshape(-1, 2, 3)
            arrows = arrows[_sample(len(arrows), _MOST_MARKS)]
            yield from (Stroke(Ink.LINE, PALETTE[0], arrow, 1) for arrow in arrows)
            yield Stroke(Ink.DOTS, PALETTE[0], arrows[:, 1], 4)
        case marks.Pie():
            ends = 2 * np.pi * np.append(0, np.cumsum(np.nan_to_num(mark.shares[:50]).clip(0, 1)))
            for position, label in enumerate(mark.labels[:50]):
                angles = np.linspace(ends[position], ends[position + 1], 40)
                color = palette(-1 - position, label)
                palette.legend.pop(label, None)
                palette.legend[f"{label or position + 1}: {mark.shares[position]:.1%}"] = color
                yield Stroke(
                    Ink.FILL, color, np.vstack([(0, 0), np.column_stack([np.sin(angles), np.cos(angles)])])
                )


def _rectangle(left: float, right: float, low: float, high: float) -> Floats:
    return np.array([(left, low), (left, high), (right, high), (right, low)])


def _room(mark: marks.Upright, panel: Panel) -> tuple[float, float]:
    """The middle and half width of a box or a violin, which shares its place with its group."""
    if not isinstance(mark, (marks.Box, marks.Violin)):
        return 0, 0
    group = [other for other in panel.all(type(mark)) if other.at[0] == mark.at[0]] or [mark]
    half = 0.4 / len(group)
    return mark.at[0] - 0.4 + half * (2 * group.index(mark) + 1), half * 0.9


def _upright(mark: marks.Upright, palette: Palette, at: float, half: float) -> Iterator[Stroke]:
    """As if it stood on the x axis."""
    color = GREY if isinstance(mark, marks.ErrorBars) else palette(mark.color, mark.name)
    match mark:
        case marks.Bars():
            for n in _sample(len(mark.at), _MOST_BARS):
                at, half = mark.at[n] + mark.shift[n], mark.width[n] / 2
                yield Stroke(Ink.FILL, color, _rectangle(at - half, at + half, mark.low[n], mark.high[n]))
        case marks.ErrorBars():
            for n in _sample(len(mark.at), _MOST_BARS):
                yield Stroke(
                    Ink.LINE, color, np.array([(mark.at[n], mark.low[n]), (mark.at[n], mark.high[n])]), 3
                )
        case marks.Area():
            shown = _sample(len(mark.at), 400)
            top, bottom = (np.column_stack([mark.at, edge])[shown] for edge in (mark.high, mark.low))
            yield Stroke(Ink.FILL, color, np.vstack([top, bottom[::-1]]))
        case marks.Violin():
            shown = _sample(len(mark.values), 100)
            right, left = (
                np.column_stack([at + side * mark.density, mark.values])[shown] for side in (half, -half)
            )
            yield Stroke(Ink.FILL, color, np.vstack([right, left[::-1]]))
        case marks.Box():
            lowest, lower, median, upper, highest = mark.summary
            yield Stroke(Ink.FILL, color, _rectangle(at - half, at + half, lower, upper))
            for ends in (
                ((at, lowest), (at, lower)),
                ((at, upper), (at, highest)),
                ((at - half, median), (at + half, median)),
            ):
                yield Stroke(Ink.LINE, color, np.array(ends))
            outliers = mark.outliers[_sample(len(mark.outliers), 100)]
            yield Stroke(Ink.DOTS, color, np.column_stack([np.full(len(outliers), at), outliers]), 4)
