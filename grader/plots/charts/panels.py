"""A chart's layers as panels of marks: to draw them, and to compare them with a matplotlib reference."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from grader.plots import marks
from grader.plots.charts import tables
from grader.plots.description import Axis, Channel, FieldType, Layer, Panel
from grader.plots.marks import AnyMark, Direction, Floats, nothing

_FACETS = ("row", "column", "facet")
_DRAWN = ("point", "tick", "text", "line", "trail", "bar", "area", "rule", "rect", "arc", "boxplot")
_MOST_FACETS, _MOST_SERIES, _MOST_CELLS = 100, 200, 1_000_000


def is_exact(layer: Layer) -> bool:
    centered = any(tables.setting(channel, "stack") == "center" for channel in layer.channels.values())
    return tables.is_exact(layer) and layer.mark in _DRAWN and not centered


def panels_of(layers: list[Layer]) -> list[Panel]:
    panels: dict[tuple[str, ...], Panel] = {}
    for number, layer in enumerate(layers):
        table = tables.shown(layer)
        facets = [name for name in _FACETS if name in table]
        parts = list(table.groupby(facets)) if facets else [((), table)]
        for values, part in parts[:_MOST_FACETS]:
            key = (layer.place, *map(str, values))
            if key not in panels:
                below = layer.place.startswith("vconcat") or facets == ["row"]
                panels[key] = Panel(titles=[*layer.titles, *key[1:]], row=len(panels) if below else 0)
            _add(panels[key], layer, part, number)
    return list(panels.values())


def _coordinates(layer: Layer, table: pd.DataFrame, name: str, axis: Axis) -> Floats:
    """Also tells `axis` what the channel says about it."""
    if (channel := layer.channels.get(name)) is None:
        return np.zeros(len(table))
    axis.labels = axis.labels or [str(tables.setting(channel, "title") or channel.field or channel.aggregate)]
    if (scale := tables.setting(channel, "scale.type")) in ("log", "symlog", "sqrt", "pow"):
        axis.scale = scale
    axis.dates = channel.type is FieldType.TEMPORAL and channel.time_unit[:4] in ("", "year")
    if table[name].dtype == float:
        axis.inverted = tables.setting(channel, "scale.reverse") is True
        return table[name].to_numpy(float)
    known = [text for _, text in axis.names]
    names = dict.fromkeys([*known, *(tables.categories(layer, name) or map(str, table[name]))])
    axis.names, axis.inverted = [(float(place), text) for place, text in enumerate(names)], name == "y"
    return table[name].map(str).map({text: place for place, text in axis.names}).to_numpy(float)


def _add(panel: Panel, layer: Layer, table: pd.DataFrame, number: int) -> None:
    x, y = (_coordinates(layer, table, "xy"[direction], panel.axis(direction)) for direction in Direction)
    table = table.assign(x=x, y=y)[np.isfinite(x) & np.isfinite(y)]
    if table.empty:
        return
    across, measured = "xy"[_along(layer)], "yx"[_along(layer)]
    if tables.setting(layer.channels.get(measured, Channel()), "stack") == "normalize":
        table[measured] /= table.groupby(across)[measured].transform("sum")
    shaded = "color" in table and table["color"].dtype == float
    if layer.mark == "arc":
        panel.marks += _pie(table)
    elif layer.mark == "rect" and shaded:
        panel.marks += _heat_map(table)
    else:
        series = list(table.groupby("color")) if "color" in table and not shaded else [("", table)]
        tops: dict[float, float] = {}  # of the stack at each place
        for position, (name, part) in enumerate(series[:_MOST_SERIES]):
            offset = (position + 0.5) / len(series) - 0.5
            for mark in _series(layer, part, tops, offset, len(series)):
                mark.color, mark.name = number * _MOST_SERIES + position, str(name)
                panel.marks.append(mark)


def _numbers(table: pd.DataFrame, name: str) -> Floats:
    return table[name].to_numpy(float) if name in table and table[name].dtype == float else nothing()


def _along(layer: Layer) -> Direction:
    def measures(name: str) -> bool:
        channel = layer.channels.get(name)
        return channel is not None and channel.type is FieldType.QUANTITATIVE and not channel.binned

    return Direction(int(measures("x") and not measures("y")))


def _series(
    layer: Layer, table: pd.DataFrame, tops: dict[float, float], offset: float, count: int
) -> Iterator[AnyMark]:
    along = _along(layer)
    across, measured = "xy"[along], "yx"[along]
    table = table.sort_values(across, kind="stable")
    x, y, at, length = (table[name].to_numpy(float) for name in ("x", "y", across, measured))
    if layer.mark in ("line", "trail"):
        yield marks.Line(x=x, y=y)
    elif layer.mark == "rule" and len({"x", "y"} & set(layer.channels)) == 1:
        endless = np.array([-np.inf, np.inf])
        for value in np.unique(x if "x" in layer.channels else y)[:_MOST_SERIES]:
            level = np.full(2, value)
            yield (
                marks.Line(x=level, y=endless, endless=True)
                if "x" in layer.channels
                else marks.Line(x=endless, y=level, endless=True)
            )
    elif layer.mark == "boxplot":
        yield from (_box(along, place, length[at == place]) for place in np.unique(at)[:_MOST_SERIES])
    elif layer.mark in ("bar", "area"):
        channel, beside = layer.channels.get(measured, Channel()), f"{across}Offset" in layer.channels
        low = np.zeros(len(at))
        if len(end := _numbers(table, f"{measured}2")):
            low, length = length, end - length
        elif tables.setting(channel, "stack", True) and not beside:
            for row, place in enumerate(at):
                low[row] = tops.get(place, 0)
                tops[place] = low[row] + length[row]
        if layer.mark == "area":
            yield marks.Area(along=along, at=at, low=low, high=low + length)
            return
        room = np.full(len(at), np.diff(np.unique(at)).min(initial=np.inf) if np.ptp(at) else 1.0)
        room *= 1 if layer.channels.get(across, Channel()).binned else 0.8
        width, shift = (room / count, room * offset) if beside else (room, room * 0)
        yield marks.Bars(along=along, at=at, low=low, high=low + length, width=width, shift=shift)
    else:
        shades = _numbers(table, "color")
        yield marks.Points(x=x, y=y, colors=shades, shades=shades, sizes=_numbers(table, "size"))


def _box(along: Direction, place: float, values: Floats) -> marks.Box:
    lower, median, upper = np.percentile(values, [25, 50, 75])
    inside = np.abs(values - np.clip(values, lower, upper)) <= 1.5 * (upper - lower)
    summary = np.array(
        [values[inside].min(initial=lower), lower, median, upper, values[inside].max(initial=upper)]
    )
    return marks.Box(along=along, at=np.array([place]), summary=summary, outliers=np.sort(values[~inside]))


def _pie(table: pd.DataFrame) -> Iterator[marks.Pie]:
    if len(sizes := _numbers(table, "theta")):
        labels = [str(name) for name in table["color"]] if "color" in table else [""] * len(table)
        yield marks.Pie(shares=sizes / sizes.sum(), labels=labels)


def _heat_map(table: pd.DataFrame) -> Iterator[marks.Image]:
    (x, column), (y, row) = (np.unique(table[name], return_inverse=True) for name in "xy")
    if len(x) * len(y) <= _MOST_CELLS:
        numbers = np.full((len(y), len(x)), np.nan)
        numbers[row, column] = table["color"]
        yield marks.Image(x=x, y=y, numbers=numbers, pixels=np.zeros((*numbers.shape, 3), np.uint8))
