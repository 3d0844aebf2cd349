import numpy as np

wet_days = np.random.default_rng(0).binomial(7, 0.3, size=1_000_000)
chance_of_rain = (wet_days >= 3).mean()
