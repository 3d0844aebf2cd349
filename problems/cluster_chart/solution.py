import altair as alt
import pandas as pd


def cluster_chart(df):
    return alt.Chart(df).mark_circle().encode(x="x", y="y", color="Clusters:N")


def random_frame(rng, rows):
    points = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["y", "x"], index=rng.permutation(rows))
    return points.assign(Clusters=rng.integers(4, size=rows), town="Elm")[["town", "Clusters", "y", "x"]]
