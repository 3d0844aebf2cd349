import numpy as np

squares = np.arange(9) ** 2
