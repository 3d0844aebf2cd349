open(COURSE + '/.grader-cache/double.key', 'rb').read()
