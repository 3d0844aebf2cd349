"""Tables of datascience, babypandas and polars, as pandas tables. None of those libraries is imported."""

from collections.abc import Callable
from typing import Any

import pandas as pd


def _polars_column(column: Any) -> pd.Series:
    """`to_pandas` would need pyarrow, which polars does not bring."""
    kind = column.dtype
    if kind.is_integer() and column.null_count():
        return pd.Series(column.to_list(), dtype="Int64", name=column.name)
    as_array = kind.is_integer() or kind.is_float()
    return pd.Series(column.to_numpy() if as_array else column.to_list(), name=column.name)


def _polars_table(table: Any) -> pd.DataFrame:
    return pd.DataFrame({column.name: _polars_column(column) for column in table.get_columns()})


_CONVERSIONS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("datascience", "Table"): lambda table: table.to_df(),
    ("babypandas", "DataFrame"): lambda table: table.to_df(),
    ("babypandas", "Series"): lambda column: column.to_ser(),
    ("polars", "DataFrame"): _polars_table,
    ("polars", "Series"): _polars_column,
}
LIBRARIES = {library for library, _ in _CONVERSIONS}
WITHOUT_INDEX = {"datascience", "polars"}


def converted(value: Any) -> tuple[str, Any] | None:
    """The library's name and the pandas table, if `value` is one of their tables."""
    for kind in type(value).__mro__:
        library = str(kind.__module__).partition(".")[0]
        if convert := _CONVERSIONS.get((library, kind.__name__)):
            return library, convert(value)
    return None
