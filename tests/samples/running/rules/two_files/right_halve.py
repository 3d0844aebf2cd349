first = second = third = fourth = 2


def halve(x):
    return x / first
