def add(x):
    return sum(x)
