def twice(x:
    pass
def double(x):
    return twice(x)
def total(x):
    return x.sum()
