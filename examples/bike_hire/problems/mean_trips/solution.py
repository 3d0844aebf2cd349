import pandas as pd

rides = pd.read_csv("rides.csv")
mean_trips = rides.groupby("station")["trips"].mean()
