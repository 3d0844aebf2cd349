def twice(s): return 2 * s
