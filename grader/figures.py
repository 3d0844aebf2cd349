"""What feedback can show beside its words, as plain data."""

from enum import Enum

from msgspec import Struct

SPAN = 1000  # a Sketch's coordinates run from 0 to this, from the top left of its frame


class Table(Struct, tag="table"):
    """A window on a value, as text. A scalar is one cell with no labels."""

    title: str
    rows: list[list[str]]
    columns: list[str] = []
    index: list[str] = []
    marked: list[tuple[int, int]] = []  # (row, column) of each differing cell
    caption: str = ""  # the type and size of the whole value


class Scatter(Struct, tag="scatter"):
    """Points in the plane, to be drawn on equal axes."""

    title: str
    points: list[tuple[float, float]]
    labels: list[int] = []  # each point's cluster, from 0
    centers: list[tuple[float, float]] = []
    ringed: list[int] = []  # positions in `points` of the misassigned ones
    ringed_centers: list[int] = []
    caption: str = ""


class Picture(Struct, tag="picture"):
    title: str
    png: bytes


class Ink(Enum):
    LINE = "line"
    FILL = "fill"
    DOTS = "dots"


class Trace(Struct):
    ink: Ink
    color: int  # 0xRRGGBB
    paths: list[list[int]]  # each is x, y, x, y and so on
    weight: int = 0  # the width of a line or a dot in pixels, if it is not the usual one


class Sketch(Struct, tag="sketch", omit_defaults=True):
    """A plot, redrawn by us from its description."""

    title: str
    traces: list[Trace] = []  # back to front
    png: bytes = b""  # a heat map or a picture, behind the traces
    png_box: tuple[int, int, int, int] = (0, 0, SPAN, SPAN)  # left, top, right, bottom
    notes: list[tuple[int, int, str]] = []
    x_ticks: list[tuple[int, str]] = []
    y_ticks: list[tuple[int, str]] = []
    heading: str = ""
    x_label: str = ""
    y_label: str = ""
    legend: list[tuple[int, str]] = []  # a colour and its name
    round: bool = False  # a pie, which needs a square and no frame
    caption: str = ""


Figure = Table | Scatter | Picture | Sketch
