def double(x):
    ...
def total(x):
    raise NotImplementedError
