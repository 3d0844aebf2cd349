import numpy as np

def double(x):
    raise ValueError(str(x))
def total(x):
    return x.sum()
