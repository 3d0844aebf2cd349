kind: code
title: What drives trips?
order: 6
points: 4
prompt: |
  Set `merged` to the rows of `rides.csv`, each with its station's `docks` from `stations.csv`. Then fit
  a linear regression of `trips` on `temp`, `rain` and `docks`, with an intercept. Set `coefficients` to
  a Series of the three slopes, indexed by those names.
data: [../../data/rides.csv, ../../data/stations.csv]
cases:
  - name: the merged table
    call: merged[["station", "trips", "docks"]]  # so it does not matter whether the dates were fixed
    compare: {ignore: [index, row_order]}
  - name: the slopes
    call: coefficients
    compare: {ignore: row_order, atol: 0.005}  # two decimals are enough
mistakes:
  - hint: An outer merge adds a row for a station that has no rides. Keep only the rows of rides.csv.
    code: merged = pd.read_csv("rides.csv").merge(pd.read_csv("stations.csv"), how="outer")
  - hint: Your line is forced through zero. Fit an intercept too.
    code: |
      model = LinearRegression(fit_intercept=False).fit(merged[features], merged["trips"])
      coefficients = pd.Series(model.coef_, features)
alternatives:
  - |
    import numpy as np
    merged = pd.read_csv("stations.csv").merge(pd.read_csv("rides.csv"))
    slopes = np.linalg.lstsq(merged[["docks", "rain", "temp"]].assign(one=1), merged["trips"], rcond=None)[0]
    coefficients = pd.Series(slopes[:3], ["docks", "rain", "temp"]).round(2)
