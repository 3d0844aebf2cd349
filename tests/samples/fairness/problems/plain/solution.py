def plain(s): return 2 * s
