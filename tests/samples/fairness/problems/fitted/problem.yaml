kind: code
call: fitted
require: sklearn.linear_model.LinearRegression.fit
