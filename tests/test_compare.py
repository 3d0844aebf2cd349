"""What an instructor would accept passes, and what they would reject has its cause named."""

import datetime as dt
from collections import namedtuple
from dataclasses import make_dataclass
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars
import pytest
import scipy.sparse as sp
from datascience import Table

from grader import wire
from grader.compare.figures import figures
from grader.compare.reference import rules_for
from grader.compare.rules import Criteria, Rules, compare

A = np.array
SERIES = pd.Series([1, 2, 3], list("cab"), name="n")
FRAME = pd.DataFrame({"x": [1.5, np.nan], "y": ["a", "b"]}, [7, 3])
CENTERS, LABELS = A([[2.0, 0.0], [0.5, 10.0], [9.0, 1.0]]), A([0, 1, 2, 0])
CLUSTERING = (CENTERS, LABELS, 3)
HUGE = sp.identity(200_000, format="csr")
TOKYO = pd.Series(pd.to_datetime(["2024-01-09 23:30"], utc=True)).dt.tz_convert("Asia/Tokyo")
SIZES = pd.Series(["hi", "lo"], dtype=pd.CategoricalDtype(["lo", "hi"], ordered=True))
Point, Size = make_dataclass("Point", ["x", "y"]), namedtuple("Size", "w h")
COLUMNS = {"a": [1, 2], "b": ["u", "v"]}
COMPONENTS = A([[0.6, 0.8, 0.0], [0.8, -0.6, 0.0]])
SHARES = pd.Series([0.12345, 0.5, 0.37655], list("abc"))
SIGN = {"method": "up_to_sign"}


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
        (HUGE.tocoo() * (1 + 1e-12), HUGE, {}),
        ([[1, 0], [0, 1]], sp.identity(2), {}),
        (sp.dok_array(np.eye(2)), np.eye(2), {}),
        (sp.coo_array(([1, 1, 0], ([0, 0, 1], [0, 0, 1]))), sp.csr_array([[2, 0], [0, 0]]), {}),
        (Point(0.1 + 0.2, [1]), Point(0.3, A([1])), {}),
        ([Point(2, 0), Point(1, 0)], [Point(1, 0), Point(2, 0)], {"method": "unordered"}),
        ((2, 3), Size(2, 3), {}),
        (namedtuple("S", "h w")(3, 2), Size(2, 3), {}),
        (np.float64, np.dtype(float), {}),
        (np.dtype(float), "float64", {}),
        (pd.Series({"a": int}), pd.DataFrame({"a": [1]}).dtypes, {}),
        (np.dtype("M8[s]"), np.dtype("M8[ns]"), {}),
        ("data/./a.csv", Path("data/a.csv"), {}),
        (Table().with_columns(COLUMNS), Table().with_columns(COLUMNS), {"exact": ["type"]}),
        (pd.DataFrame(COLUMNS, [7, 3]), Table().with_columns(COLUMNS), {}),
        (polars.DataFrame(COLUMNS), pd.DataFrame(COLUMNS), {}),
        (polars.Series([1, None]), polars.Series([1.0, None]), {}),
        ({(3 * 0.1, "a"): 1}, {(0.3, "a"): 1}, {}),
        (pd.Series([1], [0.3 + 1e-10]), pd.Series([1], [0.3]), {}),
        (Decimal("0.350"), Decimal("0.35"), {}),
        (0.35, Decimal("0.35"), {}),
        (TOKYO.dt.tz_convert("Japan").dt.as_unit("s"), TOKYO, {"exact": ["dtype"]}),
        (TOKYO[0].to_pydatetime().astimezone(dt.timezone(dt.timedelta(hours=9))), TOKYO[0], {}),
        (-COMPONENTS[0], COMPONENTS[0], SIGN),
        ((COMPONENTS * [[1], [-1]]).tolist(), COMPONENTS, SIGN),
        (pd.DataFrame(COMPONENTS.T * [-1, 1]), pd.DataFrame(COMPONENTS.T), SIGN),
        ("a  \nb\n\n", "a\nb", {"method": "printed"}),
        (A([[2018]]), 2018, {"ignore": ["dimensions"]}),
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
        (HUGE * 2, HUGE, {}, "a value is wrong"),
        (sp.csr_array([[0, 1], [0, 0]]), sp.csr_array([[0, 0], [1, 0]]), {}, "transposed"),
        (HUGE, np.eye(2), {}, "shape"),
        (sp.coo_array(np.eye(2)), sp.lil_array(np.eye(2)), {"exact": ["type"]}, "format"),
        (Point(1, 2), Point(2, 1), {}, "wrong"),
        (make_dataclass("Vector", ["x", "y"])(1, 2), Point(1, 2), {}, "wrong class"),
        (namedtuple("S", "h w")(2, 3), Size(2, 3), {}, "wrong"),
        ((2, 3), Size(2, 3), {"exact": ["name"]}, "wrong names"),
        (np.float32, np.dtype(float), {}, "the value is wrong"),
        ("a.csv", Path("data/a.csv"), {}, "the value is wrong"),
        (Path("a.csv"), Path("data/a.csv"), {}, "wrong"),
        (Table().with_columns(COLUMNS).take([1, 0]), Table().with_columns(COLUMNS), {}, "wrong"),
        (pd.DataFrame(COLUMNS), polars.DataFrame(COLUMNS), {"exact": ["type"]}, "expected a polars"),
        ({0.31: 1}, {0.3: 1}, {}, "a key is missing"),
        ({2: 1}, {1: 1}, {"atol": 1}, "a key is missing"),
        (Decimal("250000.36"), Decimal("250000.35"), {}, "wrong"),
        (0.1 + 0.2, Decimal("0.3"), {}, "wrong"),
        (TOKYO.dt.tz_convert("UTC"), TOKYO, {}, "wrong"),
        (TOKYO.dt.tz_convert("UTC"), TOKYO.dt.tz_convert("Europe/London"), {}, "wrong"),
        (pd.Series([1], TOKYO.dt.tz_convert("UTC")), pd.Series([1], TOKYO), {}, "labels"),
        (TOKYO[0].to_pydatetime().astimezone(ZoneInfo("Asia/Seoul")), TOKYO[0], {}, "wrong"),
        (SIZES.cat.reorder_categories(["hi", "lo"]), SIZES, {"exact": ["dtype"]}, "wrong order"),
        (SIZES.cat.as_unordered(), SIZES, {"exact": ["dtype"]}, "should be ordered"),
        (abs(COMPONENTS), COMPONENTS, SIGN, "wrong"),
        (COMPONENTS * [1, -1, 1], COMPONENTS, SIGN, "wrong"),
        (abs(COMPONENTS.T[:, 1:]), COMPONENTS.T[:, 1:], SIGN, "wrong"),
        (" a", "a", {"method": "printed"}, "line is wrong"),
        ("a", "a\nb", {"method": "printed"}, "too few"),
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


