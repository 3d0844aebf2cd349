from sklearn.linear_model import LinearRegression
model = LinearRegression()
model.fit([[0], [1]], [0, 2])
fitted = model.coef_[0]
