def bars(s): s.plot.barh()
