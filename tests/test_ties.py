"""Tied rows may come in any order, and any may make the cut, unless the reference breaks the tie."""

from collections import Counter

import msgspec
import numpy as np
import pandas as pd
import polars
import pytest
from datascience import Table

from grader import wire
from grader.compare.reference import rules_for, tie_probe
from grader.compare.rules import Criteria, Rules, compare

pytestmark = pytest.mark.filterwarnings("ignore:The inplace keyword")

# The rows with k = 5 tie, and so do those with k = 3. Row "x" ties too, but is not `ok`.
ROWS = pd.DataFrame({"name": list("abcdefgx"), "k": [3, 5, 9, 5, 3, 5, 1, 5], "ok": [True] * 7 + [False]})
TOP = 't.sort_values("k", ascending=False)'


def rows(names):
    return ROWS.iloc[[ROWS.name.tolist().index(name) for name in names]]


def run(code, table):
    names = {"np": np, "pd": pd, "Counter": Counter}
    exec(code, names)
    return wire.plain(names["f"](table))


def passes(body, answer, table=None, probe=True, **written):
    *lines, last = body.split("; ")
    code = "\n    ".join(["def f(t):", *lines, f"return {last}"])
    table = ROWS[ROWS.ok] if table is None else table
    fresh = table.copy if isinstance(table, pd.DataFrame) else lambda: table
    expected, probing = run(code, fresh()), tie_probe(code, "f(t)")
    probed = run(f"{code}\n{probing}", fresh()) if probe and probing else None
    rules = rules_for(expected, Rules(**written), code, "f(t)", probed)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(rules), type=Rules)
    return compare(wire.plain(answer), expected, Criteria(stored)) is None


@pytest.mark.parametrize("probe", [True, False])
@pytest.mark.parametrize(
    ("body", "form"),
    [
        (TOP, lambda t: t),
        ('t.sort_values("k")[::-1]', lambda t: t),
        (f"{TOP}.reset_index(drop=True)", lambda t: t.reset_index(drop=True)),
        ('t.sort_values(by=["k"], ascending=False, inplace=True); t["n"] = 1; t', lambda t: t.assign(n=1)),
        ('t.set_index("name").k.sort_values(ascending=False)', lambda t: t.set_index("name").k),
        (f's = {TOP}; s[s.k > 0][["name", "k"]]', lambda t: t[["name", "k"]]),
    ],
)
def test_ties_come_in_any_order(body, form, probe):
    for right in ("cbdfaeg", "cfdbeag", "cdfbeag"):
        assert passes(body, form(rows(right)), probe=probe)
    for wrong in ("bcdfaeg", "cbdafeg", "cbbfaeg", "cbdxaeg", "geafdbc", "cbdfae"):
        assert not passes(body, form(rows(wrong)), probe=probe)


@pytest.mark.parametrize(
    ("body", "form"),
    [
        (f"{TOP}.head(3)", lambda t: t),
        ('t.nlargest(3, "k")', lambda t: t),
        ('t.sort_values("k").tail(3).iloc[::-1]', lambda t: t),
        (f"s = {TOP}; top = s.iloc[:3]; top.reset_index(drop=True)", lambda t: t.reset_index(drop=True)),
        (f'{TOP}["name"][:3].tolist()', lambda t: t.name.tolist()),
        (f"list({TOP}.index[:3])", lambda t: t.index),
        ("np.argsort(t.k.to_numpy())[::-1][:3]", lambda t: t.index.to_numpy()),
        ("Counter(dict(zip(t.name, t.k))).most_common(3)", lambda t: list(zip(t.name, t.k, strict=True))),
        ("[n for n, _ in sorted(zip(t.name, t.k), key=lambda p: -p[1])[:3]]", lambda t: list(t.name)),
        ("t.name.repeat(t.k).value_counts().head(3)", lambda t: t.set_index("name").k),
    ],
)
def test_any_tied_row_may_make_the_cut(body, form):
    for right in ("cbd", "cfb", "cdf"):
        assert passes(body, form(rows(right)))
    for wrong in ("bdf", "cba", "cbb", "cbx", "bcd", "cb", "cbdf"):
        assert not passes(body, form(rows(wrong)))


def test_a_cut_where_the_order_is_free():
    for body, form, rules in (
        ('t.nlargest(3, "k")', lambda t: t, {"method": "unordered"}),
        ('t.set_index("name").k.nlargest(3).to_dict()', lambda t: dict(zip(t.name, t.k, strict=True)), {}),
    ):
        assert passes(body, form(rows("fdc")), **rules)
        assert not passes(body, form(rows("fdb")), **rules)


def test_one_of_several_that_tie_for_first():
    table = rows("abdef")
    assert [passes(f'{TOP}["name"].iloc[0]', name, table) for name in "bdfax"] == [True] * 3 + [False] * 2


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ('t.sort_values(["k", "name"], ascending=[False, True])', {}),
        ('t.sort_values("k", ascending=False, kind="stable")', {}),
        (f't = t.sort_values("name"); {TOP}', {}),
        ('t.nlargest(7, "k", keep="first")', {}),
        ("t.iloc[[2, 1, 3, 5, 0, 4, 6]]", {}),
        ('t.sort_values("k"); t.iloc[[2, 1, 3, 5, 0, 4, 6]]', {}),
        (TOP, {"exact": ["row_order"]}),
    ],
)
def test_a_tie_that_the_reference_breaks_stays_broken(body, rules):
    assert not passes(body, rows("cfdbeag"), **rules)


@pytest.mark.parametrize(
    ("make", "body"),
    [
        (Table.from_df, 't.sort("k", descending=True).take(np.arange(3))'),
        (lambda t: polars.DataFrame(t.to_dict("list")), 't.sort("k", descending=True).head(3)'),
    ],
)
def test_ties_in_other_libraries(make, body):
    table = make(ROWS[ROWS.ok])
    assert passes(body, make(rows("cfd")), table) and not passes(body, make(rows("cfa")), table)


def test_groups_of_polars_come_in_any_order():
    table, answer = polars.DataFrame({"g": list("aab")}), polars.DataFrame({"g": list("ab"), "len": [2, 1]})
    assert all(passes('t.group_by("g").len()', each, table) for each in (answer, answer.reverse()))
    assert not passes('t.group_by("g").len().sort("g")', answer.reverse(), table)


def test_a_variable_is_probed_too():
    code = "ranked = t.sort_values('k', ascending=False)\ntop = ranked.head(2)"
    names = {"t": ROWS[ROWS.ok]}
    exec(code, names)
    expected = names["top"]
    exec(tie_probe(code, "top"), names)
    criteria = Criteria(rules_for(expected, Rules(), code, "top", wire.plain(names["top"])))
    assert [compare(rows(each), expected, criteria) is None for each in ("cb", "cf", "cx")] == [
        True,
        True,
        False,
    ]
