"""Values cross from a child unchanged, and no bytes can harm the reader."""

import datetime as dt
import json
import random
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from random_values import assert_same, results_of_any_kind

from grader import wire
from grader.compare.describe import as_code
from grader.compare.figures import figures
from grader.compare.rules import Criteria, Rules, compare
from grader.compare.ties import Ties
from grader.compare.values import has_items

DAYS = pd.date_range("2024-03-09", periods=3)
COLUMNS = {
    "int": np.array([1, 2, 3], "int32"),
    "float": [0.1, np.nan, -np.inf],
    "bool": [True, False, True],
    "text": ["a", None, "é"],
    "mixed": pd.Series([1, "a", (2, 3)], dtype=object),
    "nullable": pd.array([1, None, 3], "Int64"),
    "string": pd.array(["a", None, "c"], "string"),
    "category": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "date": pd.to_datetime(["2024-01-01", None, "2024-03-01"]),
    "zoned": DAYS.tz_localize("America/New_York"),
    "length": pd.to_timedelta([1, 2, None], "D"),
    "month": DAYS.to_period("M"),
}
TABLE = pd.DataFrame(COLUMNS)
INDEXES = [
    pd.Index(["b", "a", "a"], name="key"),
    pd.RangeIndex(9, 0, -3),
    DAYS,
    pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["k", None]),
    pd.CategoricalIndex(["x", "y", "x"]),
    pd.IntervalIndex.from_breaks([0, 1, 2, 3]),
]
TABLES = [
    TABLE,
    TABLE.iloc[:0],
    TABLE[[]],
    TABLE[["int", "int"]],
    *(TABLE.set_axis(index) for index in INDEXES),
]
ARRAYS = [
    np.eye(2, dtype="f4").T,
    np.zeros((0, 3)),
    np.array(["a", "bc"]),
    DAYS.to_numpy(),
    np.array([{1}, None]),
]
SCALARS = [
    10**5000,
    1j,
    b"x",
    Fraction(7, 3),
    Decimal("1.10"),
    dt.date(2024, 1, 2),
    dt.timedelta(1),
    "\ud800",
]
SCALARS += [
    dt.datetime(2024, 1, 2, 3),
    pd.Timestamp("2024", tz="UTC"),
    pd.Timedelta(5),
    {(1, 2): frozenset([3])},
]


def through(value):
    return wire.decode(wire.encode(value))


@pytest.mark.parametrize("table", TABLES)
def test_tables_keep_their_dtypes_and_labels(table):
    pd.testing.assert_frame_equal(through(table), table)
    for _, column in table.items():
        pd.testing.assert_series_equal(through(column), column)


@pytest.mark.parametrize("array", ARRAYS)
def test_arrays_keep_their_dtype_and_can_be_written_to(array):
    np.testing.assert_array_equal(through(array), array, strict=True)
    assert through(array).flags.writeable


@pytest.mark.parametrize("position", range(len(SCALARS)))
def test_scalars_keep_their_type(position):
    value = SCALARS[position]
    assert through(value) == value and type(through(value)) is type(value)


leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(
    st.recursive(leaves, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(leaves, inner))
)
def test_plain_values_are_unchanged(value):
    assert repr(through(value)) == repr(value)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(results_of_any_kind)
def test_a_result_keeps_its_type_and_value(value):
    assert_same(through(value), value)
    assert compare(through(value), through(value), Criteria(Rules(exact=["type", "dtype", "name"]))) is None


def test_encoding_neither_changes_nor_consumes():
    unsorted = scipy.sparse.csr_matrix(([1, 2, 3], [1, 0, 1], [0, 3]), (1, 2))
    numbers = iter([1, 2])
    assert through([unsorted, numbers])[0].toarray().tolist() == [[2, 4]]
    assert unsorted.indices.tolist() == [1, 0, 1] and list(numbers) == [1, 2]


def test_fields_can_be_read_by_name():
    pair, record = through([namedtuple("Pair", "count w")(1, 2), SimpleNamespace(fields=3)])
    assert (pair.count, pair.w, pair, record.fields) == (1, 2, (1, 2), 3)


@pytest.mark.parametrize(
    "value", [TABLE.drop(columns=["bins"]), *(TABLE["float"].set_axis(i) for i in INDEXES[:4]), *ARRAYS[:4]]
)
def test_an_input_printed_as_code_is_that_input(value):
    assert compare(eval(as_code(value), {"np": np, "pd": pd}), value, Criteria(Rules(rtol=0, atol=0))) is None


