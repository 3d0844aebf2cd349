import os


def double(x):
    return x * 2


def quadruple(x):
    os._exit(1)


kept = [3, 1, 2]
kept.sort()
pick = "b"
