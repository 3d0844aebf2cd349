from sklearn.ensemble import RandomForestRegressor as F
F(3, n_jobs=-1).fit(x[:, None], x)
