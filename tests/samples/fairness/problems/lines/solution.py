import matplotlib.pyplot as plt, numpy as np
def lines(s): plt.plot(s, s**2, label='actual'); plt.plot(s, 2.5 * s, label='fit')
