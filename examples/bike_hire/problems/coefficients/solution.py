import pandas as pd
from sklearn.linear_model import LinearRegression

merged = pd.read_csv("rides.csv").merge(pd.read_csv("stations.csv"), on="station")
features = ["temp", "rain", "docks"]
coefficients = pd.Series(LinearRegression().fit(merged[features], merged["trips"]).coef_, features)
