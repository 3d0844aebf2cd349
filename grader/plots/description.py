"""What a figure or a chart shows, as typed data, and its plain form for crossing between processes."""

from enum import Enum
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from grader.plots.marks import AnyMark, Direction, Floats, Mark, nothing

_KEY = "<chart>"
M = TypeVar("M", bound=Mark)


class Axis(Struct):
    labels: list[str] = []  # its own, and the one that the whole figure gives it
    scale: str = "linear"
    inverted: bool = False
    names: list[tuple[float, str]] = []  # the ticks that were given words, as (place, text)
    dates: bool = False  # the coordinates are days since 1970
    period: str = ""  # pandas drew each date at the start of such a period, as "M"
    # What the reference's code asks for:
    names_matter: bool = False
    order_matters: bool = False


class Panel(Struct):
    """One set of axes."""

    marks: list[AnyMark] = []
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    z: Axis = field(default_factory=Axis)
    titles: list[str] = []  # its own, and that of the whole figure
    facet: str = ""  # the group of the data that it shows, if a library put that in the reference's title
    projection: str = "rectilinear"
    figure: int = 0
    row: int = 0  # within its figure
    unreadable: list[str] = []  # what it holds that we cannot describe

    def axis(self, direction: Direction) -> Axis:
        return self.y if direction else self.x

    def all(self, kind: type[M]) -> list[M]:
        return [mark for mark in self.marks if type(mark) is kind]

    def places(self, direction: Direction) -> Floats:
        """Where its marks lie along one axis, in order and without repeats."""
        places = np.unique(np.concatenate([nothing(), *(mark.places(direction) for mark in self.marks)]))
        return places[np.isfinite(places)]


class FieldType(Enum):
    QUANTITATIVE = "quantitative"
    TEMPORAL = "temporal"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"
    GEOJSON = "geojson"


class Channel(Struct):
    """One encoding of an Altair chart."""

    field: str = ""
    type: FieldType | None = None
    aggregate: str = ""
    time_unit: str = ""
    binned: bool = False
    settings: dict[str, str] = {}  # such as "scale.type", each with its value as JSON


class Layer(Struct):
    """One mark of an Altair chart, with all that it inherits from the chart around it."""

    mark: str
    place: str = ""  # among concatenated charts. Layers with one place are drawn on top of each other.
    channels: dict[str, Channel] = {}
    columns: dict[str, list[Any]] = {}
    titles: list[str] = []
    tooltips: list[str] = []
    selections: list[str] = []
    settings: dict[str, str] = {}  # such as "transform", each with its value as JSON

    def __post_init__(self) -> None:
        if len({len(column) for column in self.columns.values()}) > 1:
            raise ValueError("the columns differ in length")
        if not all(type(cell) in _CELLS for column in self.columns.values() for cell in column):
            raise ValueError("a cell is not plain")


_CELLS = {str, float, bool, type(None)}


class Drawing(Struct):
    """A matplotlib drawing has panels, in reading order. An Altair chart has layers."""

    panels: Annotated[list[Panel], Meta(max_length=1000)] = []
    layers: Annotated[list[Layer], Meta(max_length=1000)] | None = None
    facets_in_order: bool = False  # the reference's code chooses the order of its facets


def is_drawing(value: Any) -> bool:
    return isinstance(value, dict) and _KEY in value


def to_plain(drawing: Drawing) -> dict[str, Any]:
    return {_KEY: _plain(drawing)}


def _plain(value: Any) -> Any:
    """As `msgspec.to_builtins`, which cannot leave arrays as they are."""
    if isinstance(value, Struct):
        tag = {"type": type(value).__name__} if isinstance(value, Mark) else {}
        return tag | {name: _plain(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], Struct):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, Enum) else value


def from_plain(value: Any) -> Drawing | None:
    """None for anything that `to_plain` could not have made."""
    if not is_drawing(value):
        return None
    try:
        return msgspec.convert(value[_KEY], Drawing, dec_hook=_array)
    except (msgspec.ValidationError, UnicodeError):
        return None


def _array(kind: type, value: Any) -> np.ndarray:
    if type(value) is not np.ndarray:
        raise TypeError("not an array")
    return value
