def halve(x):
    return x


def double(x):
    return x * 2
