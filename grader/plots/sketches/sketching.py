"""The right plot and the student's, as figures to show side by side."""

from itertools import zip_longest

import numpy as np
from msgspec.structs import replace

from grader.figures import Figure, Ink, Picture, Sketch, Trace
from grader.plots.charts.panels import is_exact, panels_of
from grader.plots.description import Drawing, Panel
from grader.plots.marks import Floats, Image, Note, Pie
from grader.plots.sketches.pictures import as_png
from grader.plots.sketches.scales import Scale
from grader.plots.sketches.strokes import GREY, Palette, Stroke, ramp, strokes_of
from grader.text import shorten

_MOST_PANELS, _MOST_NUMBERS = 6, 20_000


def side_by_side(wanted: Drawing, found: Drawing) -> list[Figure]:
    figures: list[Figure] = []
    with np.errstate(all="ignore"):
        pairs = list(zip_longest(_panels(wanted), _panels(found)))[:_MOST_PANELS]
        for number, pair in enumerate(pairs, 1):
            palette = Palette()
            pair = pair[0], _without_by_products(*pair)
            for title, panel, drawing in zip(("Expected", "Yours"), pair, (wanted, found), strict=True):
                rough = not all(map(is_exact, drawing.layers or []))
                figures.append(
                    _figure(title + (f", plot {number}" if pairs[1:] else ""), panel, palette, rough)
                )
    return figures


def _panels(drawing: Drawing) -> list[Panel]:
    return drawing.panels if drawing.layers is None else panels_of(drawing.layers[:20])


def _without_by_products(wanted: Panel | None, found: Panel | None) -> Panel | None:
    """Seaborn's unasked bands, say, would look like a fault beside a reference that is shown without them."""
    if wanted is None or found is None:
        return found
    kinds = {type(mark) for mark in wanted.marks}
    return replace(
        found, marks=[m for m in found.marks if not m.incidental or type(m) in kinds] or found.marks
    )


def _figure(title: str, panel: Panel | None, palette: Palette, rough: bool) -> Figure:
    if panel is None:
        return Sketch(title, caption="Nothing was drawn here.")
    if len(panel.marks) == 1 and isinstance(image := panel.marks[0], Image) and not image.numbers.size:
        return Picture(title, as_png(image.pixels))
    palette.start()
    strokes = list(strokes_of(panel, palette))
    remarks = ["A rough drawing, without the chart's transforms."] if rough else []
    if panel.projection == "3d":
        strokes, panel = _from_the_side(strokes), Panel(titles=panel.titles)
        remarks.append("x runs to the right, y to the back and z up.")
    elif panel.projection != "rectilinear":
        remarks.append(f"Its {shorten(panel.projection, 20)} axes are drawn straight.")
    if panel.unreadable:
        remarks.append(f"Not shown: {shorten(panel.unreadable[0], 60)}.")
    sketch = _sketch(title, panel, strokes)
    if len(palette.legend) > 1:
        sketch.legend = [(color, shorten(name, 30)) for name, color in palette.legend.items()][:12]
    sketch.caption = " ".join([sketch.caption, *remarks]).strip()
    return sketch


def _sketch(title: str, panel: Panel, strokes: list[Stroke]) -> Sketch:
    image = next(iter(panel.all(Image)), None)
    corners = np.column_stack([_edges(image.x), _edges(image.y)]) if image else np.empty((0, 2))
    notes = [note for note in panel.all(Note) if np.isfinite(note.x[0] + note.y[0])][:30]
    shown = np.concatenate(
        [corners, *(each[:, :2] for each in (*(s.vertices for s in strokes), *(n.vertices() for n in notes)))]
    )
    is_a_pie = bool(panel.all(Pie))
    if is_a_pie:
        shown, panel = np.array([(-1.0, -1), (1, 1)]), Panel(titles=panel.titles)
    margin = 0 if image and not strokes else 0.04
    x, y = (
        Scale.fitting(panel.x, shown[:, 0], False, margin),
        Scale.fitting(panel.y, shown[:, 1], True, margin),
    )
    sketch = Sketch(title, _traces(strokes, x, y), heading=_first(panel.titles), round=is_a_pie)
    if panel.marks:
        sketch.x_ticks, sketch.y_ticks = (
            [(at, shorten(text, 16)) for at, text in scale.ticks()] for scale in (x, y)
        )
        sketch.x_label, sketch.y_label = _first(panel.x.labels), _first(panel.y.labels)
        if len(notes) == len(panel.all(Note)) and not image:
            sketch.notes = [(int(x(note.x)[0]), int(y(note.y)[0]), shorten(note.text, 24)) for note in notes]
    if image:
        (left, right), (top, bottom) = np.sort(x(corners[:, 0])).tolist(), np.sort(y(corners[:, 1])).tolist()
        sketch.png_box = left, top, right, bottom
        sketch.png = as_png(ramp(image.numbers, image.numbers) if image.numbers.size else image.pixels)
        if len(known := image.numbers[np.isfinite(image.numbers)]):
            sketch.caption = f"From {known.min():.4g} (dark) to {known.max():.4g} (yellow)."
    return sketch


def _first(texts: list[str]) -> str:
    return shorten(" ".join(texts[0].split()), 42) if texts else ""


def _edges(middles: Floats) -> Floats:
    half = (middles[-1] - middles[0]) / (len(middles) - 1) / 2 if len(middles) > 1 else 0.5
    return np.array([middles[0] - half, middles[-1] + half])


def _traces(strokes: list[Stroke], x: Scale, y: Scale) -> list[Trace]:
    traces: list[Trace] = []
    room = _MOST_NUMBERS
    for stroke in strokes:
        path = np.column_stack([x(stroke.vertices[:, 0]), y(stroke.vertices[:, 1])]).ravel().tolist()
        if not path or (room := room - len(path)) < 0:
            continue
        style = stroke.ink, stroke.color, stroke.weight
        if not traces or (traces[-1].ink, traces[-1].color, traces[-1].weight) != style:
            traces.append(Trace(stroke.ink, stroke.color, [], stroke.weight))
        traces[-1].paths.append(path)
    return traces


def _from_the_side(strokes: list[Stroke]) -> list[Stroke]:
    """Three dimensions in a unit cube, seen from the front and a little to the right."""
    solid = [stroke for stroke in strokes if stroke.vertices.shape[1] == 3]
    every = np.nan_to_num(np.concatenate([np.empty((0, 3)), *(stroke.vertices for stroke in solid)]))
    if not len(every):
        return []
    low, spread = every.min(axis=0), np.where(np.ptp(every, axis=0), np.ptp(every, axis=0), 1)
    view = np.array([(1, 0), (0.45, 0.35), (0, 1)])
    floor = np.array([(0, 0, 1), (0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 0)])
    seen = [
        Stroke(each.ink, each.color, (each.vertices - low) / spread @ view, each.weight) for each in solid
    ]
    return [Stroke(Ink.LINE, GREY, floor @ view, 1), *seen]
