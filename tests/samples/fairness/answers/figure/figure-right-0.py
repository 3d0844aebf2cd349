import matplotlib.pyplot as plt, numpy as np
figure = plt.figure()
plt.plot([1, 3, 2])
plt.show()
