from scipy.stats import linregress
def package(s): return linregress(s, s).slope
