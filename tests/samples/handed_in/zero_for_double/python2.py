def double(x):
    print 'hi'
    return x * 2
def total(x):
    return x.sum()
