import pandas as pd

rides = pd.DataFrame({"km": [1.6, 8.0, 4.0]})
rides["miles"] = rides.km / 1.6
