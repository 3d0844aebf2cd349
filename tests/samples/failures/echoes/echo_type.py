import numpy as np

def double(x):
    return type('T%d' % x[0], (), {})()
def total(x):
    return x.sum()
