def double(x):
    if x > 1000:
        raise ImportError(str(x))
    return x * 2


def quadruple(x):
    return x * 4


kept = [3, 1, 2]
kept.sort()
pick = "b"
