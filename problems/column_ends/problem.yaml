kind: code
title: The two ends of each column
order: 80
points: 4
prompt: |
  Write `column_ends(df)`, which returns each column's first value plus its last, as a Series indexed by
  the column names. Use `DataFrame.apply`. The columns hold numbers. There may be any number of them,
  one row or more, and any index.
call: column_ends(df)
require: pandas.DataFrame.apply

cases:
  - name: six points
    given: |
      df = pd.DataFrame({"x": [0, 0, 1, 1, 3, 4], "y": [0, 10, 0, 10, 0, 0]})
    expect: |
      pd.Series({"x": 4, "y": 0})
  - name: rows that were sorted
    given: |
      df = pd.DataFrame({"y": [5, 9, 1, 2], "x": [1.5, 2.0, 4.0, 8.0], "w": [-3, 0, 7, 1]}, index=[2, 0, 3, 1])
    expect: |
      pd.Series({"y": 7, "x": 9.5, "w": -2})
  - name: long tables
    given: df = random_frame(rng, 70, "zxayb")
    hidden: true
  - name: a square table with named rows
    given: df = random_frame(rng, 3, "cab").set_axis(list("cab"))
    hidden: true
  - name: repeated rows and index labels
    given: df = random_frame(rng, 4, "xy").iloc[[2, 0, 1, 3, 2, 0]]
    hidden: true
  - name: one row
    given: df = random_frame(rng, 1, "xy")
    hidden: true
  - name: one column
    given: df = random_frame(rng, 5, ["depth"]).set_axis(range(10, 60, 10)) / 1e9
    hidden: true

mistakes:
  - hint: With axis=1, apply hands your function one row at a time. You need columns, so use axis=0.
    code: |
      def column_ends(df):
          return df.apply(ends, axis=1)
  - hint: >-
      `g[0]` looks for the label 0, which may be anywhere in the column, or missing.
      Use `g.iloc[0]` and `g.iloc[-1]` for the first and last positions.
    code:
      - |
        def ends(g):
            return g[0] + g[5]
      - |
        def ends(g):
            return g[0] + g[-1]
      - |
        def ends(g):
            return g[0] + g[len(g) - 1]
      - |
        def ends(g):
            return g[0] + g.iloc[-1]
  - hint: Position 5 is the last only in a table of six rows. Position -1 is always the last.
    code: |
      def ends(g):
          return g.iloc[0] + g.iloc[5]
  - hint: That is the smallest value plus the largest. You need the values at the top and at the bottom.
    code: |
      def ends(g):
          return g.min() + g.max()
  - hint: Positions count from 0, so `g.iloc[1]` is the second value.
    code: |
      def ends(g):
          return g.iloc[1] + g.iloc[-1]
  - hint: Good arithmetic, but this is practice with df.apply. Give it a function that takes one column.
    code: |
      def column_ends(df):
          return df.iloc[0] + df.iloc[-1]

alternatives:
  - |
    def column_ends(df):
        return df.apply(lambda values: values[0] + values[-1], raw=True)
  - |
    def column_ends(df):
        return df.T.apply(lambda g: g.iloc[[0, -1]].sum(), axis=1)
