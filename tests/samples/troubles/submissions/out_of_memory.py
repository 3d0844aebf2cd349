def double(x):
    return x * 2


def quadruple(x):
    return len(bytearray(2**33))


kept = [3, 1, 2]
kept.sort()
pick = "b"
