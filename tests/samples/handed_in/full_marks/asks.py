name = input('Name? ')
def double(x):
    return x * 2
def total(x):
    return x.sum()
