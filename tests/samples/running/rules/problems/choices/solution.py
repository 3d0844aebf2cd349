choices = [1, 3]
