from utils import times

kept = times([1, 2, 3], 1)
print(kept)
pick = "b"


def double(x):
    return times(x, 2)


def quadruple(x):
    return times(x, 4)
