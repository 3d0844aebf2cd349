"""What a matplotlib figure or an Altair chart shows, as plain data."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd


def as_data(value: Any) -> Any:
    """An Altair chart becomes {"<chart>": its Vega-Lite spec}. Other values stay as they are."""
    if not type(value).__module__.startswith("altair"):
        return value
    import altair

    with altair.data_transformers.enable("default", max_rows=None):
        return {"<chart>": value.to_dict(validate=False)}


def drawn_by(call: Callable[[], Any]) -> dict[str, Any]:
    """{"<axes>": the content of each set of axes} that `call` shows, saves, returns or leaves open."""
    import matplotlib.pyplot as plt

    figures: dict[Any, list[dict[str, Any]]] = {}

    def look(*returned: Any) -> None:
        opened = [manager.canvas.figure for manager in plt._pylab_helpers.Gcf.get_all_fig_managers()]  # type: ignore[attr-defined]
        for figure in [*opened, *(getattr(item, "figure", None) for item in returned)]:
            found = [_content(axes) for axes in getattr(figure, "axes", []) if _is_a_plot(axes)]
            if found:
                figures[figure] = found

    def looking_first(action: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            look()
            return action(*arguments, **keywords)

        return wrapper

    plt.close("all")
    real = plt.show, plt.close, plt.clf
    plt.show = looking_first(lambda *_, **__: real[1]("all"))  # as in a notebook, the next plot starts afresh
    plt.close, plt.clf = looking_first(plt.close), looking_first(plt.clf)
    try:
        with pd.plotting.plot_params.use("x_compat", True):  # dates as matplotlib counts them
            value = call()
        look(*(value if isinstance(value, tuple) else [value]))
    finally:
        plt.show, plt.close, plt.clf = real
        plt.close("all")
    return {"<axes>": [axes for found in figures.values() for axes in found]}


def _is_a_plot(axes: Any) -> bool:
    return axes.get_label() != "<colorbar>" and axes.has_data()


def _content(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection

    points, lines = [], []
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            collection.update_scalarmappable()
            points.append(_colored(collection.get_offsets(), collection.get_facecolor()))
    for line in axes.lines:
        if line.get_linestyle() == "None":
            points.append(_colored(line.get_xydata(), line.get_markerfacecolor()))
        else:
            lines.append((line.get_label().casefold(), _corners(np.asarray(line.get_xydata(), float))))
    return {
        "images": [[_upright(axes, image, form) for form in _pixels(image)] for image in axes.images],
        "points": np.concatenate(points) if points else np.empty((0, 3)),
        "lines": lines,
        "bars": _bars(axes, "vertical"),
        "horizontal bars": _bars(axes, "horizontal"),
        "x label": axes.get_xlabel(),
        "y label": axes.get_ylabel(),
        "title": axes.get_title(),
    }


def _corners(vertices: np.ndarray) -> np.ndarray:
    """A line without its missing vertices. A straight one is its two ends."""
    vertices = vertices[np.isfinite(vertices).all(axis=1)]
    if len(vertices) < 3:
        return vertices
    steps = np.diff(vertices, axis=0) / np.where(np.ptp(vertices, axis=0), np.ptp(vertices, axis=0), 1)
    turn = steps[:-1, 0] * steps[1:, 1] - steps[:-1, 1] * steps[1:, 0]
    straight = (np.abs(turn) <= 1e-9 * np.hypot(*steps[:-1].T) * np.hypot(*steps[1:].T)).all()
    return vertices[[np.lexsort(vertices.T[::-1])[end] for end in (0, -1)]] if straight else vertices


def _bars(axes: Any, orientation: str) -> list[tuple[float | str, float]]:
    """Each bar's length, with the name that the axis gives it, or else its position."""
    from matplotlib import category, ticker

    along = int(orientation == "horizontal")
    axis = axes.yaxis if along else axes.xaxis
    formatter, ticks = axis.get_major_formatter(), axis.get_majorticklocs()
    named = isinstance(
        formatter, (ticker.FixedFormatter, ticker.FuncFormatter, category.StrCategoryFormatter)
    )
    names = formatter.format_ticks(ticks) if named and len(ticks) else []

    def name(position: float) -> float | str:
        text = str(names[np.abs(ticks - position).argmin()]) if names else str(position)
        try:
            return float(text)
        except ValueError:
            return text

    return [
        (name(bar.get_center()[along]), float(bar.get_width() if along else bar.get_height()))
        for container in axes.containers
        if getattr(container, "orientation", None) == orientation
        for bar in container
    ]


def _colored(places: Any, colors: Any) -> np.ndarray:
    """Rows of x, y and the colour as one number."""
    from matplotlib.colors import to_rgba_array

    places = np.ma.filled(np.ma.asarray(places, float), np.nan).reshape(-1, 2)
    codes = np.round(to_rgba_array(colors)[:, :3] * 255) @ [65536, 256, 1]
    return np.column_stack([places, np.resize(codes if len(codes) else [0], len(places))])


def _pixels(image: Any) -> list[np.ndarray]:
    """The colours as RGB in 0..1. If a colour map made them, the numbers behind them come first."""
    pixels = np.ma.filled(image.get_array(), 0)
    if pixels.ndim == 2:
        return [pixels, image.to_rgba(image.get_array())[:, :, :3]]
    return [pixels[:, :, :3] / (255 if pixels.dtype.kind in "iu" else 1)]


def _upright(axes: Any, image: Any, pixels: np.ndarray) -> np.ndarray:
    """The way up that it is seen."""
    left, right, bottom, top = image.get_extent()
    if ((top < bottom) != axes.yaxis_inverted()) != (image.origin == "lower"):
        pixels = pixels[::-1]
    return np.asarray(pixels[:, ::-1] if (right < left) != axes.xaxis_inverted() else pixels, float)
