import numpy as np

def double(x):
    a = []; a.append(a); return a
def total(x):
    return x.sum()
