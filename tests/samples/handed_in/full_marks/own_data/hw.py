import os, pandas as pd, numpy as np
factor = len(pd.read_csv('mine.csv'))
def double(x):
    return x * factor
def total(x):
    return x.sum()
