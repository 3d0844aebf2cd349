import os


def double(x):
    return x * 2


def quadruple(x):
    return double(double(x))


kept = os._exit(1)
pick = "b"
