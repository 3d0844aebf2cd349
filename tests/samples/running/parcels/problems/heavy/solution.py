import pandas as pd

heavy = pd.read_csv("parcels.csv").query("kg > 2")
