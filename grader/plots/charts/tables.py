"""A layer's data as the reader sees it: one column for each channel, binned and aggregated."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from grader.plots.description import Channel, FieldType, Layer
from grader.plots.words import value_of

_AGGREGATES = {
    "count": "size",
    "valid": "count",
    "distinct": "nunique",
    "stdev": "std",
    "variance": "var",
    **{name: name for name in ("sum", "mean", "median", "min", "max")},
}
_PERIODS = {"year": "Y", "yearquarter": "Q", "yearmonth": "M", "yearmonthdate": "D"}
_PARTS = {"quarter": "quarter", "month": "month", "date": "day", "day": "dayofweek", "hours": "hour"}


def is_category(channel: Channel) -> bool:
    return channel.type in (FieldType.NOMINAL, FieldType.ORDINAL) and not (
        channel.binned or channel.time_unit
    )


def setting(channel: Channel, key: str, default: Any = None) -> Any:
    try:
        return json.loads(channel.settings[key])
    except (KeyError, ValueError, RecursionError):
        return default


def is_exact(layer: Layer) -> bool:
    """Whether `shown` gives just what Vega-Lite would draw. We run none of its transforms."""
    return not layer.settings and all(
        channel.aggregate in ("", *_AGGREGATES) and not channel.time_unit and not channel.binned
        for channel in layer.channels.values()
    )


def row_count(layer: Layer) -> int:
    return len(next(iter(layer.columns.values()), []))


def as_text(cells: list[Any]) -> np.ndarray:
    """A category is the same as a number or as text."""
    return np.array([str(cell).removesuffix(".0") for cell in cells], object)


def as_numbers(cells: list[Any]) -> np.ndarray:
    """Dates become days since 1970, and other text NaN."""
    values = (
        value_of(cell.removesuffix("Z").removesuffix("+00:00")) if isinstance(cell, str) else cell
        for cell in cells
    )
    return np.array([np.nan if value is None else value for value in values], float)


def column(layer: Layer, channel: Channel) -> np.ndarray:
    datum = setting(channel, "datum")
    fixed = float(datum) if isinstance(datum, (int, float)) and abs(datum) < 1e300 else None
    cells = layer.columns.get(channel.field.replace("\\", ""), [fixed] * max(1, row_count(layer)))
    is_text = is_category(channel) or channel.aggregate in ("distinct", "valid")
    values = as_text(cells) if is_text else as_numbers(cells)
    return values if len(values) else np.full(1, np.nan)


def shown(layer: Layer) -> pd.DataFrame:
    table = pd.DataFrame(
        {name: _grouped(column(layer, channel), channel) for name, channel in layer.channels.items()}
    )
    sums = {
        name: _AGGREGATES.get(each.aggregate, "mean")
        for name, each in layer.channels.items()
        if each.aggregate
    }
    if not sums:
        return table
    keys = [table[name] for name in table if name not in sums]
    groups = table.groupby(keys or np.zeros(len(table)), dropna=False, sort=False)
    numeric = {
        name: how if table[name].dtype == float or how in ("size", "count", "nunique") else "size"
        for name, how in sums.items()
    }
    return pd.DataFrame(
        {name: groups[name].agg(how) for name, how in numeric.items()}, dtype=float
    ).reset_index(drop=not keys)


def categories(layer: Layer, name: str) -> list[str] | None:
    """A channel's categories in the order that they are shown, or None if we cannot work that out."""
    table, sort = shown(layer), setting(layer.channels[name], "sort", "ascending")
    texts = table[name].map(str)
    known = sorted(set(texts), key=lambda text: (len(text) * text.isdigit(), text))
    match sort:
        case "ascending" | "descending":
            return known if sort == "ascending" else known[::-1]
        case None | list():
            return [text for text in dict.fromkeys([*as_text(sort or []), *texts]) if text in known]
        case str():
            by, falling = sort.removeprefix("-"), sort.startswith("-")
        case {"encoding": str(by)}:
            falling = sort.get("order") == "descending"
        case dict():
            by, falling = _channel_like(layer, sort), sort.get("order") == "descending"
        case _:
            return None
    if by not in table or table[by].dtype != float:
        return None
    totals = table[by].groupby(texts).sum()
    return totals.loc[known].sort_values(ascending=not falling, kind="stable").index.tolist()


def _channel_like(layer: Layer, sort: dict[str, Any]) -> str:
    """The channel that shows the numbers that a `sort` by a field goes by."""
    how = sort.get("op", "sum")
    by = ("" if how == "count" else sort.get("field"), how)
    return next((n for n, each in layer.channels.items() if (each.field, each.aggregate or "sum") == by), "")


def bin_width(values: np.ndarray, channel: Channel) -> float:
    """A round step that gives no more bins than were asked for, as Vega chooses it."""
    step, most = setting(channel, "bin.step"), setting(channel, "bin.maxbins", 10)
    if isinstance(step, (int, float)) and 0 < step < 1e300:
        return float(step)
    values = values[np.isfinite(values)]
    spread = float(np.ptp(values)) if len(values) else 0
    least = spread / (most if isinstance(most, int) and 0 < most < 1000 else 10)
    if not 1e-300 < least < 1e300:
        return 1.0
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def _grouped(values: np.ndarray, channel: Channel) -> np.ndarray:
    if values.dtype != float:
        return values
    if channel.binned:
        width = bin_width(values, channel)
        last = np.ceil(np.max(values, initial=-np.inf, where=np.isfinite(values)) / width) - 1
        return (np.minimum(np.floor(values / width), last) + 0.5) * width
    if channel.time_unit in (*_PERIODS, *_PARTS):
        moments = pd.to_datetime(np.where(np.abs(values) < 100_000, values, np.nan), unit="D")
        if channel.time_unit in _PARTS:
            return np.asarray(getattr(moments, _PARTS[channel.time_unit]), float)
        starts = moments.to_period(_PERIODS[channel.time_unit]).start_time
        return np.asarray((starts - pd.Timestamp(0)) / pd.Timedelta(days=1), float)
    return values
