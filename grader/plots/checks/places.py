"""Where a panel's marks stand along one axis, and what its ticks call those places."""

import re
from dataclasses import dataclass

import numpy as np

from grader.plots.description import Panel
from grader.plots.marks import AnyMark, Bars, Box, Direction, Floats, Image, Line, Violin
from grader.plots.words import is_a_date, value_of

Label = str | float | None  # a place's name, its value, or nothing if the place means nothing


@dataclass
class Places:
    at: Floats
    labels: list[Label]
    named: bool  # by ticks, and not by the coordinates themselves
    slots: bool  # bars, boxes, violins or the cells of a heat map stand here
    dates: bool

    def all_are(self, kind: type) -> bool:
        return all(isinstance(label, kind) for label in self.labels)

    def are_categories(self) -> bool:
        """Whether they are the 0, 1, 2 and so on that a library gives to categories."""
        return self.named and np.array_equal(self.at, np.arange(len(self.at)))


def places_of(panel: Panel, direction: Direction) -> Places:
    standing: list[AnyMark] = [
        mark
        for mark in panel.marks
        if isinstance(mark, (Bars, Box, Violin, Image)) and len(mark.places(direction))
    ]
    no_guides = [mark for mark in panel.marks if not (isinstance(mark, Line) and len(mark.x) == 2)]
    at = Panel(standing or no_guides or panel.marks).places(direction)
    image = next((mark for mark in standing if isinstance(mark, Image)), None)
    if image and len(at) == len(image.places(direction)):
        at = image.places(direction)  # in the order that they are seen
    # A box's place, and a cell's place in a plain matrix, say nothing unless a tick names it.
    arbitrary = any(isinstance(mark, (Box, Violin)) for mark in standing) or (
        image is not None and (_are_counted(at) or not image.numbers.size)
    )
    axis = panel.axis(direction)
    ticks = {round(place, 6): text for place, text in axis.names}
    texts = [ticks.get(round(place, 6)) for place in at.tolist()] if ticks else []
    named = {place: text for place, text in zip(at.tolist(), texts, strict=False) if text}
    dates = axis.dates or (bool(named) and all(map(is_a_date, named.values())))
    if not named or (not dates and _only_dress_up(named, at, bool(standing), arbitrary)) or axis.dates:
        return Places(at, [None] * len(at) if arbitrary else at.tolist(), False, bool(standing), dates)
    if all(value_of(text) is not None for text in named.values()):
        return Places(
            at, [None if text is None else value_of(text) for text in texts], True, bool(standing), dates
        )
    return Places(at, [*texts], True, bool(standing), dates)


def _are_counted(at: Floats) -> bool:
    """Whether the places look like `range(n)`: a stand-in for what the ticks say."""
    steps = np.round(np.abs(np.diff(at)), 6)
    return bool(len(at) and -0.5 <= at.min() <= 1.5 and np.isin(steps, (1, 2, 3)).all())


def _only_dress_up(named: dict[float, str], at: Floats, slots: bool, arbitrary: bool) -> bool:
    """Whether the ticks are just a way to write the coordinates, as "20 kg" and "5k" are."""
    values = [value_of(text) for text in named.values()]
    if all(value == place for value, place in zip(values, named, strict=True)):
        return True
    if None not in values:
        nudged = (
            len(named) == len(at) and np.ptp(np.array(values, float) - list(named)) < 1e-6
        )  # between two bars
        return not (_are_counted(at) or arbitrary or nudged)
    spelled = all(
        re.search(rf"(?<![\w.]){re.escape(f'{place:g}')}(?![\d.])", text) for place, text in named.items()
    )
    return not slots and (spelled or not _are_counted(at))


def names_are_needed(panel: Panel, direction: Direction) -> bool:
    """Categories need their names, but boxes and heat maps need only those that the reference states."""
    places = places_of(panel, direction)
    bars = [mark for mark in panel.all(Bars) if mark.along == direction]
    if places.slots and not bars:
        return places.named and panel.axis(direction).names_matter
    apart = any(len(s.at) < 2 or np.diff(np.sort(s.at)).min() > s.width.max() * 1.001 for s in bars)
    return places.are_categories() or (places.named and apart)
