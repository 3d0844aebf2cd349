"""From data coordinates to those of a Sketch, and the ticks to label them with."""

import math
from dataclasses import dataclass

import numpy as np

from grader.figures import SPAN
from grader.plots.description import Axis
from grader.plots.marks import Floats
from grader.plots.words import date

_LARGEST = 1e150  # beyond this, distances may overflow
_MOST_NAMES = 12


@dataclass
class Scale:
    axis: Axis
    low: float
    high: float
    flipped: bool

    @classmethod
    def fitting(cls, axis: Axis, values: Floats, upwards: bool, margin: float = 0.04) -> "Scale":
        values = _spaced(axis, values)
        values = values[np.abs(values) < _LARGEST]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        size = max(abs(low), abs(high), 1 / _LARGEST)
        room = margin * (high - low) if high - low > 1e-12 * size else max(0.5, 0.05 * size)
        return cls(axis, low - room, high + room, upwards != axis.inverted)

    def __call__(self, values: Floats) -> np.ndarray:
        """What lies outside the frame, as the ends of an endless line do, lands on its edge."""
        share = np.nan_to_num((_spaced(self.axis, values) - self.low) / (self.high - self.low)).clip(0, 1)
        return np.round(SPAN * (1 - share if self.flipped else share)).astype(int)

    def ticks(self) -> list[tuple[int, str]]:
        named = [
            (at, text)
            for at, text in self.axis.names
            if self.low <= _spaced(self.axis, np.array(at)) <= self.high
        ]
        ticks = named[:: math.ceil(len(named) / _MOST_NAMES)] if named else self._numbers()
        return [(int(self(np.array(place))), text) for place, text in ticks]

    def _numbers(self) -> list[tuple[float, str]]:
        if self.axis.scale == "log":
            powers = round_numbers(self.low, self.high, least_step=1)
            values = (
                [10.0**power for power in powers]
                if len(powers) > 1
                else round_numbers(10**self.low, 10**self.high)
            )
            return [(value, f"{value:.6g}") for value in values if value > 0]
        if self.axis.dates:
            values = [self.low + share * (self.high - self.low) for share in (0.1, 0.5, 0.9)]
            days = self.high - self.low > 3
            return [
                (round(value), date(round(value))) if days else (value, date(value)[5:16]) for value in values
            ]
        return [(value, f"{value + 0.0:.10g}") for value in round_numbers(self.low, self.high)]


def _spaced(axis: Axis, values: Floats) -> Floats:
    """Bars on a logarithmic axis start at zero, which is infinitely far down."""
    return np.log10(np.maximum(values, 0)).clip(max=300) if axis.scale == "log" else values


def round_numbers(low: float, high: float, most: int = 6, least_step: float = 0) -> list[float]:
    least = max((high - low) / most, least_step, 1e-300)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)[: most + 1]]
