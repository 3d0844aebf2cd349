def double(x):
    return x * 2


def quadruple(x):
    return x * 4 // (x < 2)


kept = [3, 1, 2]
kept.sort()
pick = "b"
