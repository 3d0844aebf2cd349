"""A figure's sets of axes in reading order, with their titles, scales and tick names."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from grader.plots.artists import mpl
from grader.plots.artists.contents import contents_of
from grader.plots.artists.groups import gather_groups
from grader.plots.description import Axis, Panel
from grader.plots.marks import Direction, Floats


def panels_of(figure: Any, only: list[Any] | None = None) -> list[Panel]:
    """With `only`, those axes and the ones that share their place, as twins do."""
    every = [axes for outer in figure.axes for axes in (outer, *outer.child_axes) if _is_a_plot(axes)]
    if only is not None:
        every = [axes for axes in every if any(_box(axes).bounds == _box(meant).bounds for meant in only)]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        read = {axes: _panel(axes) for axes in every}
    loose = [*figure.lines, *figure.patches, *figure.images, *figure.artists]
    panels = []
    for row, members in enumerate(
        _rows([axes for axes in every if read[axes].marks or read[axes].unreadable])
    ):
        for axes in members:
            read[axes].row = row
            read[axes].unreadable += [f"a {type(artist).__name__} outside the axes" for artist in loose]
            panels.append(read[axes])
    return panels


def _is_a_plot(axes: Any) -> bool:
    return axes.get_visible() and not hasattr(axes, "_colorbar") and hasattr(axes, "containers")


def _box(axes: Any) -> Any:
    return axes.get_position(original=True).transformed(axes.figure.transSubfigure)


def _rows(every: list[Any]) -> list[list[Any]]:
    """Axes are in one row while each begins above the middle of the highest."""
    rows: list[list[Any]] = []
    for axes in sorted(every, key=lambda axes: -_box(axes).y1):
        if not rows or _box(axes).y1 < _box(rows[-1][0]).intervaly.mean():
            rows.append([])
        rows[-1].append(axes)
    return [
        sorted(row, key=lambda axes: (round(_box(axes).x0), axes.yaxis.get_label_position() == "right"))
        for row in rows
    ]


def _panel(axes: Any) -> Panel:
    marks, unreadable = contents_of(axes)
    figures = dict.fromkeys([axes.figure, axes.figure.figure])
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    panel = Panel(
        marks,
        _axis(axes.xaxis, [figure.get_supxlabel() for figure in figures]),
        _axis(axes.yaxis, [figure.get_supylabel() for figure in figures]),
        _axis(axes.zaxis, []) if hasattr(axes, "zaxis") else Axis(),
        _written([*titles, *(figure.get_suptitle() for figure in figures)]),
        projection=axes.name,
        unreadable=unreadable,
    )
    gather_groups(panel)
    if frequency := _period_frequency(axes):
        panel.marks = [mark.moved(Direction.X, lambda x: _days(x, frequency)) for mark in panel.marks]
        panel.x.dates, panel.x.names = True, []
        panel.x.period = pd.Period(ordinal=0, freq=frequency).freqstr
    return panel


def _written(texts: list[str]) -> list[str]:
    return [str(text) for text in texts if text.strip()]


def _axis(axis: Any, figure_labels: list[str]) -> Axis:
    converter = axis.get_converter() if hasattr(axis, "get_converter") else axis.converter
    return Axis(
        labels=_written([axis.get_label_text(), *figure_labels]),
        scale=axis.get_scale(),
        inverted=bool(axis.get_inverted()),
        names=_names(axis),
        dates=isinstance(converter, (mpl.dates.DateConverter, mpl.dates.ConciseDateConverter))
        or type(converter).__name__ == "_SwitchableDateConverter",
    )


def _names(axis: Any) -> list[tuple[float, str]]:
    """Ticks that were given words. A formatter on ticks that matplotlib placed only dresses up numbers."""
    formatter, locator = axis.get_major_formatter(), axis.get_major_locator()
    worded = mpl.ticker.FixedFormatter, mpl.ticker.FuncFormatter, mpl.category.StrCategoryFormatter
    given = getattr(getattr(formatter, "func", None), "args", [None])[:1]
    if given and isinstance(given[0], dict):  # by `set_ticklabels`, even if the ticks were thinned since
        if names := [(float(place), str(text)) for place, text in given[0].items() if str(text).strip()]:
            return names
    elif isinstance(formatter, worded) and (
        isinstance(locator, (mpl.ticker.FixedLocator, mpl.category.StrCategoryLocator))
        or isinstance(formatter, mpl.ticker.FixedFormatter)
    ):
        places = axis.get_majorticklocs()
        named = zip(places, formatter.format_ticks(places), strict=True)
        if names := [(float(place), str(text)) for place, text in named if str(text).strip()]:
            return names
    if isinstance(
        axis.units, mpl.category.UnitData
    ):  # the ticks were thinned or hidden, as in a grid of plots
        return [(float(place), str(text)) for text, place in axis.units._mapping.items()]
    return []


def _period_frequency(axes: Any) -> Any:
    """Pandas draws a regular time series against the count of periods since 1970."""
    return getattr(axes, "freq", None) or getattr(axes.xaxis, "freq", None)


def _days(ordinals: Floats, frequency: Any) -> Floats:
    finite = np.isfinite(ordinals)
    periods = pd.PeriodIndex.from_ordinals(np.round(ordinals[finite]).astype("int64"), freq=frequency)
    days = ordinals.copy()
    days[finite] = mpl.dates.date2num(periods.to_timestamp().to_numpy())
    return days
