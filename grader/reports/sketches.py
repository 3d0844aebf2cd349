"""Lay out a Sketch in pixels. `templates/figures.html` turns the layout into SVG."""

from msgspec import Struct

from grader.figures import SPAN, Ink, Sketch, Trace

WIDTH, HEIGHT = 300, 190  # of the whole figure, which fits a phone, and of its frame
LETTER, LINE = 7, 16  # the room that a character and a line of text take


class Path(Struct):
    ink: Ink
    color: str
    weight: int
    outline: str


class Words(Struct):
    x: int
    y: int
    text: str
    anchor: str = "middle"
    turn: int = 0  # degrees


class SketchLayout(Struct):
    width: int
    height: int
    frame: str
    grid: str
    paths: list[Path]
    image: tuple[int, int, int, int]  # x, y, width, height
    words: list[Words]
    legend: list[tuple[str, str]]


def lay_out(sketch: Sketch) -> SketchLayout:
    top = 8 + (LINE if sketch.heading else 0)
    left = (
        12
        + LETTER * max((len(text) for _, text in sketch.y_ticks), default=0)
        + (LINE if sketch.y_label else 0)
    )
    longest = LETTER * max((len(text) for _, text in sketch.x_ticks), default=0)
    places = sorted(at for at, _ in sketch.x_ticks)
    apart = min((b - a for a, b in zip(places, places[1:], strict=False)), default=SPAN) / SPAN
    right, bottom = WIDTH - 14, top + HEIGHT
    if sketch.round:
        left, right = (WIDTH - HEIGHT) // 2, (WIDTH + HEIGHT) // 2
    upright = longest + 6 > apart * (right - left)  # the labels would run into each other

    def x(at: int) -> int:
        return round(left + at * (right - left) / SPAN)

    def y(at: int) -> int:
        return round(top + at * HEIGHT / SPAN)

    def centred(at: int, text: str) -> int:
        half = LETTER * len(text) // 2
        return max(half, min(at, WIDTH - half))

    words = [Words(left - 6, y(at) + 4, text, "end") for at, text in sketch.y_ticks]
    words += [
        Words(x(at) + 4, bottom + 6, text, "end", -90)
        if upright
        else Words(centred(x(at), text), bottom + LINE, text)
        for at, text in sketch.x_ticks
    ]
    words += [Words(centred(x(across), text), y(down) + 4, text) for across, down, text in sketch.notes]
    height = bottom + (longest + 8 if upright else LINE + 6) + (LINE if sketch.x_label else 0)
    words += [
        Words(centred((left + right) // 2, sketch.heading), LINE - 2, sketch.heading),
        Words(centred((left + right) // 2, sketch.x_label), height - 5, sketch.x_label),
        Words(12, top + HEIGHT // 2, sketch.y_label[:30], turn=-90),
    ]

    def outline(trace: Trace, path: list[int]) -> str:
        steps = [
            f"{left + a * (right - left) / SPAN:.1f} {top + b * HEIGHT / SPAN:.1f}"
            for a, b in zip(path[::2], path[1::2], strict=True)
        ]
        if trace.ink is Ink.DOTS:
            return "".join(f"M{step}h0" for step in steps)
        return f"M{' '.join(steps)}{'z' if trace.ink is Ink.FILL else ''}"

    paths = [
        Path(
            trace.ink,
            _color(trace.color),
            trace.weight or (1 if trace.ink is Ink.FILL else 2),
            "".join(outline(trace, path) for path in trace.paths),
        )
        for trace in sketch.traces
    ]
    grid = [f"M{left} {y(at)}H{right}" for at, _ in sketch.y_ticks] + [
        f"M{x(at)} {top}V{bottom}" for at, _ in sketch.x_ticks
    ]
    image_left, image_top, image_right, image_bottom = sketch.png_box
    return SketchLayout(
        width=WIDTH,
        height=height,
        frame="" if sketch.round else f"M{left} {top}V{bottom}H{right}V{top}z",
        grid="".join(grid),
        paths=paths,
        image=(x(image_left), y(image_top), x(image_right) - x(image_left), y(image_bottom) - y(image_top)),
        words=[each for each in words if each.text],
        legend=[(_color(code), name) for code, name in sketch.legend],
    )


def _color(code: int) -> str:
    return f"#{code:06x}"
