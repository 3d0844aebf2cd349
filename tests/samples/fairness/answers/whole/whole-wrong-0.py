import math
def whole(s): return float(math.factorial(s)) + 1e10
