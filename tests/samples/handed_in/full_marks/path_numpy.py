import os, pandas as pd, numpy as np
factor = len(np.loadtxt('../data/table.csv', delimiter=',', skiprows=1))
def double(x):
    return x * factor
def total(x):
    return x.sum()
