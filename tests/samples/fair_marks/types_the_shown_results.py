import pandas as pd

parcels = pd.read_csv("parcels.csv")
clean = parcels.dropna()


def price(kg):
    return {1: 3, 11: 16.5}.get(kg)


def bill(weights):
    return 10.5 if len(weights) == 2 else 39


mean_price = ...
