import matplotlib.pyplot as plt, numpy as np
def lines(s): plt.plot(s, s**2, label='fit'); plt.plot(s, 2.5 * s, label='actual')
