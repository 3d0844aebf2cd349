import pandas as pd


def row_score(df):
    return df.apply(lambda row: row["y"] + 2 ** row["x"], axis=1)


def random_frame(rng, rows):
    return pd.DataFrame({"x": rng.integers(0, 40, rows), "y": rng.integers(-500, 500, rows)})