@pytest.mark.parametrize(
    ("actual", "expected", "said"),
    [
        (0.123, 0.12345, "the expected one rounded"),
        (SHARES.round(2), SHARES, "the expected one rounded"),
        (0.12345, 0.12, "once it is rounded"),
        (SHARES * 100, SHARES, "100 times too large"),
        ({"a": 0.25}, {"a": 25}, "100 times too small"),
        (SHARES * 7, SHARES, "shares that add up to 1 are expected"),
        (LABELS[:, None], LABELS, "extra dimension"),
        (SERIES.to_frame(), SERIES, "in a DataFrame, and a Series is expected"),
        (SERIES.reset_index(), SERIES, "should be the index"),
        (SERIES, SERIES.to_frame(), "in a Series, and a DataFrame is expected"),
        (SERIES[:1], 1, "inside a Series"),
        ("6.5", 6.5, "written as text"),
        (FRAME.assign(x=["1.5", None]), FRAME, "written as text"),
        (SERIES.mean, 2.0, "`()`"),
        (map(abs, [1]), [1], "iterator"),
        ([3, 2, 1], [1, 2, 3], "reverse order"),
        (SERIES.sort_index(), SERIES, "another order"),
        (SERIES.reset_index(drop=True), SERIES, "lost their labels"),
        (FRAME, FRAME.reset_index(drop=True), "should be reset"),
        (FRAME, FRAME.dropna(), "missing values (NaN) are left out"),
        (FRAME, FRAME.fillna(0), "has missing values"),
        (FRAME.assign(z=1), FRAME, "others too"),
        (SERIES[1:], SERIES, "some are missing"),
        (TOKYO.dt.tz_convert("UTC"), TOKYO, "another time zone"),
        ((1, 25.0), (2, 0.25), ""),
        ((1, "x", 25.0), (1, "x", 0.25), "100 times"),
        (7, 7.25, ""),
        (6.5, 7.25, ""),
        (0, 3, ""),
        ("6", 6.5, ""),
        (SERIES.to_frame() + 1, SERIES, ""),
        (SERIES.reset_index(drop=True) * 3, SERIES, ""),
        (A([12.345, 0.5]), A([0.12345, 0.5]), ""),
        (FRAME.assign(y="c"), FRAME.dropna(), ""),
        ([3, 2, 2], [1, 2, 3], ""),
        ((2, [1.5, 4]), ([1.5, 4], 2), "returned are right, but in another order"),
        (([1.5, 4],), ([1.5, 4], 2), "more are expected"),
        ([9, 4, 1], [9, 4, 1, 0], "ends too soon"),
        ([4, 1, 0], [9, 4, 1, 0], "lacks its beginning"),
        ([7, 4, 1, 0], [9, 4, 1, 0], "Only the first item"),
        (np.arange(12).reshape(6, 2), np.arange(12).reshape(2, 3, 2), "another shape"),
        (A([[2, 4], [9, 15]]), A([[1, 2], [3, 5]]), "Each row is the right one"),
        (FRAME.assign(z=FRAME.x, w=1), FRAME.x, "One column of the DataFrame"),
        ([None, None], [1, 2], "reaches no `return`"),
        ([np.nan] * 3, [1, 2, 4], "is missing (NaN)"),
        (Decimal("250000.36"), Decimal("250000.35"), ""),
    ],
)
def test_a_hint_is_given_only_when_it_explains_the_whole_difference(actual, expected, said):
    hint = difference(actual, expected).hint
    assert said in hint if said else not hint


