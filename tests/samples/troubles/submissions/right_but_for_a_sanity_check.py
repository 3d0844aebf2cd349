def double(x):
    return x * 2 if x else None


def quadruple(x):
    return double(double(x))


kept = [3, 1, 2]
kept.sort()
pick = "b"
