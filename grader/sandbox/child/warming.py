"""Paying once, in the fork server, for what libraries do on first use and each child would do again.

Nothing here may change what students' code can see. So it draws no random number from a global generator,
sets no option, and leaves no figure open.
"""

import contextlib
import io

import numpy as np
import pandas as pd

from grader import inputs
from grader.sandbox.child import calls
from grader.sandbox.protocol import Call, Setup

_TABLES = """(
    table.apply(lambda row: row["x"] + 2 ** row["y"], axis=1),
    table.apply(lambda column: column.iloc[0]),
    table[table.x > 1].sort_values("y").groupby("x").y.mean(),
    np.array([np.argmin(np.linalg.norm(points - point, axis=1)) for point in points]),
    np.stack([points[points[:, 0] == 0].mean(axis=0), np.unique(points).sum() * np.ones(2)]),
    np.array_equal(points, points) and np.allclose(points, points),
)"""


def warm_up(setup: Setup) -> None:
    table = pd.DataFrame({"x": [1, 2], "y": [3, 4]}, index=[7, 5])
    call = Call(
        None, None, compile(_TABLES, "", "eval"), inputs=inputs.pack({"table": table, "points": np.eye(2)})
    )
    for _ in range(12):  # Python specialises code that has run a few times
        calls.perform(call, {})
    pd.read_csv(io.StringIO("a,b\nx,1\ny,2.5\n")).a.value_counts()
    for library, exercise in (("matplotlib", _draw), ("sklearn", _fit)):
        if library in setup.libraries:
            with contextlib.suppress(ImportError):
                exercise(table)


def _draw(table: pd.DataFrame) -> None:
    import matplotlib.pyplot as plt

    for draw in (table.y.plot.bar, table.y.plot.hist, table.y.plot, lambda: plt.scatter(table.x, table.y)):
        draw()
        plt.close("all")


def _fit(table: pd.DataFrame) -> None:
    from sklearn.cluster import KMeans
    from sklearn.linear_model import LinearRegression

    KMeans(1, random_state=0).fit(table)
    LinearRegression().fit(table, table.y).score(table, table.y)
