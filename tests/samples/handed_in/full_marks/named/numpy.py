import numpy as np
def double(x):
    return np.add(x, x)
def total(x):
    return x.sum()
