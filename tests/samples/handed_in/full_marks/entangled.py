factors = [2]
def double(x):
    return x * factors[0]
def total(x):
    return x.sum()
while factors:
    pass
