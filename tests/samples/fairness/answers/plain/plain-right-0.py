def plain(s): return 2 * s
plain = plain(1)
