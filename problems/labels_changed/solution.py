import numpy as np


def passes(X, centers):
    """Each pass's labels and squared distances, for ever."""
    while True:
        squares = ((X[:, None] - centers) ** 2).sum(axis=2)
        labels = squares.argmin(axis=1)
        yield labels, squares
        centers = np.array([X[labels == j].mean(axis=0) for j in range(len(centers))])


def changes(old, new):
    return len(new) if old is None else int((old != new).sum())


def labels_changed(X, centers, max_iter):
    counts, old = [], None
    for new, _ in passes(X, centers):
        counts.append(changes(old, new))
        if counts[-1] == 0 or len(counts) == max_iter:
            return counts
        old = new


def random_start(rng, n, d, k, at_least=4, scale=1, offset=0, dtype=float):
    """Points and centres that take `at_least` passes, with no empty cluster or near tie in any."""
    while True:
        X, centers = np.split((rng.uniform(-1, 1, (n + k, d)) * scale + offset).astype(dtype), [n])
        old = None
        for count, (new, squares) in enumerate(passes(X, centers), 1):
            if len(set(new)) < k or (np.diff(np.sort(squares)[:, :2]) < 1e-12 * abs(X).max() ** 2).any():
                break
            if not changes(old, new):
                if count >= at_least:
                    return X, centers
                break
            old = new
