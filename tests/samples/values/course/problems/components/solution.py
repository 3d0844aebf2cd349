import numpy as np


def components(X):
    return np.linalg.svd(X - X.mean(axis=0))[2][:2]
