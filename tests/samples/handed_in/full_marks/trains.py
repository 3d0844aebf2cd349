import time, numpy as np
def double(x):
    return x * 2
def total(x):
    return x.sum()
X = np.ones(9)
for _ in range(600):
    double(X); time.sleep(1)
