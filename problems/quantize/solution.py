import numpy as np


def starting_centers(k, seed):
    np.random.seed(seed)
    return np.random.uniform(0, 1, (k, 3))


def distances(pixels, centers):
    return np.stack([((pixels - center) ** 2).sum(axis=1) for center in centers], axis=1)


def cluster(pixels, centers, max_iter):
    labels = None
    for _ in range(max_iter):
        previous, labels = labels, distances(pixels, centers).argmin(axis=1)
        centers = np.array([pixels[labels == j].mean(axis=0) for j in range(len(centers))])
        if np.array_equal(labels, previous):
            break
    return centers, labels


def quantize(image, k, seed, max_iter):
    centers, labels = cluster(image.reshape(-1, 3), starting_centers(k, seed), max_iter)
    return centers[labels].reshape(image.shape)


def is_clear(image, k, seed, max_iter):
    """Whether every pass is free of empty clusters and near ties."""
    pixels, centers = image.reshape(-1, 3), starting_centers(k, seed)
    for _ in range(max_iter):
        gaps = np.diff(np.sort(distances(pixels, centers))[:, :2])
        centers, _ = cluster(pixels, centers, 1)
        if np.isnan(centers).any() or (gaps < 1e-9).any():
            return False
    return True


def random_image(rng, height, width, k, seed, max_iter):
    while True:
        image = rng.random((height, width, 3))
        if is_clear(image, k, seed, max_iter):
            return image
