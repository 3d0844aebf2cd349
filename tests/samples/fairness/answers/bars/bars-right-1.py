import matplotlib.pyplot as plt, numpy as np
def bars(s): plt.bar([1, 2, 3], s, tick_label=s.index); plt.show()
