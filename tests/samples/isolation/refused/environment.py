os.environ['COURSE_TOKEN']
