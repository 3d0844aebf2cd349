def package(s): return 1.0
