from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pandas as pd
import scipy.sparse


@dataclass
class File:
    path: Path


def doubled(n):
    return 2 * scipy.sparse.identity(n, format="csr")


def type_of(s):
    return s.dtype


def tenths(n):
    return {n / 10: n}


def price(cents):
    return Decimal(cents) / 100


def in_tokyo(s):
    return s.dt.tz_convert("Asia/Tokyo")


def levels(s):
    return s.astype(pd.CategoricalDtype(["lo", "hi"], ordered=True))


def dates(s):
    return pd.to_datetime(s)


def saved(name):
    return File(Path("data") / name)
