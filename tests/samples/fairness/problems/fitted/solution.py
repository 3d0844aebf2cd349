from sklearn.linear_model import LinearRegression
fitted = LinearRegression().fit([[0], [1]], [0, 2]).coef_[0]
