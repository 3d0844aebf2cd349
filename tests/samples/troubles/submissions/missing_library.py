import zzplot

kept = zzplot.order([3, 1, 2])
pick = "b"


def double(x):
    return zzplot.times(x, 2)


def quadruple(x):
    return zzplot.times(x, 4)
