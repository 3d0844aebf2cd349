def Double(x):
    return x * 2
def total(x):
    return x.sum()
