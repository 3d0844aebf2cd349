import matplotlib.pyplot as plt, numpy as np
def bars(s): plt.bar(s.index, s.values)
