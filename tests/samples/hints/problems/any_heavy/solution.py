import pandas as pd

parcels = pd.read_csv("parcels.csv")
any_heavy = (parcels.kg > 5).any()
