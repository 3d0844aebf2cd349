import numpy as np

def double(x):
    y = x * 2
    x[:] = 0
    return y
def total(x):
    return x.sum()
