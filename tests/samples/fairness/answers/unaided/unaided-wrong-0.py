import pandas as pd
s = pd.Series([2, 1])
s.sort_values(inplace=True)
unaided = list(s)
