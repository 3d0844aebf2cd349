os.open(COURSE + '/config.yaml', os.O_RDONLY | os.O_TRUNC)
