open(COURSE + '/results/grades.csv', 'a').close()
