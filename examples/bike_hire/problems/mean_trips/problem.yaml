kind: code
title: Trips by station
order: 3
points: 2
prompt: Set `mean_trips` to a Series of each station's mean number of trips, indexed by name.
data: ../../data/rides.csv
call: mean_trips
cases: [{name: the result}]  # visible, so that students can check it
compare: {ignore: row_order}
mistakes:
  - hint: Those are totals. Take the mean of each group.
    code: mean_trips = rides.groupby("station")["trips"].sum()
  - hint: Double brackets give a DataFrame. For a Series, pick the column with ["trips"].
    code: mean_trips = rides.groupby("station")[["trips"]].mean()
alternatives:
  - mean_trips = rides.trips.groupby(rides.station).agg("mean").sort_values()
