import math
def whole(s): return math.factorial(s)
