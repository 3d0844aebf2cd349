def single(s): return (s + 1).astype('float32').var()
