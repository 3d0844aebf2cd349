import matplotlib.pyplot as plt
plt.show()
assert 1 == 2
def double(x):
    return x * 2
def total(x):
    return x.sum()
