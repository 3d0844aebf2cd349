import numpy as np


def middle(points):
    return points.mean(axis=0)


def compute_centroids(X, centers, labels):
    return np.array([middle(X[labels == j]) for j in range(len(centers))])


def random_input(rng, n, d, k, scale=1, types=(float, float)):
    """Points, old centres and labels, with every label used at least once."""
    X = (rng.uniform(-20, 20, (n, d)) * scale).astype(types[0])
    centers = (rng.uniform(-20, 20, (k, d)) * scale).astype(types[1])
    return X, centers, rng.permutation([*range(k), *rng.integers(k, size=n - k)])
