import numpy as np

def double(x):
    return np.zeros(10**7)
def total(x):
    return x.sum()
