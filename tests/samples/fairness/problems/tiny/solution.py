def tiny(s): return 0.5**s
