import pandas as pd

parcels = pd.read_csv("parcels.csv")
heavy = parcels[parcels.kg >= 2].sort_values("kg", ascending=False)
