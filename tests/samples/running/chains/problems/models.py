def fit(xs):
    return sum(xs) / len(xs)


def predict(slope, x):
    return slope * x
