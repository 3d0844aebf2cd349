def double(x):
    return x * 2
def oops(x):
    return (x +

def total(x):
    return x.sum()
