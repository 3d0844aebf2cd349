tiny = lambda s: 0
