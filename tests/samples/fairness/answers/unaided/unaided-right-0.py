import pandas as pd
s = pd.Series([2, 1])
s.sort_values()
unaided = sorted(s)
s = s.sort_values()
