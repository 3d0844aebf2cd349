open(COURSE + '/submissions/right.py').read()