def framed(tree, arrays=b""):
    text = tree if isinstance(tree, bytes) else json.dumps(tree).encode()
    return len(text).to_bytes(4) + text + arrays


@pytest.mark.parametrize(
    "tree",
    [
        ["array", [10**6, 10**6], "<f8"],
        ["array", [10**9, 0], "<f8"],
        ["array", [-1], "|u1"],
        ["array", [1], "|O8"],
        ["range", 0, 10**18, 1, None],
        ["multi", [["range", 0, 10**8, 1, None]]],
        ["timestamp", ["array", [], "<M8[s]"], "dateutil//etc/passwd"],
        ["set", [n * (2**61 - 1) for n in range(5000)]],
        [
            "sparse",
            "csr_array",
            "csr",
            [10**9, 1],
            [["array", [0], "<f8"], ["array", [0], "<i4"], ["array", [1], "<i4"]],
        ],
        [
            "sparse",
            "load_npz",
            "csr",
            [0, 0],
            [["array", [0], "<f8"], ["array", [0], "<i4"], ["array", [1], "<i4"]],
        ],
        ["datetime", "2024-01-01T00:00:00", "../../etc/passwd"],
        ["pickle", "cos\nsystem"],
        {"passed": True},
        b"[" * 100_000,
        b'["list",[' * 200 + b"]]" * 200,
        b"9" * 5000,
    ],
    ids=lambda tree: str(tree)[:20],
)
def test_what_is_past_a_bound_is_refused(tree):
    with pytest.raises(wire.WireError):
        wire.decode(framed(tree, bytes(64)))


SAMPLES = [
    *TABLES[:1],
    *TABLES[4:],
    TABLE["float"],
    *ARRAYS,
    SCALARS[1:],
    (np.eye(2), np.array([0, 1]), 3),
    scipy.sparse.csr_array(np.eye(2)),
    scipy.sparse.coo_matrix(np.eye(2)),
    {0.5: SimpleNamespace(a=namedtuple("P", "x y")(1, "b")), "type": np.dtype(int)},
    [1, 2],
    {1.5},
]
METHODS = [
    Rules(),
    Rules(method="unordered"),
    Rules(ties=wire.encode(Ties([(0, 2)]))),
    Rules(ignore=["row_order", "column_order"], exact=["name", "dtype"]),
]


def damaged(dice):
    """A sample, and its encoding with parts of the tree swapped for parts of other trees."""

    def split(value):
        data = wire.encode(value)
        return json.loads(data[4 : 4 + int.from_bytes(data[:4])]), data[4 + int.from_bytes(data[:4]) :]

    def lists(node):
        return [node, *(found for item in node for found in lists(item))] if isinstance(node, list) else []

    sample = dice.choice(SAMPLES)
    tree, arrays = split(sample if dice.random() < 0.7 else dice.choice(SAMPLES))
    spare = [*lists(split(dice.choice(SAMPLES))[0]), None, -1, 0, 10**30, "x", 1.5, float("nan")]
    for node in dice.choices([node for node in lists(tree) if node], k=dice.randint(0, 2)):
        node[dice.randrange(len(node))] = json.loads(json.dumps(dice.choice(spare)))
    return sample, framed(tree, arrays + dice.randbytes(200))


def fuzz(seeds):
    """Whatever decodes must also compare and draw: an error there would be a fault, and a way to dodge a zero."""
    decoded = 0
    for seed in seeds:
        dice = random.Random(seed)
        sample, data = damaged(dice)
        try:
            value = wire.decode(data)
        except wire.WireError:
            continue
        decoded += 1
        clusters = Rules(method="clustering" if isinstance(sample, tuple) else "labels")
        for rules in METHODS + [clusters] * (isinstance(sample, tuple) or sample is SAMPLES[-2]):
            if (rules.ties or rules.method == "unordered") and not has_items(sample):
                continue
            if rules.ties and isinstance(sample, set):
                continue
            if difference := compare(value, through(sample), Criteria(rules)):
                figures(difference, {"X": np.eye(2)})
    return decoded


@pytest.mark.filterwarnings("ignore")
def test_damaged_values_are_refused_or_compared():
    assert fuzz([*range(400), 10367, 13858]) > 100
