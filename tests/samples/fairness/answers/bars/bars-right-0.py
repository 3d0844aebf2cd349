def bars(s): s.plot.bar()
