from utils import *
def double(x):
    return x * factor
def total(x):
    return x.sum()
