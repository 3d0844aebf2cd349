import pandas as pd

parcels = pd.read_csv("parcels.csv")
clean = parcels.dropna()


def price(kg):
    return max(3, 1.5 * kg)


def bill(weights):
    return sum(map(price, weights))


mean_price = 7.25
