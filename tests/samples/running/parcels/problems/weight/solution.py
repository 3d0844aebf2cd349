import pandas as pd

total = pd.read_csv("parcels.csv").kg.sum()
