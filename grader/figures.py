"""What feedback can show beside its words, as plain data."""

from msgspec import Struct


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


Figure = Table | Scatter | Picture
