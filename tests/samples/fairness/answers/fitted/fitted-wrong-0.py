fitted = 2
