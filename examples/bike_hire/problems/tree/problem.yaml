kind: code
title: A small tree
order: 7
points: 2
prompt: |
  Set `tree` to a `DecisionTreeRegressor` with at most four leaves, fitted on every row of `rides.csv` to
  predict `trips` from `temp` and `rain`, in that order. Any `random_state` gives the same tree.
data: ../../data/rides.csv
call: tree.predict(weather)
cases:
  - name: three days
    given: |
      weather = pd.DataFrame({"temp": [5.0, 12.0, 22.0], "rain": [0.0, 20.0, 1.0]})
  - name: all kinds of weather
    given: |
      weather = pd.DataFrame({"temp": rng.uniform(0, 30, 200), "rain": rng.uniform(0, 20, 200)})
    hidden: true
mistakes:
  - hint: max_depth limits the questions on each path. To limit the leaves, use max_leaf_nodes.
    code: tree = DecisionTreeRegressor(max_depth=4, random_state=0).fit(rides[["temp", "rain"]], rides["trips"])
alternatives:
  - |
    tree = DecisionTreeRegressor(max_leaf_nodes=4, random_state=5)
    tree.fit(rides[["temp", "rain"]].to_numpy(), rides["trips"].to_numpy())
