import pandas as pd
assert len(pd.read_csv('table.csv')) == 2
