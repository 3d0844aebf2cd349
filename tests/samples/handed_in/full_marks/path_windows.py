import os, pandas as pd, numpy as np
factor = len(pd.read_csv(r'C:\Users\me\Table.csv'))
def double(x):
    return x * factor
def total(x):
    return x.sum()
