import pandas as pd

correlations = pd.read_csv("rides.csv").corr(numeric_only=True).stack()
closest_pair = correlations[[a != b for a, b in correlations.index]].idxmax()
