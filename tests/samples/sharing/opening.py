import gc
import os
import random

import pandas as pd

opened_in = os.getpid()
parcels = pd.read_csv("parcels.csv")
rate = float(open("rate.txt").read())
lines = open("parcels.csv")
lines.readline()
sum(range(2_000_000))  # slow enough to be worth sharing
