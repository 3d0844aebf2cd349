"""What a plot problem checks, in words for its author."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.plots import marks
from grader.plots.charts.checks import stated
from grader.plots.checks.panels import CHECKS, essentials
from grader.plots.checks.places import names_are_needed, places_of
from grader.plots.checks.points import Cloud, colors_repeat_an_axis
from grader.plots.checks.scene import own
from grader.plots.checks.statistics import Arrangement, are_named_groups, arrangement
from grader.plots.comparing import layout
from grader.plots.description import Drawing, Layer, Panel
from grader.plots.marks import Direction, Mark
from grader.plots.words import quoted
from grader.text import plural, shorten


def summary(drawing: Drawing) -> list[str]:
    if drawing.layers is not None:
        lines = [f"checks an Altair chart with {_listed(list(_of_layer(layer)))}" for layer in drawing.layers]
        return [*lines, "colour schemes, sizes, and settings that the reference does not state are free"]
    panels = [replace(panel, marks=own(essentials(panel))) for panel in drawing.panels]
    free = "style, axis limits, the legend's words, and marks or labels not named here are free"
    if len(panels) == 1:
        return [f"checks {_listed(list(_of_panel(panels[0])))}", free]
    arranged = f"in {layout(panels)}" if len({panel.figure for panel in panels}) == 1 else "in order"
    if len({panel.facet for panel in panels} - {""}) == len(panels) and not drawing.facets_in_order:
        arranged += ", which may trade places if their titles name their groups"
    each = [f"in plot {n}, checks {_listed(list(_of_panel(panel)))}" for n, panel in enumerate(panels, 1)]
    return [f"checks {len(panels)} plots, {arranged}", *each, free]


def _listed(parts: list[str]) -> str:
    return "; ".join(parts)


def _of_panel(panel: Panel) -> Iterator[str]:
    yield from (_of_marks(panel, kind) for kind in CHECKS if panel.all(kind))
    if panel.projection != "rectilinear":
        yield f"{panel.projection} axes"
    for direction in Direction:
        name, axis, places = "xy"[direction], panel.axis(direction), places_of(panel, direction)
        if names_are_needed(panel, direction):
            order = f", in {'this' if axis.order_matters else 'any'} order" if places.slots else ""
            yield f"the names on the {name} axis{order}"
        elif places.named and places.slots:
            yield f"any names that are given on the {name} axis" + (
                ", and their order" if axis.order_matters else ""
            )
        elif axis.inverted and not places.slots:
            yield f"that the {name} axis is reversed"
    for name, axis in zip("xyz", (panel.x, panel.y, panel.z), strict=True):
        if axis.scale != "linear":
            yield f"a {axis.scale} scale for {name}"
        yield from (f"the {name} label {quoted(text)}" for text in axis.labels)
    yield from (f"the title {quoted(text)}" for text in panel.titles)


def _of_marks(panel: Panel, kind: type[Mark]) -> str:
    count = len(panel.all(kind))
    match kind:
        case marks.Points:
            cloud = Cloud.of(panel.all(marks.Points))
            groups = len(cloud.series(by_marker=True))
            parts = [f"the places of {plural(len(cloud.places), 'point')}"]
            if cloud.shows_a_quantity():
                parts.append("the values that their colours show")
            elif groups > 1 and not colors_repeat_an_axis(cloud, panel):
                parts.append(f"how colours or markers sort them into {groups} groups")
            return ", and ".join([*parts, "the order of their sizes"] if cloud.sized.any() else parts)
        case marks.Bars:
            series = panel.all(marks.Bars)
            bars = plural(
                sum(len(bars.at) for bars in series), "horizontal bar" if series[0].along else "bar"
            )
            how = arrangement(series)
            if how is not Arrangement.SINGLE:
                return f"the places and lengths of {bars}, {how.value}"
            return f"the places and lengths of {bars}" + (
                ", and how colours group them" if are_named_groups(series) else ""
            )
        case marks.ErrorBars | marks.Area:
            ranges = [*panel.all(marks.ErrorBars)] if kind is marks.ErrorBars else [*panel.all(marks.Area)]
            what = (
                "the ends of the error bars"
                if kind is marks.ErrorBars
                else f"the edges of {plural(count, 'filled area')}"
            )
            return what + (" (roughly, since they are bootstrapped)" if ranges[0].random else "")
        case marks.Line:
            return f"the course of {plural(count, 'line')}"
        case marks.Box:
            return f"the quartiles, whiskers and outliers of {plural(count, 'box plot')}"
        case marks.Violin:
            return f"the shape of {plural(count, 'violin')}"
        case marks.Pie:
            named = any(any(pie.labels) for pie in panel.all(marks.Pie))
            return f"the {'names and shares' if named else 'shares'} of the pie's slices"
        case marks.Image:
            image = panel.all(marks.Image)[0]
            size = f"{len(image.y)} by {len(image.x)}"
            return (
                f"the numbers in a heat map of {size}"
                if image.numbers.size
                else f"the pixels of an image of {size}"
            )
        case marks.Contours:
            levels = "these" if panel.all(marks.Contours)[0].levels_matter else "any"
            return f"the values behind the contours, on this grid and at {levels} levels"
        case marks.Note:
            return "the notes " + shorten(", ".join(quoted(note.text) for note in panel.all(marks.Note)), 100)
    return f"the {kind.noun}"


def _of_layer(layer: Layer) -> Iterator[str]:
    yield f"mark_{layer.mark}"
    for name, channel in layer.channels.items():
        shown = (
            f"{channel.aggregate or channel.time_unit}({channel.field})"
            if channel.aggregate or channel.time_unit
            else channel.field
        )
        details = [channel.type.value] if channel.type else []
        details += ["binned"] if channel.binned else []
        details += [f"{key} = {shorten(value, 40)}" for key, value in stated(channel.settings).items()]
        yield f"{name}: {shown} ({', '.join(details)})"
    yield from (f"{key} = {shorten(value, 60)}" for key, value in layer.settings.items())
    yield from (f"the title {quoted(text)}" for text in layer.titles)
    yield from (f"{quoted(field)} in the tooltip" for field in layer.tooltips)
    yield from (f"a selection of type {kind}" for kind in layer.selections)
    if layer.columns:
        yield f"{plural(len(next(iter(layer.columns.values()))), 'row')} of data"
