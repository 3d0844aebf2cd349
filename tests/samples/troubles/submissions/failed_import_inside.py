def double(x):
    return x * 2


def quadruple(x):
    from math import times

    return times(x, 4)


kept = [3, 1, 2]
kept.sort()
pick = "b"
