unaided = [1, 2]
