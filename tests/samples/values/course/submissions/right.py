import os.path
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import scipy.sparse


@dataclass
class File:
    path: str


def apply(function, value):
    return function(value)


def doubled(n):
    return scipy.sparse.diags(np.full(n, 2.0))


def type_of(s):
    return s.dtype.name


def tenths(n):
    return {n * 0.1: n}


def price(cents):
    return cents * Decimal("0.010")


def in_tokyo(s):
    return s.dt.tz_convert("Japan")


def levels(s):
    return s.astype("category").cat.reorder_categories(["lo", "hi"], ordered=True)


def dates(s):
    return s.astype("datetime64[s]")


def saved(name):
    return File(os.path.join("data", name))


def top_three(df):
    return df.sort_values(["score", "name"]).iloc[::-1][:3]


def components(X):
    return -np.linalg.svd(X - X.mean(axis=0))[2][:2]
