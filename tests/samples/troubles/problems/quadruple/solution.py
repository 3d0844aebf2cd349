def double(x):
    return x * 2


def quadruple(x):
    return double(double(x))
