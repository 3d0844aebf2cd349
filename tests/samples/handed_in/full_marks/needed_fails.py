factor = 2
factor = int(input())
def double(x):
    return x * factor
def total(x):
    return x.sum()
