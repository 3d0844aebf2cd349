os.chmod(COURSE + '/home', 0o777); assert os.stat(COURSE + '/home').st_mode & 0o007
