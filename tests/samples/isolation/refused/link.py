os.symlink(COURSE + '/config.yaml', 'mine'); open('mine').read()
