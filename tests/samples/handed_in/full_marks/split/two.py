from one import double
def total(x):
    return x.sum()
