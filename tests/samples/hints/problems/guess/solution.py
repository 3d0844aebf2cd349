guess = 42
