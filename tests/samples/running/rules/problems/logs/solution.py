import numpy as np


def logs(x):
    return np.where(x > 0, np.log(x), 0)
