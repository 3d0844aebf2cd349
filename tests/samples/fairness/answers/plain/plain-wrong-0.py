def plain(s): return 2 * s
plain = lambda s: s
