def single(s): return s.var(ddof=1)
