"""What an instructor would accept passes, and what they would reject has its cause named."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from grader import wire
from grader.compare.figures import figures
from grader.compare.rules import Criteria, Rules, compare

A = np.array
SERIES = pd.Series([1, 2, 3], list("cab"), name="n")
FRAME = pd.DataFrame({"x": [1.5, np.nan], "y": ["a", "b"]}, [7, 3])
CENTERS, LABELS = A([[2.0, 0.0], [0.5, 10.0], [9.0, 1.0]]), A([0, 1, 2, 0])
CLUSTERING = (CENTERS, LABELS, 3)


def difference(actual, expected, scale=1, **rules):
    actual, expected = wire.decode(wire.encode([actual, expected]))
    return compare(actual, expected, Criteria(Rules(**rules), scale))


@pytest.mark.parametrize(
    ("actual", "expected", "rules"),
    [
        ([1, 2], A([1, 2]), {}),
        (((1.0, 2), A([3, 4])), A([[1, 2], [3, 4]]), {}),
        (A([1, 2], "int32"), [1, 2], {}),
        (A([[1, 2]]).view(np.matrix), A([[1, 2]]), {}),
        (A([0.1], "float32"), A([0.1]), {}),
        (0.1 + 0.2, 0.3, {}),
        (1e-17, 0.0, {}),
        (np.float64(3), 3, {}),
        (A(3), 3, {}),
        (A([np.nan, np.inf]), A([np.nan, np.inf]), {}),
        (SERIES.astype("Int64").rename("other"), SERIES, {}),
        (SERIES.astype(float), SERIES, {}),
        (SERIES.astype(object), SERIES, {}),
        (FRAME.astype({"x": "Float64", "y": "category"}), FRAME, {}),
        (pd.Index(["a", "b"]), ["a", "b"], {}),
        ({"b": 2.0, "a": [1]}, {"a": (1,), "b": 2}, {}),
        (dt.date(2024, 1, 2), pd.Timestamp("2024-01-02"), {}),
        (["b", "a"], {"a", "b"}, {}),
        ([(2, 1.0), (1, 0.1 + 0.2)], [(1, 0.3), (2, 1)], {"method": "unordered"}),
        (SERIES.sort_index(), SERIES, {"ignore": ["row_order"]}),
        (FRAME.reset_index(drop=True), FRAME, {"ignore": ["index"]}),
        (
            FRAME.iloc[::-1, ::-1].reset_index(drop=True),
            FRAME,
            {"ignore": ["index", "row_order", "column_order"]},
        ),
        (
            pd.DataFrame({"x": [1.0, 1.0], "y": ["a", "b"]}),
            pd.DataFrame({"x": [1.001, 1.004], "y": ["b", "a"]}),
            {"ignore": ["index", "row_order"], "atol": 0.01},
        ),
        (0.52, 0.5, {"atol": 0.03}),
        (pd.Series([5, 3, 4, 5]), LABELS, {"method": "labels"}),
        ([CENTERS[[2, 0, 1]].tolist(), [1.0, 2.0, 0.0, 1.0], 3], CLUSTERING, {"method": "clustering"}),
    ],
)
def test_accepted(actual, expected, rules):
    assert difference(actual, expected, **rules) is None


@pytest.mark.parametrize(
    ("actual", "expected", "rules", "cause"),
    [
        ([1, 2, 3], SERIES, {}, "expected a Series, got a list"),
        (SERIES.to_frame(), SERIES, {}, "got a DataFrame"),
        (SERIES.reset_index(drop=True), SERIES, {}, "index was lost"),
        (SERIES.sort_index(), SERIES, {}, "wrong order"),
        (FRAME.T, FRAME, {}, "transposed"),
        (FRAME[["y", "x"]], FRAME, {}, "columns are in the wrong order"),
        (FRAME.fillna(0), FRAME, {}, "a value is wrong"),
        (LABELS[:, None], LABELS, {}, "extra dimension"),
        (LABELS + 1, LABELS, {}, "count from 0"),
        (CENTERS.T, CENTERS, {}, "transposed"),
        (A([1, 1]), np.ones((3, 2)), {}, "single row"),
        (A([1, np.nan]), A([1.0, 2]), {}, "NaN"),
        (CENTERS.astype(int), CENTERS, {}, "whole numbers"),
        (None, LABELS, {}, "got None"),
        ("3", 3, {}, "got a string"),
        (["1", "2"], [1, 2], {}, "wrong"),
        (A([3]), 3, {}, "got an array"),
        (1e12 + 1, 10**12, {}, "wrong"),
        (A([2**60 + 1]), A([2**60]), {}, "too high"),
        (np.inf, 1e308, {}, "wrong"),
        (np.zeros(2), A([1e-13, 2e-13]), {"scale": 1e-13}, "whole numbers"),
        (A([1e9, 0.001]), A([1e9, 0.002]), {}, "a value is wrong"),
        ((n for n in [1]), [1], {}, "not data"),
        ({"a": 1}, {"a": 1, "b": 2}, {}, "a key is missing"),
        ([1, 1, 2], [1, 2, 2], {"method": "unordered"}, "an item is missing"),
        ([1, 2], A([1, 2]), {"exact": ["type"]}, "expected an array"),
        (SERIES.astype(float), SERIES, {"exact": ["dtype"]}, "dtype"),
        (SERIES.rename("other"), SERIES, {"exact": ["name"]}, "name"),
        ([0, 1, 1, 0], LABELS, {"method": "labels"}, "number of clusters"),
        ([0, 1, 2, 2], LABELS, {"method": "labels"}, "wrong cluster"),
        ((CENTERS[[1, 0, 2]], LABELS, 3), CLUSTERING, {"method": "clustering"}, "numbered differently"),
        ((CENTERS, LABELS + 1, 3), CLUSTERING, {"method": "clustering"}, "count from 1"),
        ((np.sort(CENTERS, axis=0), LABELS, 3), CLUSTERING, {"method": "clustering"}, "centres"),
        ((CENTERS, LABELS, 2), CLUSTERING, {"method": "clustering"}, "the clusters are right"),
    ],
)
def test_rejected_with_its_cause(actual, expected, rules, cause):
    assert cause in difference(actual, expected, **rules).kind


def test_the_table_shows_the_first_difference_of_a_long_result():
    expected = pd.DataFrame({"a": range(1000), "b": 0.5})
    actual = expected.copy()
    actual.loc[700, "b"] = 9
    found = difference(actual, expected)
    assert found.message == "at index 700, column 'b': expected 0.5, got 9"
    _, yours = figures(found, {})
    ((row, column),) = yours.marked
    assert (yours.index[row], yours.columns[column], yours.rows[row][column]) == ("700", "b", "9")


def test_as_few_points_as_possible_are_blamed():
    assert difference([0, 1, 0, 1, 0, 0], A([1, 1, 1, 1, 0, 0]), method="labels").marked.sum() == 2


def test_a_misassigned_point_is_ringed_whatever_the_numbering():
    points = A([[0, 0], [0, 1], [9, 9], [9, 8], [9, 7]])
    _, yours, *_ = figures(difference([1, 1, 0, 0, 1], A([0, 0, 1, 1, 1]), method="labels"), {"X": points})
    assert (yours.labels, yours.ringed) == ([0, 0, 1, 1, 0], [4])
