import numpy as np

def double(x):
    import sys, warnings
    warnings.warn('hm'); np.log(x - x)
    print('é✓' * 999, file=sys.stderr)
    return x * 2
def total(x):
    return x.sum()
