def top_three(df):
    return df.sort_values("score", ascending=False).head(3)
