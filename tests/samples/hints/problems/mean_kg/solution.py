import pandas as pd

parcels = pd.read_csv("parcels.csv")
mean_kg = parcels.groupby("town").kg.mean()
