import numpy as np


def distances(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2)


def means(X, labels, k):
    return np.array([X[labels == j].mean(axis=0) for j in range(k)])


def changes(old, new):
    return len(new) if old is None else int((old != new).sum())


def labels_changed(X, centers, max_iter):
    counts, labels = [], None
    while len(counts) < max_iter and 0 not in counts:
        old, labels = labels, distances(X, centers).argmin(axis=1)
        counts.append(changes(old, labels))
        centers = means(X, labels, len(centers))
    return counts


def is_clear(X, centers):
    """Whether every pass is free of empty clusters and near ties."""
    squares = distances(X, centers)
    moved = means(X, squares.argmin(axis=1), len(centers))
    if np.isnan(moved).any() or (np.diff(np.sort(squares)[:, :2]) < 1e-12 * abs(X).max() ** 2).any():
        return False
    return np.array_equal(moved, centers) or is_clear(X, moved)


def random_start(rng, n, d, k, passes=4, scale=1, offset=0, dtype=float):
    """Clear points and centres, from which k-means takes at least this many passes."""
    while True:
        X, centers = np.split((rng.uniform(-1, 1, (n + k, d)) * scale + offset).astype(dtype), [n])
        if len(labels_changed(X, centers, passes)) == passes and is_clear(X, centers):
            return X, centers
