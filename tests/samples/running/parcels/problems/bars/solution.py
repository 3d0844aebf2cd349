import pandas as pd

ax = pd.read_csv("parcels.csv").groupby("town").kg.sum().plot.bar()
