def tiny(s): return 1 / 2**s
