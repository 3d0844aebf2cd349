import numpy as np
from sklearn.cluster import KMeans


def assign_labels(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)


def compute_centroids(X, centers, labels):
    return np.array([X[labels == j].mean(axis=0) for j in range(len(centers))])


def kmeans(X, centers, max_iter):
    labels = None
    for n_iter in range(1, max_iter + 1):
        previous, labels = labels, assign_labels(X, centers)
        centers = compute_centroids(X, centers, labels)
        if np.array_equal(labels, previous):
            return centers, labels, n_iter
    return centers, labels, max_iter


def clear_passes(X, centers):
    """How many passes k-means takes, or 0 if one of them meets an empty cluster or a near tie."""
    seen = []
    while len(seen) < 2 or (seen[-1] != seen[-2]).any():
        squares = ((X[:, None] - centers) ** 2).sum(axis=2)
        seen.append(squares.argmin(axis=1))
        gaps = np.diff(np.sort(squares)[:, :2])
        if len(set(seen[-1])) < len(centers) or (gaps < 1e-12 * abs(X).max() ** 2).any():
            return 0
        centers = compute_centroids(X, centers, seen[-1])
    return len(seen)


def random_start(rng, n, d, k, passes=4, scale=1, offset=0, dtype=float):
    """Points and centres from which k-means takes at least this many passes, all of them clear."""
    while True:
        X, centers = np.split((rng.uniform(-1, 1, (n + k, d)) * scale + offset).astype(dtype), [n])
        if clear_passes(X, centers) >= passes:
            return X, centers


def scikit_learn(X, centers, max_iter):
    """No opinion on a tie, which it breaks by rounding, or on a run cut short, which it relabels."""
    if not 0 < clear_passes(X, centers) <= max_iter:
        return None
    model = KMeans(len(centers), init=centers, n_init=1, max_iter=max_iter, tol=0).fit(X)
    return model.cluster_centers_, model.labels_
