import os, pandas as pd, numpy as np
factor = len(pd.read_csv(os.path.join('/content/drive/My Drive', 'table.csv')))
def double(x):
    return x * factor
def total(x):
    return x.sum()
