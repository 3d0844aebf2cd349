def plain(s): return s * int(open('k.txt').read())
