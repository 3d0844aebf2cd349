import pandas as pd
from sklearn.tree import DecisionTreeRegressor

rides = pd.read_csv("rides.csv")
tree = DecisionTreeRegressor(max_leaf_nodes=4).fit(rides[["temp", "rain"]], rides["trips"])
