import pandas as pd

rides = pd.read_csv("rides.csv")
missing_columns = list(rides.columns[rides.isna().any()])
