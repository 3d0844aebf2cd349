def double(x):
    return x * 2


def quadrupel(x):
    return x * 4


kept = [3, 1, 2]
kept.sort()
pick = "b"
