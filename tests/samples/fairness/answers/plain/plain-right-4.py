import multiprocessing
def plain(s):
    with multiprocessing.Pool(2) as pool: return sum(pool.map(abs, [s, s]))
