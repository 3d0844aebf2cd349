"""Drawing a line of code on made-up data, and passing it through the wire as a student's process would."""

import ast
import warnings

import altair as alt
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import yaml
from helpers import ROOT

from grader import wire
from grader.compare.rules import Criteria, Rules, compare
from grader.plots.reading import drawn_by
from grader.plots.reference import required

matplotlib.use("agg")
FAMILIES = yaml.safe_load((ROOT / "tests/samples/plots/families.yaml").read_text(encoding="utf-8"))


def data(changed=False):
    """With `changed`, one value of one column is different."""
    rng = np.random.default_rng(1)
    d = pd.DataFrame({"a": np.arange(24.0), "b": rng.uniform(4, 16, 24), "c": rng.uniform(1, 5, 24)})
    d = d.assign(
        g=["north", "south", "west"] * 8, h=["p", "q"] * 12, t=pd.date_range("2024-01-01", periods=24)
    )
    if changed:
        d.loc[2, "b"] = 20.5
    s = pd.Series(d.b.to_numpy()[:6], pd.date_range("2024-01-31", periods=6, freq="ME"))
    return {"d": d, "m": d.groupby("g").b.mean(), "w": d.pivot_table("b", "g", "h"), "s": s}


def drawn(code, changed=False):
    *statements, last = ast.parse(code).body
    scope = {"plt": plt, "np": np, "pd": pd, "sns": sns, "alt": alt, **data(changed)}

    def call():
        exec(compile(ast.Module(statements, []), "<drawing>", "exec"), scope)
        return eval(ast.unparse(last), scope)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return wire.decode(wire.encode(drawn_by(call), strict=True))


def reference(code, changed=False):
    return wire.decode(wire.encode(required(drawn(code, changed), code)))


def difference(actual, expected, **rules):
    return compare(actual, expected, Criteria(Rules(method="plot", **rules)))
