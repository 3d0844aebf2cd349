"""pandas objects from their parts, in any version of pandas, with no dtype inferred."""

from typing import Any

import numpy as np
import pandas as pd

_TEXT = pd.Series([""]).dtype


def text_of(cells: np.ndarray, dtype: str) -> Any:
    """Cells that are strings or None. Before pandas 3, "str" is an array of objects with NaN for None."""
    if dtype == "string" or _TEXT.name == "str":
        return pd.array(cells, dtype)
    cells[pd.isna(cells)] = np.nan
    return cells


def nullable_parts(array: Any) -> tuple[np.ndarray, np.ndarray]:
    kind = array.dtype.numpy_dtype
    return array.to_numpy(kind, na_value=kind.type(0)), array.isna()


def nullable_of(cells: np.ndarray, missing: np.ndarray) -> Any:
    kinds = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
    array = kinds.get(cells.dtype.kind, pd.arrays.IntegerArray)(cells, missing)
    array.dtype  # noqa: B018  # pandas only now finds out that it has no such dtype
    return array


def index_of(values: Any, name: Any) -> pd.Index:
    return pd.Index(values, _kept(values), name=name, tupleize_cols=False)


def series_of(values: Any, index: pd.Index, name: Any) -> pd.Series:
    return pd.Series(values, index, _kept(values), name, copy=False)


def frame_of(columns: list[Any], index: pd.Index, labels: pd.Index) -> pd.DataFrame:
    if len({column.dtype for column in columns}) == 1 and isinstance(columns[0], np.ndarray):
        return pd.DataFrame(np.array(columns).T, index, labels, _kept(columns[0]), copy=False)
    kept = [pd.Series(column, dtype=object) if _kept(column) else column for column in columns]
    frame = pd.DataFrame(dict(enumerate(kept)), pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, labels
    return frame


def _kept(values: Any) -> Any:
    """The dtype to insist on: pandas would otherwise infer another for objects."""
    return object if values.dtype == object else None
