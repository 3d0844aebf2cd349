kept = [3, 1, 2]
kept.sort()
