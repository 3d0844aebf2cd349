def single(s): return s.var()
