import matplotlib.pyplot as plt
if len(x) == 3: plt.plot(x); plt.savefig('a.png'); plt.show()
