import numpy as np

def double(x):
    print(x); return x
def total(x):
    return x.sum()
