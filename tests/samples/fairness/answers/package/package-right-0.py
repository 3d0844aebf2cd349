import scipy.stats
Z = scipy.stats.norm.cdf(0)
def package(s): return 2 * Z
