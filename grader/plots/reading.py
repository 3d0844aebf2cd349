"""Catching what a call draws. This runs beside the student's code, and in a student's own kernel."""

import contextlib
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from grader.plots.artists import mpl
from grader.plots.artists.panels import panels_of
from grader.plots.charts.reading import layers_of
from grader.plots.description import Drawing, Panel, to_plain


def as_data(value: Any) -> Any:
    """An Altair chart becomes its description. Other values stay as they are."""
    if not _is_chart(value):
        return value
    return to_plain(Drawing(layers=layers_of(value)))


def drawn_by(call: Callable[[], Any]) -> dict[str, Any]:
    """The description of all that `call` draws, shows, saves or returns. Pyplot is left as it was."""
    # A figure that is saved, cleared and drawn on again is two pictures, which differ in their axes.
    pictures: dict[tuple[Any, ...], list[Panel]] = {}

    def look(figure: Any, only: list[Any] | None = None) -> None:
        if panels := panels_of(figure, only):
            pictures[figure, *figure.axes[:1]] = panels

    with _fresh_pyplot(look) as touched:
        value = call()
        if _is_chart(value):
            return as_data(value)
        drawn_on = touched()
        for figure in drawn_on:
            look(figure)
        for figure, axes in _held_in(value).items():
            if figure not in drawn_on:
                look(figure, axes)
    made = {figure: position for position, figure in enumerate(drawn_on)}
    panels = []
    for number, key in enumerate(sorted(pictures, key=lambda key: made.get(key[0], len(made)))):
        for panel in pictures[key]:
            panel.figure = number
            panels.append(panel)
    return to_plain(Drawing(panels))


def _is_chart(value: Any) -> bool:
    altair = sys.modules.get("altair")
    return altair is not None and isinstance(value, altair.TopLevelMixin)


class _Managers(OrderedDict):
    """Pyplot's register of open figures, which also remembers those that were closed again."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: dict[Any, None] = {}

    def __setitem__(self, number: Any, manager: Any) -> None:
        self.figures[manager.canvas.figure] = None
        super().__setitem__(number, manager)


@contextlib.contextmanager
def _fresh_pyplot(look: Callable[[Any], None]) -> Iterator[Callable[[], list[Any]]]:
    """Pyplot with no figure open, as in a new cell. Gives a function that lists the figures drawn on."""
    plt, Gcf, Figure = mpl.pyplot, mpl._pylab_helpers.Gcf, mpl.figure.Figure
    earlier, managers = Gcf.figs, _Managers()
    contents = {manager.canvas.figure: _artists(manager.canvas.figure) for manager in earlier.values()}
    real_show, real_save = plt.show, Figure.savefig

    def close() -> None:
        for manager in list(managers.values()):
            if manager not in earlier.values():
                Gcf.destroy(manager)
        managers.clear()

    def show(*_: Any, **__: Any) -> None:
        for manager in managers.values():
            look(manager.canvas.figure)
        close()  # as in a notebook, where the next plot starts afresh

    def save(figure: Any, *arguments: Any, **keywords: Any) -> None:
        look(figure)
        real_save(figure, *arguments, **keywords)

    def touched() -> list[Any]:
        changed = [figure for figure, artists in contents.items() if _artists(figure) != artists]
        return list(dict.fromkeys([*changed, *managers.figures]))

    Gcf.figs, plt.show, Figure.savefig = managers, show, save
    try:
        yield touched
    finally:
        close()
        Gcf.figs, plt.show, Figure.savefig = earlier, real_show, real_save


def _artists(figure: Any) -> list[Any]:
    return [artist for axes in figure.axes for artist in axes.get_children()]


def _held_in(value: Any) -> dict[Any, list[Any]]:
    """The figures that a value refers to, each with the axes that are meant."""
    held: dict[Any, list[Any]] = {}
    for axes in _axes_in(value, depth=3):
        figure = axes.figure
        while figure.figure is not figure:  # from a subfigure up to the whole
            figure = figure.figure
        held.setdefault(figure, []).append(axes)
    return held


def _axes_in(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, mpl.figure.FigureBase):
        yield from value.axes
    elif isinstance(value, mpl.artist.Artist):
        yield from filter(None, [value.axes])
    elif isinstance(value, (np.ndarray, pd.Series)):
        if value.dtype == object:
            yield from _axes_in(np.ravel(value).tolist(), depth)
    elif isinstance(value, (list, tuple, dict)):
        for item in (value.values() if isinstance(value, dict) else value) if depth else ():
            yield from _axes_in(item, depth - 1)
    else:  # seaborn's grids have `figure`, and scikit-learn's displays have `figure_`
        for name in ("figure", "figure_", "_figure"):
            if isinstance(figure := getattr(value, name, None), mpl.figure.FigureBase):
                yield from figure.axes
                return
