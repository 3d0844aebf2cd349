os.fork() or os._exit(0)
