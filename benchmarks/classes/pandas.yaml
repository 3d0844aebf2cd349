# In a template, <<a|b>> is a choice that each student makes, and $name is a name that each picks.
about: pandas, a 10 MB file
data: |
  n = 200_000
  pd.DataFrame({
      "trip": np.arange(n),
      "zone": rng.choice(["north", "south", "east", "west", "centre"], n),
      "hour": rng.integers(24, size=n),
      "km": rng.gamma(2, 2, n).round(3),
      "fare": rng.gamma(5, 3, n).round(2),
      "tip": np.where(rng.random(n) < 0.1, np.nan, rng.gamma(2, 1, n).round(2)),
      "x": rng.normal(size=n).round(5),
      "y": rng.normal(size=n).round(5),
  }).to_csv("trips.csv", index=False)
opening:
  - |
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd
    from sklearn.cluster import KMeans
  - |
    trips = pd.read_csv("trips.csv")
    trips.head()
  - |
    model = KMeans(4, n_init=1, random_state=0).fit(trips[["x", "y"]].iloc[:20_000])
    trips["area"] = model.predict(trips[["x", "y"]])
questions:
  long_trips:
    right: <<long_trips = int((trips.km > 10).sum())|$far = trips["km"] > 10; long_trips = len(trips[$far])>>
    wrong: long_trips = int((trips.km < 10).sum())
  mean_tip:
    right: <<mean_tip = trips.tip.mean()|$tips = trips["tip"].dropna(); mean_tip = $tips.sum() / len($tips)>>
    wrong: $tips = trips.tip.fillna(0); mean_tip = $tips.mean()
  fare_by_zone:
    right: <<fare_by_zone = trips.groupby("zone").fare.mean()|$by = trips.groupby("zone"); fare_by_zone = $by["fare"].mean()>>
    wrong: $by = trips.groupby("zone"); fare_by_zone = $by.fare.median()
  dearest_zone:
    right: <<dearest_zone = fare_by_zone.idxmax()|$rank = fare_by_zone.sort_values(); dearest_zone = $rank.index[-1]>>
    wrong: dearest_zone = fare_by_zone.idxmin()
  by_hour:
    right: <<by_hour = trips.hour.value_counts().sort_index()|$by = trips.groupby("hour"); by_hour = $by.size()>>
    wrong: $by = trips.groupby("hour"); by_hour = $by.tip.count()
  km_by_area:
    right: <<km_by_area = trips.groupby("area").km.sum()|$by = trips.groupby("area"); km_by_area = $by["km"].agg("sum")>>
    wrong: $by = trips.groupby("area"); km_by_area = $by.km.mean()
  bars:
    right: <<bars = km_by_area.plot.bar()|bars = km_by_area.plot(kind="bar")>>
    wrong: bars = km_by_area.plot.line()
    problem: {compare: plot}
    value: "[bar.get_height() for bar in bars.patches]"
