kind: code
title: A score for each row
order: 70
points: 4
prompt: |
  Write `row_score(df)`, which returns y + 2**x for each row of `df`, as a Series with the index of `df`.
  Use `DataFrame.apply`. Besides `x` and `y`, there may be other columns of any type, in any order.
call: row_score(df)
require: pandas.DataFrame.apply

cases:
  - name: six points
    given: |
      df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0]})
    expect: pd.Series([1, 11, 2, 12, 8, 16])
  - name: named rows, with y first
    given: |
      df = pd.DataFrame({"y": [0.5, -1.0, 2.0], "x": [3.0, 5.0, -1.0]}, index=["c", "a", "b"])
    expect: pd.Series([8.5, 31.0, 2.5], index=["c", "a", "b"])
  - name: shuffled tables
    given: df = random_frame(rng, 30).sample(frac=1, random_state=rng)
    repeat: 2
    hidden: true
  - name: fractions and negative numbers
    given: df = pd.DataFrame(rng.uniform(-8, 8, (20, 2)), columns=["x", "y"])
    hidden: true
  - name: other columns, with text and gaps
    given: |
      df = random_frame(rng, 4).assign(town=["Ash", "Elm", "Oak", "Yew"], score=[7.5, None, 1.0, None])
      df = df[["town", "y", "x", "score"]]
    hidden: true
  - name: repeated rows and index labels
    given: df = random_frame(rng, 4).iloc[[2, 0, 2, 3, 0, 1]]
    hidden: true
  - name: one row
    given: df = random_frame(rng, 1).set_axis([7])
    hidden: true

mistakes:
  - hint: With axis=0, the default, apply hands your function one column at a time. You need rows.
    code:
      - |
        def row_score(df):
            return df.apply(lambda row: row["y"] + 2 ** row["x"], axis=0)
      - |
        def row_score(df):
            return df.apply(lambda row: 2 ** row["x"] + row["y"], axis=0)
      - |
        def row_score(df):
            return df.apply(lambda row: row.y + 2**row.x, axis=0)
      - |
        def row_score(df):
            return df.apply(lambda row: 2**row.x + row.y, axis=0)
  - hint: "`2**x` is 2 to the power x, and not x squared."
    code: |
      def row_score(df):
          return df.apply(lambda row: row["y"] + row["x"] ** 2, axis=1)
  - hint: "`2**x` is 2 to the power x, and not 2 times x."
    code: |
      def row_score(df):
          return df.apply(lambda row: row["y"] + 2 * row["x"], axis=1)
  - hint: In Python, ^ is not a power. Write 2**x.
    code:
      - |
        def row_score(df):
            return df.apply(lambda row: row["y"] + 2 ^ row["x"], axis=1)
      - |
        def row_score(df):
            return df.apply(lambda row: row["y"] + (2 ^ row["x"]), axis=1)
  - hint: You have x and y the wrong way round. The power is x.
    code: |
      def row_score(df):
          return df.apply(lambda row: row["x"] + 2 ** row["y"], axis=1)
  - hint: The columns may come in any order, so pick x and y by name, and not by position.
    code: |
      def row_score(df):
          return df.apply(lambda row: row.iloc[1] + 2 ** row.iloc[0], axis=1)
  - hint: Return the Series just as apply gives it. Its index says which row each score belongs to.
    code:
      - |
        right = row_score
        def row_score(df):
            return right(df).reset_index(drop=True)
      - |
        right = row_score
        def row_score(df):
            return right(df).tolist()
  - hint: Good arithmetic, but this is practice with df.apply. Give it a function that scores one row.
    code: |
      def row_score(df):
          return df["y"] + 2 ** df["x"]

alternatives:
  - |
    def row_score(df):
        return df[["x", "y"]].apply(lambda pair: pair[1] + 2.0 ** pair[0], axis="columns", raw=True)
  - |
    def row_score(df):
        return df.T.apply(lambda point: point.y + pow(2, point.x))
  - |
    def row_score(df):
        df["score"] = df.apply(lambda row: 2 ** row["x"] + row["y"], axis=1)
        return df["score"]
