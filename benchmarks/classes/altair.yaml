# Nothing in the grader was tuned on this class.
about: Altair, not tuned on
data: |
  n = 300_000
  pd.DataFrame({
      "station": rng.integers(40, size=n),
      "day": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=n), unit="D")).astype(str),
      "rain": rng.gamma(1, 3, n).round(1),
      "heat": rng.normal(11, 6, n).round(1),
  }).to_json("weather.jsonl", orient="records", lines=True)
opening:
  - |
    import altair as alt
    import numpy as np
    import pandas as pd
  - |
    weather = pd.read_json("weather.jsonl", lines=True)
    weather["year"] = pd.to_datetime(weather.day).dt.year
questions:
  wet_days:
    right: <<wet_days = int((weather.rain > 10).sum())|$wet = weather.query("rain > 10"); wet_days = len($wet)>>
    wrong: wet_days = int((weather.rain >= 10).sum())
  yearly:
    right: <<yearly = weather.groupby("year", as_index=False).heat.mean()|$by = weather.groupby("year"); yearly = $by["heat"].mean().reset_index()>>
    wrong: yearly = weather.groupby("year", as_index=False).heat.max()
  warmest:
    right: <<warmest = int(yearly.year[yearly.heat.idxmax()])|$rank = yearly.sort_values("heat"); warmest = int($rank.year.iloc[-1])>>
    wrong: warmest = int(yearly.heat.idxmax())
  chart:
    right: <<chart = alt.Chart(yearly).mark_line().encode(x="year:O", y="heat")|$base = alt.Chart(yearly).encode(alt.X("year:O"), alt.Y("heat:Q")); chart = $base.mark_line()>>
    wrong: chart = alt.Chart(yearly).mark_bar().encode(x="year:O", y="heat")
    value: "[chart.to_dict()['mark'], chart.data.heat.round(6).tolist()]"
