import matplotlib.pyplot as plt, numpy as np
def dates(s): plt.plot(s.values)
