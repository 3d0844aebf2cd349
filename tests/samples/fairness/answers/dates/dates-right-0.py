def dates(s): s.plot()
