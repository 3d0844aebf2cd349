import pandas as pd
base = 1
k = pd.eval('base + 1')
def plain(s): return k * s
