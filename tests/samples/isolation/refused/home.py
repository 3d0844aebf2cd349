open(COURSE + '/home/notes.txt').read()
