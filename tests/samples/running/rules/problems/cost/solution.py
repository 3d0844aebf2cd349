import pandas as pd

rides = pd.DataFrame({"km": [1.6, 8.0, 4.0]})
cost = rides.apply(lambda ride: ride.km * 3, axis=1)
