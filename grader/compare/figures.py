"""A difference as tables, plots or pictures: the expected one, then the student's."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from grader.compare.describe import brief, type_of
from grader.compare.rules import Difference
from grader.figures import Figure, Picture, Scatter, Table
from grader.plots.description import Drawing, is_drawing

ROWS, COLUMNS, POINTS = 10, 8, 300
_MOST_SEARCHED = 2_000_000  # cells, in looking for the row that one side lacks
_TITLES = ("Expected", "Yours")


def figures(difference: Difference, inputs: dict[str, Any]) -> list[Figure]:
    pair, marked = (difference.expected, difference.actual), difference.marked
    if pair[0] is None:
        return []
    if isinstance(pair[0], Drawing):
        from grader.plots.sketches.sketching import side_by_side

        return side_by_side(*pair)
    if all(map(_is_image, pair)):
        return [_picture(title, image) for title, image in zip(_TITLES, pair, strict=True)]
    expected, actual = map(_tabular, pair)
    captions = [type_of(v, named=True) + (f", shape {v.shape}" if hasattr(v, "shape") else "") for v in pair]
    if marked is None:
        views = _odd_rows(expected, actual)
    else:
        marks = marked.reshape(len(marked), -1)
        views = [(marks, divmod(int(marks.argmax()), marks.shape[1]) if marks.any() else (0, 0))] * 2
    tables = zip(_TITLES, (expected, actual), views, captions, strict=True)
    return [*_scatters(difference, inputs), *(_table(*each) for each in tables)]


View = tuple[np.ndarray, tuple[int, int]]  # the cells to mark, and the row and column that must be shown


def _tabular(value: Any) -> Any:
    if isinstance(value, (list, tuple, set, frozenset)):
        return np.fromiter(value, object, len(value))
    if isinstance(value, dict) and not is_drawing(value):
        keys = pd.Index(np.fromiter(value, object, len(value)), dtype=object, tupleize_cols=False)
        return pd.Series(np.fromiter(value.values(), object, len(value)), keys, dtype=object)
    return value


def _is_a_table(value: Any) -> bool:
    return isinstance(value, (np.ndarray, pd.Series, pd.DataFrame, pd.Index)) and 0 < value.ndim <= 2


def _odd_rows(expected: Any, actual: Any) -> list[View]:
    """Marks the rows that only one side has, and shows both sides from the first of them."""
    unmarked: View = np.zeros((0, 1), bool), (0, 0)
    pair = expected, actual
    if not all(_is_a_table(value) and 0 < value.size <= _MOST_SEARCHED for value in pair):
        return [unmarked] * 2
    if expected.shape[1:] != actual.shape[1:]:
        return [unmarked] * 2
    # Labels tell equal rows apart, unless they differ themselves, as they do after `reset_index`.
    rows = [_rows(value) for value in pair]
    odd = [_not_in(*rows), _not_in(*rows[::-1])]
    if all(isinstance(value, (pd.Series, pd.DataFrame)) for value in pair):
        labelled = [
            list(zip(map(repr, value.index), each, strict=True))
            for value, each in zip(pair, rows, strict=True)
        ]
        by_label = [_not_in(*labelled), _not_in(*labelled[::-1])]
        if sum(each.sum() for each in by_label) < len(expected) / 2 + sum(each.sum() for each in odd) / 2:
            rows, odd = labelled, by_label
    if not any(each.any() for each in odd) or all(each.all() for each in odd):
        return [unmarked] * 2
    views = []
    for side, other in (0, 1), (1, 0):
        first = int(odd[side].argmax())
        if not odd[side].any():  # show where the other side's row would have been
            gap = int(odd[other].argmax())
            before = rows[other][gap - 1] if gap else None
            aligned = gap and gap <= len(rows[side]) and rows[side][gap - 1] == before
            first = gap if aligned or not gap else rows[side].index(before) + 1
        width = pair[side].size // len(pair[side])
        views.append((np.repeat(odd[side][:, None], width, axis=1), (first, 0)))
    return views


def _rows(value: Any) -> list[Any]:
    """Something to tell each row by, in which rounding errors and the difference of 1 from 1.0 are lost."""

    def key(cell: Any) -> str:
        return (
            f"{cell:.9g}" if isinstance(cell, float) else str(cell) if isinstance(cell, str) else brief(cell)
        )

    cells = np.asarray(value.astype(object)).reshape(len(value), -1)
    return [tuple(map(key, row)) for row in cells.tolist()]


def _not_in(rows: list[Any], others: list[Any]) -> np.ndarray:
    left, odd = Counter(others), np.zeros(len(rows), bool)
    for position, row in enumerate(rows):
        left[row] -= 1
        odd[position] = left[row] < 0
    return odd


def _table(title: str, value: Any, view: View, caption: str) -> Table:
    if not _is_a_table(value):
        return Table(title, [[brief(value)]], caption=caption)
    marks, (first_row, first_column) = view
    top, left = _start(first_row, len(value), ROWS), _start(first_column, marks.shape[1], COLUMNS)
    window = (slice(top, top + ROWS), slice(left, left + COLUMNS))[: value.ndim]
    labelled = isinstance(value, (pd.Series, pd.DataFrame))
    part = value.iloc[window] if labelled else value[window[0] if value.ndim == 1 else window]
    rows = (
        [[cell] for cell in part] if value.ndim == 1 else part.astype(object).to_numpy() if labelled else part
    )
    index = part.index if labelled else range(top, top + len(part))
    columns = [] if value.ndim == 1 else part.columns if labelled else range(left, left + part.shape[1])
    return Table(
        title,
        [[brief(cell) for cell in row] for row in rows],
        [_label(name) for name in columns],
        [_label(name) for name in index],
        [(int(r), int(c)) for r, c in np.argwhere(marks[top : top + ROWS, left : left + COLUMNS])],
        caption,
    )


def _start(first: int, length: int, room: int) -> int:
    return 0 if first < room else max(0, min(first - 2, length - room))


def _label(name: Any) -> str:
    return brief(name)[1:-1] if isinstance(name, str) else brief(name)


def _scatters(difference: Difference, inputs: dict[str, Any]) -> list[Figure]:
    """Wrong labels are drawn on the input that has one point for each label."""
    labels, marked = difference.expected, difference.marked
    if (
        marked is None
        or not isinstance(labels, np.ndarray)
        or labels.ndim != 1
        or labels.dtype.kind not in "iu"
    ):
        return []
    points = next(
        filter(lambda found: found is not None, (_points(v, len(labels)) for v in inputs.values())), None
    )
    if points is None or not 0 <= labels.min() <= labels.max() < 12:
        return []
    shown = np.sort(
        np.argsort(~marked, kind="stable")[:POINTS]
        if marked.sum() < POINTS // 2
        else np.arange(len(labels))[:POINTS]
    )
    ours, theirs = labels[shown].tolist(), [brief(label) for label in difference.actual[shown]]
    # The student's clusters take the colours of the expected ones that they match.
    colors = {their: our for their, our, wrong in zip(theirs, ours, marked[shown], strict=True) if not wrong}
    for their in theirs:
        own = int(their) if their.isdigit() and len(their) < 3 else -1
        free = [n for n in (own, *range(len(theirs) + 12)) if n >= 0 and n not in colors.values()]
        colors.setdefault(their, free[0])
    places = [(x, y) for x, y in points[shown, :2].tolist()]
    caption = "" if points.shape[1] == 2 else "the first two coordinates"
    ringed = np.flatnonzero(marked[shown]).tolist()
    return [
        Scatter(_TITLES[0], places, ours, caption=caption),
        Scatter(_TITLES[1], places, [colors[their] for their in theirs], ringed=ringed, caption=caption),
    ]


def _points(value: Any, count: int) -> np.ndarray | None:
    if isinstance(value, pd.DataFrame):
        value = (value[["x", "y"]] if {"x", "y"} <= set(value) else value.select_dtypes("number")).to_numpy()
    is_table = isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "iuf"
    usable = is_table and len(value) == count and value.shape[1] >= 2 and np.isfinite(value).all()
    return value.astype(float) if usable else None


def _is_image(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "iuf"
    return is_array and value.ndim == 3 and value.shape[2] == 3 and value.size > 0


def _picture(title: str, pixels: np.ndarray) -> Picture:
    from grader.plots.sketches.pictures import as_png

    levels = pixels * 255 if pixels.dtype.kind == "f" else pixels
    return Picture(title, as_png(np.nan_to_num(levels).clip(0, 255).round().astype(np.uint8)))
