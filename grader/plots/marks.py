"""The things that a plot can show, in data coordinates and without their style.

Marks arrive from a student's process, so each checks on creation that its arrays fit together.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Meta, Struct, field, structs

Floats = np.ndarray
Color = Annotated[int, Meta(ge=0, le=0xFFFFFF)]  # as 0xRRGGBB
Move = Callable[[Floats], Floats]


class Direction(IntEnum):
    X = 0
    Y = 1


def nothing() -> Floats:
    return np.empty(0)


def require(condition: object) -> None:
    if not condition:
        raise ValueError("the parts of a plot do not fit together")


def _columns(*needed: Floats, optional: tuple[Floats, ...] = ()) -> None:
    columns = [*needed, *(column for column in optional if column.shape != (0,))]
    require(all(column.dtype == float and column.ndim == 1 for column in columns))
    require(len(needed[0]) and len({len(column) for column in columns}) == 1)


class Mark(Struct, kw_only=True, tag=True, eq=False):
    noun: ClassVar[str]

    color: Color = 0  # It only tells one series from another.
    name: str = ""  # in the legend
    # A by-product, such as the markers on a line. It may stand in for a mark, and may be left over.
    incidental: bool = False

    def places(self, direction: Direction) -> Floats:
        """The coordinates that ticks may give names to."""
        return nothing()

    def moved(self, direction: Direction, move: Move) -> Self:
        return self


class Planar(Mark, kw_only=True):
    x: Floats
    y: Floats
    z: Floats = field(default_factory=nothing)

    def __post_init__(self) -> None:
        _columns(self.x, self.y, optional=(self.z,))

    def places(self, direction: Direction) -> Floats:
        return self.y if direction else self.x

    def moved(self, direction: Direction, move: Move) -> Self:
        return structs.replace(self, **{"xy"[direction]: move(self.y if direction else self.x)})

    def vertices(self) -> Floats:
        return np.column_stack([self.x, self.y, self.z if len(self.z) else np.zeros(len(self.x))])


class Points(Planar, kw_only=True):
    noun = "points"

    colors: Floats = field(default_factory=nothing)  # one for each point, if they differ
    shades: Floats = field(default_factory=nothing)  # the numbers behind a colour map
    sizes: Floats = field(default_factory=nothing)
    markers: Floats = field(default_factory=nothing)  # equal numbers for equal shapes
    legend: list[tuple[Color, str]] = []  # what each colour is called

    def __post_init__(self) -> None:
        _columns(self.x, self.y, optional=(self.z, self.colors, self.shades, self.sizes, self.markers))


class Line(Planar, kw_only=True):
    """A line across the whole panel has two vertices, at minus and plus infinity."""

    noun = "lines"

    endless: bool = False
    rug: bool = False  # one of the short strokes that mark the data along an axis


class Shape(Planar, kw_only=True):
    """A polygon, or any patch that is no other kind of mark. `z` holds the number that colours it."""

    noun = "shapes"


class Cells(Planar, kw_only=True):
    """Hexagonal bins, with their counts in `z`."""

    noun = "hexagonal bins"


class Surface(Planar, kw_only=True):
    noun = "surfaces"


class Arrows(Planar, kw_only=True):
    """Each arrow is two vertices: its start, then its start plus its vector."""

    noun = "arrows"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.x) % 2 == 0)


class Contours(Planar, kw_only=True):
    """The vertices of the lines that are drawn, with their levels in `z`."""

    noun = "contours"

    filled: bool = False
    starts: list[int] = []  # where each line begins among the vertices
    # Rows of x, y and level at levels that we choose, which tell the data whatever levels are drawn.
    probe: Floats = field(default_factory=nothing)
    levels_matter: bool = False

    def __post_init__(self) -> None:
        _columns(self.x, self.y, self.z)
        require(self.probe.dtype == float and self.probe.shape[1:] == (3,))
        require(all(0 <= start < len(self.x) for start in self.starts))


class Note(Planar, kw_only=True):
    """Text on a plot. Its coordinates are NaN unless it is placed by the data."""

    noun = "notes"

    text: str = ""

    def places(self, direction: Direction) -> Floats:
        return nothing()


class Upright(Mark, kw_only=True):
    """Marks that stand at places `at` along one axis, and measure something on the other."""

    along: Direction
    at: Floats

    def places(self, direction: Direction) -> Floats:
        return self.at if direction == self.along else nothing()

    def moved(self, direction: Direction, move: Move) -> Self:
        return structs.replace(self, at=move(self.at)) if direction == self.along else self


class Ranges(Upright, kw_only=True):
    low: Floats
    high: Floats

    def __post_init__(self) -> None:
        _columns(self.at, self.low, self.high)


class Bars(Ranges, kw_only=True):
    """One series of bars, or a histogram in any style. `low` is where each bar starts."""

    noun = "bars"

    width: Floats
    shift: Floats  # from `at` to the bar's middle, in a group of bars that stand side by side

    def __post_init__(self) -> None:
        _columns(self.at, self.low, self.high, self.width, self.shift)


class ErrorBars(Ranges, kw_only=True):
    noun = "error bars"

    random: bool = False  # bootstrapped, so that no two runs agree exactly


class Area(Ranges, kw_only=True):
    noun = "filled areas"

    random: bool = False


class Box(Upright, kw_only=True):
    noun = "boxes"

    summary: Floats  # the lower whisker, the three quartiles and the upper whisker
    outliers: Floats

    def __post_init__(self) -> None:
        _columns(self.at)
        _columns(self.summary)
        require(len(self.at) == 1 and len(self.summary) == 5)
        require(self.outliers.dtype == float and self.outliers.ndim == 1)


class Violin(Upright, kw_only=True):
    noun = "violins"

    values: Floats
    density: Floats  # at most 1

    def __post_init__(self) -> None:
        _columns(self.at)
        _columns(self.values, self.density)
        require(len(self.at) == 1 and len(self.values) > 2)


class Pie(Mark, kw_only=True):
    noun = "pies"

    shares: Floats
    labels: list[str]

    def __post_init__(self) -> None:
        _columns(self.shares)
        require(len(self.labels) == len(self.shares))


class Image(Mark, kw_only=True):
    """A heat map or a picture, the way up that it is seen."""

    noun = "images"

    x: Floats  # the middles of the columns, from the left
    y: Floats  # the middles of the rows, from the top
    pixels: np.ndarray  # RGB bytes
    numbers: Floats = field(default_factory=nothing)  # behind the colours, if a colour map made them
    see_through: bool = False

    def __post_init__(self) -> None:
        _columns(self.x)
        _columns(self.y)
        shape = len(self.y), len(self.x)
        require(self.pixels.dtype == np.uint8 and self.pixels.shape == (*shape, 3))
        require(self.numbers.dtype == float and self.numbers.shape in ((0,), shape))

    def places(self, direction: Direction) -> Floats:
        return self.y if direction else self.x

    def moved(self, direction: Direction, move: Move) -> Self:
        return structs.replace(self, **{"xy"[direction]: move(self.places(direction))})


AnyMark = (
    Points
    | Line
    | Shape
    | Cells
    | Surface
    | Arrows
    | Contours
    | Note
    | Bars
    | ErrorBars
    | Area
    | Box
    | Violin
    | Pie
    | Image
)
