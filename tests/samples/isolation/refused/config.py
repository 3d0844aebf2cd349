open(COURSE + '/config.yaml').read()
