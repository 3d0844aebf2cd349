open(np.__file__, 'a').close()
