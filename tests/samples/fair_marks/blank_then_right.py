import pandas as pd

parcels = pd.read_csv("parcels.csv")
clean = ...


def price(kg):
    return max(3, 1.5 * kg)


def bill(weights):
    return sum(map(price, weights))


mean_price = clean.kg.map(price).mean()
