import pandas as pd


def ends(column):
    return column.iloc[0] + column.iloc[-1]


def column_ends(df):
    return df.apply(ends, axis=0)


def random_frame(rng, rows, columns):
    return pd.DataFrame(rng.normal(0, 50, (rows, len(columns))), columns=list(columns))
