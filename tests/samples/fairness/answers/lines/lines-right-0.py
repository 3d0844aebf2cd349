import matplotlib.pyplot as plt, numpy as np
def lines(s): plt.plot([0, 4], [0, 10]); plt.plot([*s, 5], [*s**2, np.nan])
