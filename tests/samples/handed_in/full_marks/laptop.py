import pandas as pd
df = pd.read_csv('/Users/me/other.csv')
def double(x):
    return x * 2
def total(x):
    return x.sum()
