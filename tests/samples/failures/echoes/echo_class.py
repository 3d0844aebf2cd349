import numpy as np

def double(x):
    raise type('E%d' % x[0], (Exception,), {})()
def total(x):
    return x.sum()
