os.kill(os.getppid(), 0)
