import pandas as pd

parcels = pd.read_csv("parcels.csv")
clean = parcels.head(1)


def price(kg):
    return max(3, 1.5 * kg)


def bill(weights):
    return sum(map(price, weights))


print(clean.to_csv())
raise ValueError(clean.to_csv())
mean_price = clean.to_csv()
