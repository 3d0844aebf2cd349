import os, pandas as pd, numpy as np
factor = len(pd.read_csv('https://example.invalid/data/table.csv?raw=1'))
def double(x):
    return x * factor
def total(x):
    return x.sum()
