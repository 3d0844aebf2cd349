os.listdir(COURSE + '/results')
