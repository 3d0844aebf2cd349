import matplotlib.pyplot as plt, numpy as np
def bars(s): plt.bar(sorted(s.index), s.values)
