import numpy as np

def double(x):
    return np.ones(10**10, 'u1')
def total(x):
    return x.sum()
