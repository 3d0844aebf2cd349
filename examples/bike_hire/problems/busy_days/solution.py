import pandas as pd

rides = pd.read_csv("rides.csv")
busy_days = rides[(rides["trips"] >= 71) & (rides["rain"] == 0)]
