from sklearn.linear_model import LinearRegression
def package(s): return LinearRegression().fit(s[:, None], s).coef_[0]