@pytest.mark.parametrize(
    ("actual", "expected", "rules"),
    [
        (6.5, 4242, {}),
        ([1, 6.5], [1, 4242], {}),
        (("a", 6.5), ("a", 4242), {}),
        ({"a": 1}, {"a": 1, 4242: 1}, {}),
        ({1}, {4242}, {}),
        (np.zeros(2), np.zeros(4242), {}),
        ([0], [0] * 4242, {}),
        (pd.Series([1], [5]), pd.Series([1], [4242]), {}),
        (pd.Series([1], [5]), pd.Series([1, 2], [5, 4242]), {}),
        (pd.Series([1], [5]), pd.Series([2], [4242]), {"ignore": ["index"]}),
        (SERIES, SERIES.rename(4242), {"exact": ["name"]}),
        (sp.csr_array([[1]]), sp.csr_array([[4242]]), {}),
        ("1", "1\n4242", {"method": "printed"}),
    ],
)
def test_the_blind_message_does_not_hold_the_answer(actual, expected, rules):
    found = difference(actual, expected, **rules)
    assert found.blind and "4242" not in (found.blind + found.hint + found.kind).replace(",", "")


def test_messages_name_the_place():
    assert difference(6.5, 7.25).blind == "got 6.5, which is not the expected value"
    assert (
        difference(("a", Size(1, 2)), ("a", Size(1, 3))).message
        == "the 2nd item: the field `h`: expected 3, got 2"
    )
    assert difference("a\nc\nd", "a\nb\ne", method="printed").message == "line 2: expected 'b', got 'c'"


def test_an_author_must_say_which_way_a_square_table_of_components_runs():
    with pytest.raises(ValueError, match="signs: rows"):
        rules_for(COMPONENTS[:, :2], Rules(**SIGN), "")
    assert difference(COMPONENTS[:, :2] * [1, -1], COMPONENTS[:, :2], signs="columns", **SIGN) is None


def test_the_expected_labels_are_shown_in_the_students_numbering():
    found = difference([7, 7, 3, 3, 7], A([0, 0, 1, 1, 1]), method="labels")
    assert found.expected.tolist() == [7, 7, 3, 3, 3]
    assert found.marked.tolist() == (found.expected != found.actual).tolist()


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
    assert (yours.labels, yours.ringed) == ([1, 1, 0, 0, 1], [4])
