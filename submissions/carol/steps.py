"""A made-up student's helper module."""

import numpy as np
from scipy.spatial.distance import cdist


def assign_labels(X, centers):
    return cdist(X, centers, "sqeuclidean").argmin(axis=1)


def compute_centroids(X, centers, labels):
    sums = np.zeros(np.shape(centers))
    np.add.at(sums, labels, X)
    return sums / np.bincount(labels)[:, None]
