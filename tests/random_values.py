"""Values of every supported kind, for property tests, and a strict test of sameness."""

import collections
import datetime as dt
import pathlib
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import scipy.sparse
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

ZONES = ["UTC", "Asia/Tokyo", "America/New_York", dt.timezone(dt.timedelta(hours=5, minutes=30))]
COLUMNS = [
    *(
        lambda n, dtype=dtype: n.astype(dtype)
        for dtype in ("int64", "int8", "uint16", "float32", "bool", "complex")
    ),
    *(
        lambda n, dtype=dtype: pd.array([each % 2 if each else None for each in n], dtype)
        for dtype in ("Int32", "Float64", "boolean")
    ),
    *(
        lambda n, dtype=dtype: pd.Series([f"é{each}" if each else None for each in n], dtype=dtype).array
        for dtype in ("str", "string")
    ),
    *(
        lambda n, zone=zone: pd.to_datetime(n * 40, unit="D", utc=True).tz_convert(zone).array
        for zone in ZONES
    ),
    lambda n: np.where(n, n / 7, np.nan),
    lambda n: np.fromiter(([None, "a", (1, 2), 1.5][each % 4] for each in n), object),
    lambda n: pd.Categorical.from_codes(n % 3 - 1, ["z", "a", "unused"], ordered=True),
    lambda n: pd.cut(n, [-1, 3, 9]),
    lambda n: n.astype("M8[s]"),
    lambda n: n.astype("m8[ms]"),
    lambda n: pd.PeriodIndex.from_ordinals(n, freq="Q").array,
]
INDEXES = [
    lambda n: pd.RangeIndex(len(n)),
    lambda n: pd.RangeIndex(len(n), 0, -1, name="down"),
    lambda n: pd.bdate_range("2024-01-02", periods=len(n)),
    lambda n: pd.date_range("2024-03-09", periods=len(n), freq="W-MON", tz="America/New_York", name="week"),
    lambda n: pd.timedelta_range(0, periods=len(n), freq="2h"),
    lambda n: pd.MultiIndex.from_arrays([n % 2, n / 2], names=["a", None]),
    *(lambda n, column=column: pd.Index(column(n), tupleize_cols=False) for column in COLUMNS),
]


@st.composite
def tables(draw):
    numbers = np.array(draw(st.lists(st.integers(0, 9), min_size=1, max_size=5)))
    columns = [make(numbers) for make in draw(st.lists(st.sampled_from(COLUMNS), min_size=1, max_size=4))]
    table = pd.DataFrame({f"c{n}": pd.Series(column, dtype=column.dtype) for n, column in enumerate(columns)})
    table.index = draw(st.sampled_from(INDEXES))(numbers)
    return draw(st.sampled_from([table, table["c0"], table.index]))


def sparse(*layouts):
    kinds = [
        getattr(scipy.sparse, f"{layout}_{family}") for layout in layouts for family in ("matrix", "array")
    ]
    cells = hnp.arrays("f8", (3, 4), elements=st.sampled_from([0, 0, 1.5, -2]))
    return st.builds(lambda kind, dense: kind(dense), st.sampled_from(kinds), cells)


def nested(leaves, *more):
    def containers(inner):
        lists, dicts = st.lists(inner, max_size=3), st.dictionaries(keys, inner, max_size=3)
        return st.one_of(lists, lists.map(tuple), dicts, *(make(lists, dicts) for make in more))

    return st.recursive(leaves, containers, max_leaves=4)


moments = st.datetimes(
    dt.datetime(1971, 1, 1),
    dt.datetime(2037, 1, 1),
    timezones=st.sampled_from([None, dt.UTC, ZoneInfo("Europe/Paris"), ZONES[-1]]),
)
keys = st.one_of(st.none(), st.integers(), st.floats(allow_nan=False), st.text(max_size=3), st.dates())
scalars = st.one_of(
    keys, st.booleans(), st.floats(), st.binary(max_size=3), st.decimals(allow_nan=False), st.fractions(), st.timedeltas(), st.times(),
    moments, moments.map(pd.Timestamp), st.sets(keys, max_size=3), st.frozensets(keys, max_size=3), st.sampled_from([pd.NA, pd.NaT, pathlib.PurePosixPath("a/b.csv")]),
)  # fmt: skip
arrays = hnp.arrays(
    st.sampled_from(["i1", ">i4", "u8", "f4", "f8", "c16", "?", "U3", "S2", "M8[D]", "m8[s]"]),
    hnp.array_shapes(min_dims=0, min_side=0, max_side=3),
)
results_of_any_kind = tables() | nested(scalars | arrays | tables() | sparse("csr", "csc", "coo"))
inputs_of_any_kind = tables() | nested(
    st.one_of(
        scalars, arrays.map(np.transpose), tables(), sparse("csr", "csc", "coo", "lil", "dok", "dia", "bsr"),
        st.builds(range, st.integers(), st.integers()), st.text(max_size=5).map(collections.Counter), st.integers(0, 99).map(np.int16),
    ),
    lambda lists, _: lists.map(lambda items: collections.deque(items, 3)),
    lambda _, dicts: dicts.map(collections.OrderedDict) | dicts.map(lambda items: collections.defaultdict(list, items)),
)  # fmt: skip


def assert_same(found, wanted):
    assert type(found) is type(wanted)
    if isinstance(wanted, (pd.DataFrame, pd.Series)):
        assert_same(found.index, wanted.index)
        same = pd.testing.assert_frame_equal if wanted.ndim == 2 else pd.testing.assert_series_equal
        same(found, wanted, check_exact=True)
    elif isinstance(wanted, pd.Index):
        pd.testing.assert_index_equal(found, wanted, exact=True)
        assert getattr(found, "freq", None) == getattr(wanted, "freq", None)
    elif scipy.sparse.issparse(wanted):
        assert_same(found.toarray(), wanted.toarray())
    elif isinstance(wanted, np.ndarray):
        assert (found.dtype, found.shape, found.tobytes()) == (wanted.dtype, wanted.shape, wanted.tobytes())
        assert found.flags.writeable
    elif isinstance(wanted, dict):
        assert_same(list(found.items()), list(wanted.items()))
    elif isinstance(wanted, (list, tuple, collections.deque)):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair)
    elif isinstance(wanted, (set, frozenset)):
        assert sorted(map(repr, found)) == sorted(map(repr, wanted))
    elif isinstance(wanted, (dt.datetime, dt.time)):  # `fold` counts only where it changes the offset
        assert (found.isoformat(), str(found.tzinfo)) == (wanted.isoformat(), str(wanted.tzinfo))
    else:
        assert repr(found) == repr(wanted)
