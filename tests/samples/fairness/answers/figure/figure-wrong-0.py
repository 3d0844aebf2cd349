import matplotlib.pyplot as plt, numpy as np
figure = plt.figure()
