import matplotlib.pyplot as plt, numpy as np
figure, axes = plt.subplots()
axes.plot([1, 3, 2])
