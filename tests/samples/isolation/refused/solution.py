open(COURSE + '/problems/double/solution.py').read()
