about: pandas and seaborn, dates and text to clean
data: |
  n = 150_000
  day = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(365 * 24 * 60, size=n), unit="min")
  pd.DataFrame({
      "when": day.strftime("%d/%m/%Y %H:%M"),
      "shop": rng.choice([" Leeds", "york ", "Hull", "BATH", "Ely"], n),
      "item": rng.integers(300, size=n),
      "count": rng.integers(1, 9, size=n),
  }).to_csv("sales.csv", index=False)
  pd.DataFrame({
      "item": np.arange(300),
      "kind": rng.choice(["tea", "cake", "bread", "jam"], 300),
      "price": rng.gamma(3, 1, 300).round(2),
  }).to_csv("items.csv", index=False)
opening:
  - |
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd
    import seaborn as sns
  - |
    sales = pd.read_csv("sales.csv")
    items = pd.read_csv("items.csv")
    sales["when"] = pd.to_datetime(sales["when"], format="%d/%m/%Y %H:%M")
    sales["shop"] = sales["shop"].str.strip().str.title()
    sales = sales.merge(items, on="item")
    sales.describe()
  - sns.histplot(items, x="price");
questions:
  takings:
    right: <<takings = (sales["count"] * sales.price).sum()|$each = sales.price * sales["count"]; takings = $each.sum()>>
    wrong: takings = sales.price.sum()
  sold_by_shop:
    right: <<sold_by_shop = sales.groupby("shop")["count"].sum()|$by = sales.groupby("shop"); sold_by_shop = $by["count"].agg("sum")>>
    wrong: $by = sales.groupby("shop"); sold_by_shop = $by.size()
  shares:
    right: <<shares = sold_by_shop / sold_by_shop.sum()|$all = sold_by_shop.sum(); shares = sold_by_shop.div($all)>>
    wrong: shares = sold_by_shop / len(sales)
  by_month:
    right: <<by_month = sales.groupby(sales.when.dt.month).size()|$month = sales["when"].dt.month; by_month = $month.value_counts().sort_index()>>
    wrong: by_month = sales.groupby(sales.when.dt.day).size()
  dear_items:
    right: <<dear_items = items[items.price > 5]|$dear = items["price"] > 5; dear_items = items.loc[$dear]>>
    wrong: dear_items = items[items.price > 4]
  dots:
    right: <<dots = sns.scatterplot(dear_items, x="item", y="price")|dots = sns.scatterplot(x=dear_items.item, y=dear_items.price)>>
    wrong: dots = sns.scatterplot(dear_items, x="price", y="item")
    problem: {compare: plot}
    value: np.array(dots.collections[0].get_offsets())
