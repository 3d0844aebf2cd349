import math
def whole(s): return math.prod(range(1, s + 1))
