"""What colours mean: a name in the legend, or a number on a colour map."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.plots.artists import mpl
from grader.plots.marks import Floats, Mark, Points, nothing

Legend = list[tuple[int, str]]


def codes(colors: Any) -> Floats:
    """Each colour as one number, 0xRRGGBB."""
    return np.round(mpl.colors.to_rgba_array(colors)[:, :3] * 255) @ np.array([65536.0, 256, 1])


def color_of(artist: Any) -> int:
    """The colour that an artist is known by: its face, or its outline if it is hollow."""
    for getter in ("get_facecolor", "get_edgecolor", "get_color"):
        shown = mpl.colors.to_rgba_array(getattr(artist, getter)() if hasattr(artist, getter) else "none")
        if len(shown) and shown[0][3] > 0:
            return int(codes(shown[:1])[0])
    return 0


def legend_of(axes: Any) -> Legend:
    legends = [legend for legend in (axes.get_legend(), *axes.figure.legends) if legend is not None]
    return [
        (color_of(handle), text.get_text())
        for legend in legends[:1]
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if handle is not None
    ]


def name(mark: Mark, source: Any, legend: Legend) -> None:
    """A legend can be given other words than its artists have, so it comes first where it is clear."""
    uses = Counter(color for color, _ in legend)
    clear = [(color, text) for color, text in legend if uses[color] == 1]
    label = "" if source is None else str(source.get_label() or "")
    mark.name = dict(clear).get(mark.color, "" if label.startswith("_") else label)
    if isinstance(mark, Points) and len(mark.colors):
        mark.legend, mark.name = clear, ""
        words = [text for color, text in clear if color in mark.colors and not _is_number(text)]
        if not len(mark.shades) and len(words) < 2:
            mark.shades = _shades(mark.colors)


def _is_number(text: str) -> bool:
    try:
        float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return False
    return True


def _shades(colors: Floats) -> Floats:
    """Where each colour lies on the colour map that made them all. Seaborn keeps only the colours."""
    distinct, which = np.unique(colors, return_inverse=True)
    if len(distinct) < 3 or np.isin(distinct, codes(list(mpl.colors.TABLEAU_COLORS))).all():
        return nothing()
    for colormap in _colormaps():
        table = codes(colormap(np.arange(colormap.N)))
        if np.isin(distinct, table).all():
            places = np.array([np.flatnonzero(table == color).mean() for color in distinct])
            return (places / (colormap.N - 1))[which]
    return nothing()


def _colormaps() -> Iterator[Any]:
    if seaborn := sys.modules.get("seaborn"):
        yield seaborn.color_palette("ch:", as_cmap=True)  # its default for numbers
    for colormap in mpl.pyplot.colormaps.values():
        if colormap.N >= 256:
            yield colormap
