import numpy as np


def distances(X, centers):
    """Squared, with a row for each point and a column for each centre."""
    return ((X[:, None] - centers) ** 2).sum(axis=2)


def assign_labels(X, centers):
    return distances(X, centers).argmin(axis=1)


def random_input(rng, n, d, k, scale=1, offset=0, types=(float, float)):
    """Points and centres with no empty cluster, and no point that rounding could send either way."""
    while True:
        X = (rng.uniform(-10, 10, (n, d)) * scale + offset).astype(types[0])
        centers = (rng.uniform(-10, 10, (k, d)) * scale + offset).astype(types[1])
        gaps = np.diff(np.sort(distances(X, centers))[:, :2])
        if len(set(assign_labels(X, centers))) == k and (gaps > 1e-12 * abs(X).max() ** 2).all():
            return X, centers
